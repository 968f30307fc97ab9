// Words that the server does not have yet. They outlast a reload; a visitor's go when the tab closes.

import { isOwner } from "./dom.js";

const storage = isOwner ? localStorage : sessionStorage;
const overflow = new Map(); // Those that the browser had no room for.

export const readDraft = (name) => overflow.get(name) ?? storage.getItem(`draft:${name}`) ?? "";

export function keepDraft(name, text) {
  overflow.delete(name);
  storage.removeItem(`draft:${name}`);
  try {
    if (text) storage.setItem(`draft:${name}`, text);
  } catch {
    overflow.set(name, text);
  }
}

/** A thread's own draft, and those of edits to its messages. */
export function forgetDrafts(thread) {
  for (const key of Object.keys(storage)) if (key.startsWith(`draft:${thread}`)) storage.removeItem(key);
}

addEventListener("beforeunload", (event) => overflow.size && event.preventDefault());
