// Markdown as elements: markdown-it reads it, and its tokens become nodes without ever being HTML.

import "./vendor/markdown-it-15.2.2.min.js";
import { copyButton, el, isWebAddress, link } from "./dom.js";

const CJK = /[\u2e80-\u9fff\uac00-\ud7af\uf900-\ufaff\uff00-\uffef]/;
const PRODUCT = /^[0-9A-Za-z)]\*[0-9A-Za-z(]$|^[0-9]\*\*[0-9]$/;
const LEAST_PAUSE_MS = 50;

const parser = markdownit({ html: false, linkify: true });
parser.linkify.set({ fuzzyLink: false, fuzzyEmail: false }); // main.py is a file, not a site in Paraguay.
parser.validateLink = isWebAddress;
parser.inline.State = class extends parser.inline.State {
  scanDelims(start, canSplitWord) {
    const scanned = super.scanDelims(start, canSplitWord);
    const [before = " ", after = " "] = [this.src[start - 1], this.src[start + scanned.length]];
    const around = before + this.src.slice(start, start + scanned.length) + after;
    if (PRODUCT.test(around)) return { ...scanned, can_open: false, can_close: false }; // As in 2*3*4.
    // CommonMark wants a space outside **「…」**, and Japanese has none.
    if (!canSplitWord || !CJK.test(around)) return scanned;
    return { ...scanned, can_open: /\S/.test(after), can_close: /\S/.test(before) };
  }
};

function opened(token) {
  if (token.type === "link_open") return link(token.attrGet("href"));
  const node = el(token.tag);
  if (token.attrGet("start") !== null) node.start = token.attrGet("start");
  if (token.attrGet("style")) node.style.textAlign = token.attrGet("style").split(":")[1];
  return node;
}

function leaf(token) {
  switch (token.type) {
    case "inline":
      return build(token.children);
    case "fence":
    case "code_block":
      return el(
        "div",
        { className: "code" },
        el("div", {}, el("span", {}, token.info.trim().split(" ")[0]), copyButton(token.content)),
        el("pre", { tabIndex: 0 }, el("code", {}, token.content)),
      );
    case "code_inline":
      return el("code", {}, token.content);
    case "image": // Loading it would tell its host what was said.
      return link(token.attrGet("src"), token.content || token.attrGet("src"));
    case "softbreak":
    case "hardbreak":
    case "hr":
      return el(token.tag);
    default:
      return token.content;
  }
}

function build(tokens) {
  const open = [new DocumentFragment()];
  for (const token of tokens.filter((each) => !each.hidden)) {
    if (token.nesting > 0) open.push(open.at(-1).appendChild(opened(token)));
    else if (token.nesting < 0) open.pop();
    else open.at(-1).append(leaf(token));
  }
  return open[0];
}

export const render = (text) => build(parser.parse(text, {}));

/** Draws text as it arrives. Finished blocks are drawn once; only the last two are drawn again. */
export class MarkdownStream {
  text = "";
  #tail = "";
  #tailNodes = [];
  #timer = null;
  #pause = 0;

  constructor(node) {
    this.node = node;
  }

  add(piece) {
    this.text += piece;
    this.#tail += piece;
    this.#timer ??= setTimeout(() => this.#draw(), this.#pause);
  }

  /** Once more as a whole, since a link's address may be defined after its use. */
  finish() {
    clearTimeout(this.#timer);
    this.node.replaceChildren(render(this.text));
  }

  #draw() {
    const began = performance.now();
    const tokens = parser.parse(this.#tail, {});
    // The last block may yet turn out to continue the one before it.
    const firstLive = tokens.filter((token) => token.level === 0 && token.map).at(-2);
    const split = firstLive ? tokens.indexOf(firstLive) : 0;
    if (split) this.#tail = this.#tail.split(/\r\n?|\n/).slice(firstLive.map[0]).join("\n");
    const live = build(tokens.slice(split));
    for (const node of this.#tailNodes) node.remove();
    this.#tailNodes = [...live.childNodes];
    this.node.append(build(tokens.slice(0, split)), live);
    this.node.getBoundingClientRect(); // Lays it out now, so that the time below includes that.
    // One huge block is drawn less often as it grows, and so never takes over a tenth of the time.
    this.#pause = Math.max(LEAST_PAUSE_MS, 9 * (performance.now() - began));
    this.#timer = null;
  }
}
