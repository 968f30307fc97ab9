// Markdown's tokens become elements without ever being HTML.

import { copyButton, el, link } from "../dom.js";
import { formulaSource, highlight, typeset } from "./libraries.js";

/** `redraw` is called if a library that these tokens need arrives later. */
export function build(tokens, redraw) {
  const open = [new DocumentFragment()];
  for (const token of tokens.filter((each) => !each.hidden)) {
    if (token.nesting > 0) open.push(open.at(-1).appendChild(opened(token)));
    else if (token.nesting < 0) open.pop();
    else open.at(-1).append(leaf(token, redraw));
  }
  return open[0];
}

function opened(token) {
  if (token.type === "link_open") return link(token.attrGet("href"));
  const node = el(token.tag);
  if (token.attrGet("start") !== null) node.start = token.attrGet("start");
  if (token.attrGet("style")) node.style.textAlign = token.attrGet("style").split(":")[1];
  return node;
}

function leaf(token, redraw) {
  switch (token.type) {
    case "inline":
      return build(token.children, redraw);
    case "fence":
    case "code_block":
      if (token.info.trim() === "math") {
        return el("p", {}, typeset(token.content, { tex: token.content, displayed: true }, redraw));
      }
      return codeBlock(token.content, token.info.trim().split(" ")[0], redraw);
    case "code_inline":
      return el("code", {}, token.content);
    case "formula":
      return typeset(token.content, token.meta, redraw);
    case "formula_source":
      return formulaSource(token.content);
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

function codeBlock(code, language, redraw) {
  // Read at the click, since the block may have grown since its button was made.
  const copy = copyButton((button) => button.closest(".code").querySelector("pre").textContent);
  return el(
    "div",
    { className: "code" },
    el("div", {}, el("span", {}, language), copy),
    el("pre", { tabIndex: 0 }, highlight(code, language, redraw)),
  );
}
