"use strict";

const part = (id) => document.getElementById(id);
const downloading = location.hash.startsWith("#get.");
const token = location.hash.slice(downloading ? 5 : 1);
let largest = 0;
let request = null;

function size(bytes) {
  if (bytes >= 2 ** 30) return `${(bytes / 2 ** 30).toFixed(1)} GB`;
  return bytes >= 2 ** 20 ? `${Math.round(bytes / 2 ** 20)} MB` : `${Math.ceil(bytes / 1024)} KB`;
}

function show(section, text = "", tone = "") {
  for (const id of ["drop", "sending", "download"]) part(id).hidden = id !== section;
  part("status").textContent = text;
  part("status").className = tone;
  part("file").value = "";
}

function finished({ status, response }) {
  request = null;
  if (status === 200 && response) return show(null, response.text, "good");
  if (status === 410 && response) return show(null, response.text, "bad");
  const proxy = "A proxy in front of the bot refuses files this large. Ask the operator to raise its limit.";
  show("drop", response?.text ?? (status === 413 ? proxy : "The upload broke off. Choose the file again."), "bad");
}

function send(files) {
  if (part("drop").hidden || !files.length) return;
  const [file] = files;
  if (files.length > 1) return show("drop", "A link takes one file. Zip them together, or send one.", "bad");
  if (!file.size) return show("drop", "That is an empty file or a folder. Send the zip itself.", "bad");
  if (file.size > largest) return show("drop", `That file is over ${size(largest)}, the limit.`, "bad");

  const began = Date.now();
  const progress = ({ loaded }) => {
    const seconds = (Date.now() - began) / 1000;
    const minutes = loaded && seconds > 3 ? Math.ceil((seconds * (file.size - loaded)) / loaded / 60) : 0;
    part("bar").value = loaded / file.size;
    part("amount").textContent = `${size(loaded)} of ${size(file.size)}${minutes ? `, about ${minutes} min left` : ""}`;
  };
  part("name").textContent = file.name;
  progress({ loaded: 0 });
  // Unlike fetch, this reports how much has been sent.
  request = new XMLHttpRequest();
  request.open("PUT", `link?${new URLSearchParams({ name: file.name })}`);
  request.setRequestHeader("X-Link", token);
  request.responseType = "json";
  request.upload.onprogress = progress;
  request.onload = request.onerror = (event) => finished(event.target);
  request.onabort = () => finished({ response: { text: "Cancelled. Nothing was kept." } });
  request.send(file);
  show("sending", "Keep this page open until it is done.");
}

async function start() {
  if (downloading) {
    document.title = part("heading").textContent = "Your file from Hearthkeep";
    part("footer").hidden = true;
    part("link").value = token;
  }
  try {
    const response = await fetch(downloading ? "file" : "link", { headers: { "X-Link": token } });
    const answer = await response.json();
    largest = answer.largest;
    if (response.ok) show(downloading ? "download" : "drop", answer.text);
    else show(null, answer.text, "bad");
  } catch {
    show(null, "The bot does not answer. Try again in a moment.", "bad");
  }
}

part("file").onchange = (event) => send([...event.target.files]);
part("cancel").onclick = () => request?.abort();
for (const name of ["dragover", "dragleave", "drop"]) {
  addEventListener(name, (event) => {
    event.preventDefault();
    part("drop").classList.toggle("over", name === "dragover");
    if (name === "drop") send([...event.dataTransfer.files]);
  });
}
addEventListener("beforeunload", (event) => request && event.preventDefault());
addEventListener("hashchange", () => location.reload());
start();
