// What a tool leaves on the page: a line of activity, a forecast card, or the sources that it found.

import { el, link } from "../dom.js";
import { words } from "../words.js";

const subject = ({ query, place }) => [query, place].find((each) => typeof each === "string");
const heading = (...parts) => parts.filter(Boolean).join(" · ");

export const toolCall = ({ name, args }) =>
  el("p", { className: "tool running" }, heading(words.tools[name] ?? name, subject(args)));

export function toolResult({ name, args, data, content }) {
  if (data.card) return card(data.card);
  const count = data.sources && words.results(data.sources.length);
  const label = heading(data.searched ?? words.tools[name] ?? name, subject({ ...args, ...data }), count);
  const summary = el("summary", { className: data.error ? "tool failed" : "tool" }, label);
  const found = data.sources?.length ? sources(data.sources) : el("pre", {}, data.error ?? content);
  return el("details", { className: "result" }, summary, found);
}

/** Each opens to the passage as it was found, however its file has changed since. */
export function sources(list) {
  const source = ({ number, title, url, location, text }) => {
    const name = [number && `[${number}] `, link(url, title), location && `, ${location}`];
    if (!text) return el("li", {}, ...name);
    return el(
      "li",
      {},
      el("details", {}, el("summary", {}, ...name), el("blockquote", { dir: "auto" }, text)),
    );
  };
  return el("ul", { className: "sources", ariaLabel: words.sources }, ...list.map(source));
}

function card({ title, lines, columns, credit, credit_url }) {
  const column = (cells) => el("li", {}, ...cells.map((cell) => el("span", {}, cell)));
  const line = (text) => el("p", {}, ...text.split(" · ").map((part) => el("span", {}, `${part} `)));
  return el(
    "figure",
    { className: "card" },
    el("figcaption", {}, title),
    ...lines.map(line),
    columns.length && el("ol", {}, ...columns.map(column)),
    el("small", {}, link(credit_url, credit)),
  );
}
