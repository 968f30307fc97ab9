// The owner's threads, and search through them. On a phone it is a drawer.

import { addressOf } from "../address.js";
import { cannotFollow, following } from "../banner.js";
import { arrange, button, byId, el, isComposing } from "../dom.js";
import { get } from "../server/api.js";
import { lang, words } from "../words.js";

const ROWS_A_PAGE = 50;
const TYPING_PAUSE_MS = 200;
const LOOK_AGAIN_MS = 4000;
const dates = new Intl.DateTimeFormat(lang, { dateStyle: "medium", timeStyle: "short" });

function threadRow({ id, title, updated, waiting }) {
  const detail = waiting
    ? el("small", { className: "waiting" }, words.statuses.waiting)
    : el("small", {}, dates.format(new Date(updated)));
  return el("a", { href: addressOf({ thread: id }) }, el("span", {}, title), detail);
}

function hitRow({ thread, turn, message, title, created, before, match, after }) {
  const lead = [...before].length > 16 ? `…${[...before].slice(-15).join("")}` : before; // Keeps the match in view.
  const place = message ? { thread, turn, message, word: match } : { thread }; // Else its title or ID matched.
  return el(
    "a",
    { href: addressOf(place), className: "hit" },
    (message || title !== before + match + after) && el("span", {}, title),
    el("q", {}, lead, el("mark", {}, match), after),
    el("small", {}, dates.format(new Date(created * 1000))),
  );
}

export class Sidebar {
  #list = byId("threads");
  #search = byId("search");
  #more = el(
    "li",
    {},
    button("quiet", words.more, () => this.#showMore()),
  );
  #rows = new Map(); // Rows that are the same stay, and so does the keyboard's focus or a click under way.
  #limit = ROWS_A_PAGE;
  #latestRequest = 0;
  #current = null;

  constructor() {
    let timer;
    this.#search.placeholder += navigator.platform.startsWith("Mac") ? " (⌘K)" : " (Ctrl+K)";
    this.#search.oninput = () => {
      this.#limit = ROWS_A_PAGE;
      clearTimeout(timer);
      timer = setTimeout(() => this.refresh(), TYPING_PAUSE_MS);
    };
    this.#search.onkeydown = async (event) => {
      if (event.key !== "Enter" || isComposing(event) || !this.#search.value.trim()) return;
      clearTimeout(timer);
      await this.refresh();
      this.#list.querySelector(".hit")?.click();
    };
    byId("menu").onclick = () => this.#slide(true);
    byId("shade").onclick = () => this.#slide(false);
    this.#list.onclick = (event) => event.target.closest("a") && void this.#slide(false);
    byId("sidebar").onkeydown = (event) => {
      if (event.key === "Escape" && !isComposing(event)) this.#slide(false);
    };
    addEventListener("keydown", (event) => {
      if (event.key !== "k" || !(event.ctrlKey || event.metaKey)) return;
      event.preventDefault();
      this.search(this.#search.value);
    });
    setInterval(() => document.hidden || this.#search.value || this.refresh(), LOOK_AGAIN_MS);
  }

  search(text) {
    this.#search.value = text;
    this.#slide(true);
    this.#search.focus();
    this.#search.select();
    this.refresh();
  }

  async refresh() {
    const request = ++this.#latestRequest;
    const [q, limit] = [this.#search.value.trim(), this.#limit];
    const found = await (q ? get("search", { q, limit }) : get("page/threads", { limit })).catch(
      cannotFollow,
    );
    if (!found || request !== this.#latestRequest) return;
    following();
    const keyed = (item) => {
      const key = JSON.stringify(item);
      return [key, this.#rows.get(key) ?? el("li", {}, q ? hitRow(item) : threadRow(item))];
    };
    this.#rows = new Map(found.map(keyed));
    const none = !this.#rows.size && el("li", { className: "note" }, q ? words.noHits : words.noThreads);
    arrange(this.#list, [...this.#rows.values(), none, found.length >= limit && this.#more]);
    this.mark(this.#current);
  }

  mark(thread) {
    this.#current = thread;
    const address = addressOf({ thread });
    for (const row of this.#list.querySelectorAll("a"))
      row.ariaCurrent = row.hash === address ? "page" : null;
  }

  async #showMore() {
    const shown = new Set(this.#rows.values());
    this.#limit += ROWS_A_PAGE;
    await this.refresh();
    const rows = [...this.#rows.values()];
    (rows.find((row) => !shown.has(row)) ?? rows.at(-1))?.firstChild.focus();
  }

  #slide(open) {
    const isDrawer = byId("menu").checkVisibility();
    if (document.body.classList.contains("drawer-open") === (open && isDrawer)) return;
    document.body.classList.toggle("drawer-open", open && isDrawer);
    byId("menu").ariaExpanded = String(open);
    (open ? (this.#list.querySelector("a") ?? this.#search) : byId("menu")).focus();
  }
}
