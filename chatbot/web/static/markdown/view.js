// Shows Markdown that may still be growing. Nodes that are right already stay, and so does a selection in them.

import { el, morph } from "../dom.js";
import { build } from "./build.js";
import { parser } from "./parser.js";

const LEAST_PAUSE_MS = 30;

export class MarkdownView {
  node = el("div", { className: "bubble", dir: "auto" });
  #text = "";
  #streaming = false;
  #settled = { length: 0, nodes: 0 }; // The blocks that more text cannot change.
  #timer = null;
  #notBefore = 0;

  show(markdown, streaming) {
    const text = markdown.replace(/\r\n?/g, "\n");
    if (text === this.#text && streaming === this.#streaming) return;
    const grows = streaming && text.startsWith(this.#text);
    [this.#text, this.#streaming] = [text, streaming];
    // A finished text is read once more as a whole, since a link's address may be defined after its use.
    if (!grows) this.#redraw();
    else this.#timer ??= setTimeout(() => this.#draw(), this.#notBefore - performance.now());
  }

  #redraw = () => {
    this.#settled = { length: 0, nodes: 0 };
    this.#draw();
  };

  #draw() {
    clearTimeout(this.#timer);
    this.#timer = null;
    const began = performance.now();
    const tail = this.#text.slice(this.#settled.length);
    const tokens = parser.parse(tail, { streaming: this.#streaming });
    morph(this.node, build(tokens, this.#redraw), this.#settled.nodes);
    if (!this.#streaming) return;
    // The last block may yet turn out to continue the one before it.
    const blocks = tokens.filter((token) => token.level === 0 && token.map);
    if (blocks.length > 2) {
      this.#settled.length += tail.split("\n", blocks.at(-2).map[0]).join("\n").length + 1;
      this.#settled.nodes += blocks.length - 2;
    }
    this.node.getBoundingClientRect(); // Lays it out now, so that the time below includes that.
    // One huge block is drawn less often as it grows, and so never takes over a tenth of the time.
    const now = performance.now();
    this.#notBefore = now + Math.max(LEAST_PAUSE_MS, 9 * (now - began));
  }
}
