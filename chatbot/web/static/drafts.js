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

/** The IDs of a thread's messages that have an edit in progress. */
export const editedMessages = (thread) =>
  Object.keys(storage)
    .filter((key) => key.startsWith(`draft:${thread}/`))
    .map((key) => Number(key.split("/")[1]));

/** A thread's own draft, and those of edits to its messages. */
export function forgetDrafts(thread) {
  for (const key of Object.keys(storage)) if (key.startsWith(`draft:${thread}`)) storage.removeItem(key);
}

addEventListener("beforeunload", (event) => overflow.size && event.preventDefault());
