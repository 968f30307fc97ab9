// Keeps the end of a growing thread in view until the user scrolls away, and brings a search hit into view.

import { byId } from "../dom.js";

const scroller = byId("scroller");
let following = true;
let pressed = false; // What is being clicked or selected must not move from under the pointer.
let lastTop = 0;

scroller.onscroll = () => {
  const { scrollTop, scrollHeight, clientHeight } = scroller;
  if (scrollHeight - scrollTop - clientHeight < 24) following = true;
  else if (scrollTop < lastTop) following = false;
  lastTop = scrollTop;
};
const keepUp = () => following && !pressed && scroller.scrollTo(0, scroller.scrollHeight);
scroller.onpointerdown = () => {
  pressed = true;
};
for (const ending of ["pointerup", "pointercancel", "contextmenu"]) {
  addEventListener(ending, () => {
    pressed = false;
    setTimeout(keepUp); // After the click.
  });
}
const growth = new ResizeObserver(keepUp);
growth.observe(byId("log"));
growth.observe(scroller);

export function followEnd(wanted = true) {
  following = wanted;
  if (wanted) scroller.scrollTo(0, scroller.scrollHeight);
}

/** Outlines a message, marks `word` wherever it stands in it, and centres the first. */
export function reveal(message, word) {
  following = false;
  message.classList.add("found");
  const texts = [];
  const walker = document.createTreeWalker(message, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) {
    if (!walker.currentNode.parentElement.closest("button, .unseen, math")) texts.push(walker.currentNode);
  }
  // Highlighted code and emphasis can split a word over several nodes.
  const whole = texts.map((text) => text.data).join("");
  const spelling = (word ?? "").replace(/[\\^$.*+?()[\]{}|]/g, "\\$&").replace(/\s+/g, "\\s*");
  const found = word ? [...whole.matchAll(new RegExp(spelling, "gi"))].slice(0, 100) : [];
  let start = 0;
  for (const text of texts) {
    const { length } = text;
    for (const { index, 0: match } of found.toReversed()) {
      mark(text, Math.max(0, index - start), Math.min(length, index + match.length - start));
    }
    start += length;
  }
  const first = message.querySelector("mark") ?? message;
  first.closest("details")?.setAttribute("open", "");
  first.scrollIntoView({ block: "center", inline: "center" });
}

function mark(text, from, to) {
  if (from >= to) return;
  const range = new Range();
  range.setStart(text, from);
  range.setEnd(text, to);
  range.surroundContents(document.createElement("mark"));
}
