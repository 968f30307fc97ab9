// Building elements. Strings only ever become text nodes: the page's CSP forbids parsing HTML.

import { words } from "./words.js";

export const byId = (id) => document.getElementById(id);

export function el(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.filter(Boolean));
  return node;
}

export const button = (className, text, onclick) => el("button", { type: "button", className, onclick }, text);

export const isWebAddress = (url) => /^(https?:\/\/|mailto:)/i.test(url);

export function link(href, ...children) {
  if (!isWebAddress(href)) return el("span", {}, ...children);
  return el("a", { href, title: href, target: "_blank", rel: "noopener noreferrer" }, ...children);
}

export async function copy(text, control) {
  await navigator.clipboard.writeText(text);
  const label = control.textContent;
  if (label === words.copied) return;
  control.textContent = words.copied;
  setTimeout(() => control.textContent === words.copied && (control.textContent = label), 1200);
}

// Browsers offer the clipboard only on HTTPS and localhost.
export const copyButton = (text) =>
  navigator.clipboard && button("quiet copy", words.copy, (event) => copy(text, event.target));

/** Whether a key belongs to an input method. Safari ends the composition first, and leaves only the 229. */
export const isComposing = (event) => event.isComposing || event.keyCode === 229;
