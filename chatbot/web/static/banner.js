// The line above the message box, for what is no part of the conversation.

import { byId } from "./dom.js";

const banner = byId("alert");
let obstacle = null;

function show(className, textContent) {
  Object.assign(banner, { className, textContent, hidden: false });
}

export const tell = (text) => show("info", text);

export const complain = (error) => show("error", error.message);

/** For a request that the page repeats by itself. Once one succeeds, `following` takes the complaint back. */
export function cannotFollow(error) {
  if (error.status === 429) return;
  obstacle = error.message;
  complain(error);
}

export function following() {
  clearBanner(obstacle);
  obstacle = null;
}

/** With `text`, only if that is what it says. */
export function clearBanner(text = banner.textContent) {
  if (banner.textContent === text) banner.hidden = true;
}
