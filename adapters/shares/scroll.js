// Scrolls a chat from end to end and gives the markup of its turns in order. Long chats keep only the turns near
// the viewport in the document, so each one is taken as it passes.
async ({selector, largest}) => {
  const turns = () => [...document.querySelectorAll(selector)].filter(turn => !turn.parentElement.closest(selector));
  let box = turns()[0];
  while (box && !(box.scrollHeight > box.clientHeight && /auto|scroll/.test(getComputedStyle(box).overflowY))) {
    box = box.parentElement;
  }
  if (!box || box === document.body && !box.scrollTop && document.scrollingElement.scrollHeight > innerHeight) {
    box = document.scrollingElement;
  }
  const edges = () => box === document.scrollingElement ? {top: 0, bottom: innerHeight} : box.getBoundingClientRect();
  const pause = time => new Promise(done => setTimeout(done, time));
  const frame = () => new Promise(requestAnimationFrame);
  let changes = 0;
  new MutationObserver(() => changes++).observe(box, {childList: true, subtree: true, characterData: true});
  const inView = turn => {
    const {top, bottom} = turn.getBoundingClientRect();
    return bottom >= edges().top && top <= edges().bottom;
  };
  const blank = turn => !turn.textContent.trim() && !turn.querySelector("img");
  // Waits until the page has drawn this part: something is in view, nothing there is blank, and changes have stopped.
  const moveTo = async top => {
    box.scrollTo({top, behavior: "instant"});
    for (let tries = 0; tries < 20; tries++) {
      const before = changes;
      await frame();
      await pause(30);
      const shown = turns().filter(inView);
      const reached = shown.length && shown.at(-1).getBoundingClientRect().bottom >= edges().bottom - 300;
      if (before === changes && !shown.some(blank) && (reached || tries > 8)) return;
    }
  };

  // Earlier turns may load only once the top is reached.
  for (let height = -1; height !== box.scrollHeight;) {
    height = box.scrollHeight;
    await moveTo(0);
    await pause(400);
  }

  const taken = new Map(), known = new WeakMap();
  let size = 0;
  const take = everything => {
    for (const turn of turns()) {
      if (!everything && turn.getBoundingClientRect().top > edges().bottom) continue;
      const text = turn.textContent;
      const owner = turn.closest('[data-turn-id], [data-message-id], [data-index], [id^="response-"]');
      let key;
      if (owner) {
        const {turnId, messageId, index} = owner.dataset;
        key = `${turnId ?? messageId ?? index ?? owner.id} ${[...owner.querySelectorAll(selector)].indexOf(turn)}`;
      } else if (known.get(turn)?.text === text) {
        key = known.get(turn).key;
      } else {
        // Without an id, its place tells one "go on" from the next.
        key = `${Math.round(turn.getBoundingClientRect().top - edges().top + box.scrollTop)} ${text}`;
        known.set(turn, {text, key});
      }
      const markup = turn.outerHTML, earlier = taken.get(key) ?? "";
      if (markup.length > earlier.length) {
        taken.set(key, markup);
        size += markup.length - earlier.length;
      }
    }
  };
  while (size <= largest) {
    take(false);
    const top = box.scrollTop, height = box.scrollHeight;
    await moveTo(top + 0.8 * (edges().bottom - edges().top));
    if (box.scrollTop > top) continue;
    await pause(400);
    if (box.scrollHeight === height) break;
  }
  take(true);
  return size > largest ? null : [...taken.values()].join("");
}
