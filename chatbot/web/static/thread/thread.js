// One thread as the server has it. The page draws nothing of its own making: it acts, and follows what results.

import { cannotFollow, following } from "../banner.js";
import { isOwner } from "../dom.js";
import { events, post, upload } from "../server/api.js";

const TURNS_A_PAGE = 50;
// A browser allows six connections to a server, so a tab holds one only while an answer is being written.
const LOOK_AGAIN_MS = isOwner ? 700 : 3000;
const PRECONNECT_EVERY_MS = 15_000;
const EMPTY = {
  version: "",
  head: null,
  title: null,
  turns: 0,
  busy: false,
  notes: [],
  calls: [],
  entries: [],
};

export class Thread {
  view = EMPTY;
  acting = null; // The action whose result has yet to be seen, with its `text` if it is a message.
  #firstTurn;
  #listener;
  #following = new AbortController();
  #timer = null;
  #closed = false;
  #preconnected = 0;
  #underWay = Promise.resolve();
  #seen = Promise.withResolvers();

  /** `id` is null until the first message. `listener` has changed() and gone(). */
  constructor(id, listener, firstTurn) {
    this.id = id;
    this.#listener = listener;
    this.#firstTurn = firstTurn;
  }

  get busy() {
    return this.view.busy || this.acting !== null;
  }

  get empty() {
    return !this.busy && !this.view.turns && !(this.id && this.view === EMPTY);
  }

  /** Resolves when the next view has been drawn. */
  look() {
    this.#following.abort();
    clearTimeout(this.#timer);
    if (this.id && !this.#closed) this.#follow();
    return this.#seen.promise;
  }

  close() {
    this.#closed = true;
    this.look();
  }

  showEarlier() {
    this.#firstTurn = Math.max(1, this.#firstTurn - TURNS_A_PAGE);
    this.view = { ...this.view, version: "" };
    return this.look();
  }

  /** Ask the server to do something to the thread as it is on the screen. Rejects if it was not done. */
  act(action, fields = {}, files = []) {
    const done = this.#post(action, fields, files);
    this.#underWay = done.catch(() => {});
    return done;
  }

  /** Lets the server open its connection to the model while the user types. No text is sent. */
  expectMessage() {
    if (!isOwner || Date.now() - this.#preconnected < PRECONNECT_EVERY_MS) return;
    this.#preconnected = Date.now();
    post("page/preconnect", { thread: this.id, seen: this.view.head }).catch(() => {}); // Sending will say why.
  }

  async stop() {
    await this.#underWay;
    if (this.busy) await post("page/stop", { thread: this.id, seen: this.acting?.head ?? this.view.head });
  }

  async #post(action, fields, files) {
    const body = { thread: this.id, seen: this.view.head, ...fields };
    const acting = { text: action === "send" ? fields.text : null };
    this.acting = acting;
    this.#changed();
    try {
      const reply = await (files.length ? upload("page/upload", body, files) : post(`page/${action}`, body));
      this.id ??= reply.thread;
      Object.assign(acting, { done: true, head: reply.head });
      return reply;
    } catch (error) {
      this.acting = null;
      throw error;
    } finally {
      this.view = this.id ? { ...this.view, version: "" } : this.view;
      this.#changed();
      this.look();
    }
  }

  async #follow() {
    this.#following = new AbortController();
    const { signal } = this.#following;
    const query = { version: this.view.version, last: TURNS_A_PAGE };
    if (this.#firstTurn) query.first = this.#firstTurn;
    try {
      for await (const change of events(`page/threads/${encodeURIComponent(this.id)}`, query, signal)) {
        if (signal.aborted) return;
        this.#apply(change);
        if (document.hidden) this.#following.abort();
      }
      following();
    } catch (error) {
      if (signal.aborted) return;
      if (error.status === 404) return this.#listener.gone(error, this.view.turns > 0);
      if (error.name === "Error") cannotFollow(error); // Any other is a stream that broke.
    }
    // A hidden tab rests, and looks again when it is shown.
    if (!signal.aborted && !document.hidden) this.#timer = setTimeout(() => this.look(), LOOK_AGAIN_MS);
  }

  #apply(change) {
    const { entries } = this.view;
    if (change.type === "more") {
      const last = entries.at(-1);
      const reasoning = (last.reasoning ?? "") + change.reasoning;
      const grown = { ...last, content: last.content + change.content, reasoning };
      this.view = { ...this.view, version: "", entries: entries.with(-1, grown) };
    } else {
      this.view = { ...change, entries: [...entries.slice(0, change.kept), ...change.entries] };
      this.#firstTurn = this.view.entries[0]?.turn;
    }
    if (this.acting?.done || this.view.busy) this.acting = null;
    this.#changed();
    this.#seen.resolve();
    this.#seen = Promise.withResolvers();
  }

  #changed() {
    if (!this.#closed) this.#listener.changed();
  }
}
