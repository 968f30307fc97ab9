// What a tool leaves on the page: a line of activity, a forecast card, or the sources that it found.

import { el, link } from "./dom.js";
import { words } from "./words.js";

function label(name, { query, place }) {
  return [words.tools[name] ?? name, query ?? place].filter((part) => typeof part === "string").join(" · ");
}

export const toolCall = (name, args) => el("p", { className: "tool running" }, label(name, args));

export function toolResult(name, data) {
  if (data.card) return card(data.card);
  if (!data.sources?.length) {
    return el("p", { className: data.error ? "tool failed" : "tool", title: data.error ?? "" }, label(name, data));
  }
  const sources = data.sources.map(({ title, url }) => el("li", {}, link(url, title)));
  return el("details", {}, el("summary", { className: "tool" }, label(name, data)), el("ul", {}, ...sources));
}

function card({ title, lines, columns, credit, credit_url }) {
  const column = (cells) => el("li", {}, ...cells.map((cell) => el("span", {}, cell)));
  const line = (text) => el("p", {}, ...text.split(" · ").map((part) => el("span", {}, `${part} `)));
  return el(
    "figure",
    { className: "card" },
    el("figcaption", {}, title),
    ...lines.map(line),
    columns.length && el("ol", { tabIndex: 0 }, ...columns.map(column)),
    el("small", {}, link(credit_url, credit)),
  );
}
