// The owner's threads, and search through them. On a phone it is a drawer.

import { addressOf } from "./address.js";
import { get } from "./api.js";
import { button, byId, el, isComposing } from "./dom.js";
import { lang, words } from "./words.js";

const ROWS_A_PAGE = 50;
const TYPING_PAUSE_MS = 200;
const dates = new Intl.DateTimeFormat(lang, { dateStyle: "medium", timeStyle: "short" });

function threadRow({ id, title, updated, waiting }) {
  const detail = waiting
    ? el("small", { className: "waiting" }, words.statuses.waiting)
    : el("small", {}, dates.format(new Date(updated)));
  return el("a", { href: addressOf({ thread: id }) }, el("span", {}, title), detail);
}

function hitRow({ thread, turn, message, before, match, after }) {
  const lead = [...before].length > 16 ? `…${[...before].slice(-15).join("")}` : before; // Keeps the match in view.
  const href = addressOf({ thread, turn, message });
  return el("a", { href, className: "hit" }, el("span", {}, lead, el("mark", {}, match), after));
}

export class Sidebar {
  #list = byId("threads");
  #search = byId("search");
  #limit = ROWS_A_PAGE;
  #latestRequest = 0;
  #current = null;
  #failed;

  constructor(failed) {
    this.#failed = failed;
    let timer;
    this.#search.oninput = () => {
      this.#limit = ROWS_A_PAGE;
      clearTimeout(timer);
      timer = setTimeout(() => this.refresh(), TYPING_PAUSE_MS);
    };
    byId("menu").onclick = () => this.#slide(true);
    byId("shade").onclick = () => this.#slide(false);
    this.#list.onclick = (event) => {
      if (event.target.closest("a")) this.#slide(false);
    };
    byId("sidebar").onkeydown = (event) => {
      if (event.key === "Escape" && !isComposing(event)) this.#slide(false);
    };
  }

  async refresh() {
    const request = ++this.#latestRequest;
    const [q, limit] = [this.#search.value.trim(), this.#limit];
    const found = await (q ? get("search", { q, limit }) : get("threads", { limit })).catch(this.#failed);
    if (!found || request !== this.#latestRequest) return;
    const rows = found.map(q ? hitRow : threadRow);
    if (!rows.length) rows.push(el("p", { className: "note" }, q ? words.noHits : words.noThreads));
    if (found.length === limit) rows.push(button("quiet", words.more, () => this.#showMore()));
    // Rows that are the same stay, and so does the keyboard's focus or a click under way.
    const list = el("ul", {}, ...rows.map((row) => el("li", {}, row)));
    this.#markIn(list);
    const same = (row, index) => row.isEqualNode(this.#list.children[index]);
    if (rows.length !== this.#list.childElementCount || ![...list.children].every(same)) {
      this.#list.replaceChildren(...list.children);
    }
  }

  mark(thread) {
    this.#current = addressOf({ thread });
    this.#markIn(this.#list);
  }

  #markIn(list) {
    for (const row of list.querySelectorAll("a")) row.ariaCurrent = row.hash === this.#current ? "page" : null;
  }

  #showMore() {
    this.#limit += ROWS_A_PAGE;
    this.refresh();
  }

  #slide(open) {
    if (document.body.classList.contains("drawer-open") === open) return;
    document.body.classList.toggle("drawer-open", open);
    byId("menu").ariaExpanded = String(open);
    (open ? (this.#list.querySelector("a") ?? this.#search) : byId("menu")).focus();
  }
}
