// matrix-js-sdk, set up as Element sets it up, at its strictest: it talks only to cross-signed devices.
// Each line of input is a call, [name, ...arguments]. Each line of output is its result, or an event that arrived.
const write = (value) => process.stdout.write(JSON.stringify(value) + "\n");
for (const level of ["log", "info", "debug", "trace", "warn"]) console[level] = () => {};
const sdk = require("matrix-js-sdk");
const { OnlySignedDevicesIsolationMode } = require("matrix-js-sdk/lib/crypto-api/index.js");

let client;

function report(event) {
  if (event.getSender() === client.getUserId() || event.getType() === "m.room.encrypted") return;
  write({
    event: {
      id: event.getId(),
      at: event.getTs(),
      room: event.getRoomId(),
      sender: event.getSender(),
      encrypted: event.isEncrypted(),
      content: event.getOriginalContent(),
      relation: event.getRelation(),
      notifies: client.getPushActionsForEvent(event, true).notify,
    },
  });
}

const calls = {
  async open(baseUrl, userId, deviceId, accessToken) {
    client = sdk.createClient({ baseUrl, userId, deviceId, accessToken });
    await client.initRustCrypto({ useIndexedDB: false });
    client.getCrypto().setDeviceIsolationMode(new OnlySignedDevicesIsolationMode());
    client.on(sdk.ClientEvent.Event, (event) => event.getRoomId() && !event.isEncrypted() && report(event));
    client.on(sdk.MatrixEventEvent.Decrypted, report);
    const ready = new Promise((resolve) => client.once(sdk.ClientEvent.Sync, resolve));
    // A sync leaves out all but the last few events, and nobody scrolls back for them here.
    const filter = new sdk.Filter(userId);
    filter.setTimelineLimit(500);
    await client.startClient({ threadSupport: true, lazyLoadMembers: true, filter });
    await ready;
    await client.getCrypto().bootstrapCrossSigning({ authUploadDeviceSigningKeys: (upload) => upload(null) });
  },
  async createRoom(options) {
    return (await client.createRoom(options)).room_id;
  },
  hasJoined: (room, user) => client.getRoom(room)?.getMember(user)?.membership === "join",
  async signedDevices(user) {
    const crypto = client.getCrypto();
    const devices = [...((await crypto.getUserDeviceInfo([user], true)).get(user)?.keys() ?? [])];
    const states = await Promise.all(devices.map((device) => crypto.getDeviceVerificationStatus(user, device)));
    return devices.filter((_, at) => states[at]?.signedByOwner);
  },
  discardSession: (room) => client.getCrypto().forceDiscardSession(room),
  async send(room, thread, type, content) {
    return (await client.sendEvent(room, thread, type, content)).event_id;
  },
  async upload(text) {
    return (await client.uploadContent(Buffer.from(text), { type: "application/octet-stream" })).content_uri;
  },
};

require("node:readline")
  .createInterface({ input: process.stdin })
  .on("line", async (line) => {
    const [name, ...values] = JSON.parse(line);
    try {
      write({ result: (await calls[name](...values)) ?? null });
    } catch (error) {
      write({ error: String(error.stack) });
    }
  })
  .on("close", () => process.exit());
