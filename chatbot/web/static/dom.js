// Building elements. Strings only ever become text nodes: the page's CSP forbids parsing HTML.

import { words } from "./words.js";

export const isOwner = document.documentElement.dataset.mode === "private";
export const hasKeyboard = () => matchMedia("(pointer: fine)").matches;
export const byId = (id) => document.getElementById(id);

export function el(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.filter(Boolean));
  return node;
}

export const button = (className, text, onclick, properties = {}) =>
  el("button", { type: "button", className, onclick, ...properties }, text);

export const isWebAddress = (url) => /^(https?:\/\/|mailto:)/i.test(url);

export function link(href, ...children) {
  if (!isWebAddress(href)) return el("span", {}, ...children);
  return el("a", { href, title: href, target: "_blank", rel: "noopener noreferrer" }, ...children);
}

/** Give `parent` these children, moving none that is in place: a moved node loses its focus and selection. */
export function arrange(parent, nodes) {
  const wanted = new Set(nodes.filter(Boolean));
  for (const child of [...parent.childNodes]) if (!wanted.has(child)) child.remove();
  let next = parent.firstChild;
  for (const node of wanted) {
    if (node === next) next = next.nextSibling;
    else parent.insertBefore(node, next);
  }
}

/** Make the children of `shown`, after the first `skipped`, like those of `wanted`, with the least change. */
export function morph(shown, wanted, skipped = 0) {
  const old = [...shown.childNodes].slice(skipped);
  const fresh = [...wanted.childNodes];
  for (const [index, node] of fresh.entries()) {
    const present = old[index];
    if (!present) shown.append(node);
    else if (present.isEqualNode(node) || (present.nodeName === "BUTTON" && node.nodeName === "BUTTON"))
      continue;
    else if (present instanceof Text && node instanceof Text && node.data.startsWith(present.data)) {
      present.appendData(node.data.slice(present.length));
    } else if (present.cloneNode().isEqualNode(node.cloneNode())) morph(present, node);
    else present.replaceWith(node);
  }
  for (const node of old.slice(fresh.length)) node.remove();
}

export async function copy(text) {
  if (navigator.clipboard) return navigator.clipboard.writeText(text);
  // Browsers offer that only on HTTPS and localhost, which leaves out a phone on the home network.
  const fill = (event) => {
    event.clipboardData.setData("text/plain", text);
    event.preventDefault();
  };
  document.addEventListener("copy", fill, { once: true });
  document.execCommand("copy");
}

export async function copyFrom(control, text) {
  await copy(text);
  const label = control.textContent;
  if (label === words.copied) return;
  control.textContent = words.copied;
  setTimeout(() => {
    if (control.textContent === words.copied) control.textContent = label;
  }, 1200);
}

export const copyButton = (read) =>
  button("quiet copy", words.copy, ({ target }) => copyFrom(target, read(target)));

export function fitHeight(box) {
  box.style.height = "auto";
  box.style.height = `${box.scrollHeight}px`;
}

/** Whether a key belongs to an input method. Safari ends the composition first, and leaves only the 229. */
export const isComposing = (event) => event.isComposing || event.keyCode === 229;

/** A phone has no Shift+Enter, so there Enter adds a line and the button sends. */
export const isSendKey = (event) =>
  event.key === "Enter" &&
  !event.shiftKey &&
  !isComposing(event) &&
  (hasKeyboard() || event.ctrlKey || event.metaKey);
