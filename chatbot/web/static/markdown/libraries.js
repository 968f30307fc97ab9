// Typesetting and highlighting. Each library is fetched when first needed; until then the source stands in.

import { el } from "../dom.js";

const LONGEST_HIGHLIGHTED = 100_000;
const ENTITIES = { "&amp;": "&", "&lt;": "<", "&gt;": ">", "&quot;": '"', "&#x27;": "'" };

/** Returns a function that gives the library if it is here, and otherwise calls `redraw` once it is. */
function lazily(load) {
  let library;
  const waiting = new Set();
  return (redraw) => {
    if (library) return library;
    if (!waiting.size) {
      load()
        .then((module) => {
          library = module.default;
          for (const each of waiting) each();
        }, console.warn)
        .finally(() => waiting.clear());
    }
    waiting.add(redraw);
  };
}

const temml = lazily(() => import("../vendor/temml-0.14.0.js"));
const highlighter = lazily(() => import("../vendor/highlight-11.13.1.min.js"));

export const formulaSource = (source) => el("code", { className: "tex" }, source);

export function typeset(source, { tex, displayed }, redraw) {
  const library = temml(redraw);
  if (!library) return formulaSource(source);
  const node = el("span", { className: displayed ? "formula displayed" : "formula", title: tex.trim() });
  try {
    const macros = { "\\pmb": "\\boldsymbol" }; // Its own \pmb writes a style attribute, which the CSP drops.
    library.render(tex, node, { displayMode: displayed, throwOnError: true, maxSize: [20, 200], macros });
  } catch {
    return formulaSource(source);
  }
  return node;
}

export function highlight(code, language, redraw) {
  const library = language && code.length <= LONGEST_HIGHLIGHTED ? highlighter(redraw) : null;
  if (!library?.getLanguage(language)) return el("code", {}, code);
  // It writes nothing but spans and escaped text, and the CSP lets no string be parsed as HTML.
  const open = [el("code")];
  const { value } = library.highlight(code, { language, ignoreIllegals: true });
  for (const [, className, text] of value.matchAll(/<span class="([^"]*)">|<\/span>|([^<]+)/g)) {
    if (text) open.at(-1).append(text.replace(/&[^;]+;/g, (entity) => ENTITIES[entity]));
    else if (className) open.push(open.at(-1).appendChild(el("span", { className })));
    else open.pop();
  }
  return open[0];
}
