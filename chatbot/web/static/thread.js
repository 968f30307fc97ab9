// One thread: loads it, runs its turns, and keeps its transcript in step with the server.

import { get, startTurn, threadPath } from "./api.js";
import { Transcript } from "./transcript.js";
import { words } from "./words.js";

const TURNS_A_PAGE = 50;

export class Thread {
  transcript = new Transcript();
  title = null;
  #stored = { turns: 0, updated: null, question: null }; // As last read from the server.
  #shownTurns = TURNS_A_PAGE;
  #running = null;
  #listener;

  /** `id` is null until the first message. `listener` has changed(thread) and failed(error). */
  constructor(id, listener) {
    this.id = id;
    this.#listener = listener;
  }

  get busy() {
    return this.#running !== null;
  }

  get empty() {
    return !this.id && !this.busy;
  }

  async load(fromTurn = Infinity) {
    let stored = await this.#read(this.#shownTurns);
    if (fromTurn <= stored.turns - this.#shownTurns) {
      this.#shownTurns = stored.turns - fromTurn + 1;
      stored = await this.#read(this.#shownTurns);
    }
    if (this.busy) return;
    const more = stored.turns > this.#shownTurns;
    this.transcript.show(stored.entries, more && (() => this.#showEarlier().catch(this.#listener.failed)));
    this.#adopt(stored);
  }

  /** Show what the terminal or another tab has added. */
  async catchUp() {
    if (this.id && !this.busy && (await this.#read(1)).updated !== this.#stored.updated) await this.load();
  }

  /** Resolves to whether the server took the message. */
  async send(text) {
    if (this.busy) return false;
    const bubble = this.transcript.addUser(text);
    return this.#run("chat", { thread: this.id, text }, { onRefused: () => bubble.remove() });
  }

  retry() {
    const onAccepted = () => this.transcript.dropAnswer();
    return this.#run(`${threadPath(this.id)}/retry`, {}, { onAccepted, redraw: true });
  }

  cancel() {
    return this.#run(`${threadPath(this.id)}/cancel`, {}, { redraw: true });
  }

  stop() {
    this.#running?.abort();
  }

  async #run(path, body, { onAccepted, onRefused, redraw }) {
    if (this.busy) return false;
    const { signal } = (this.#running = new AbortController());
    this.transcript.beginTurn();
    this.#listener.changed(this);
    let turn;
    try {
      turn = await startTurn(path, body, signal);
    } catch (error) {
      onRefused?.();
      this.#end(this.#stored.question);
      this.#listener.failed(error);
      return false;
    }
    this.id = turn.thread;
    onAccepted?.();
    this.#listener.changed(this);
    const { status, question } = await this.#follow(turn.events, signal);
    this.#end(question);
    // The turn is on the page already, so a failure here loses nothing.
    this.#reconcile(status === "failed", redraw).catch(() => {});
    return true;
  }

  async #follow(events, signal) {
    let question = null;
    try {
      for await (const event of events) {
        this.transcript.addEvent(event);
        if (event.type === "question") question = event;
        if (event.type === "done") return { status: event.status, question };
      }
    } catch (error) {
      if (!signal.aborted) console.warn(error);
    }
    if (signal.aborted) this.transcript.addNote(words.statuses.interrupted);
    else this.transcript.addEvent({ type: "error", text: words.dropped });
    return { status: "failed", question };
  }

  /** Draw the thread again if it may differ from what the events drew. That would hide a failure's cause. */
  async #reconcile(failed, redraw) {
    const stored = await this.#read(1);
    if (this.busy) return;
    if (!failed && (redraw || stored.turns > this.#stored.turns + 1)) await this.load();
    else this.#adopt(stored);
  }

  async #showEarlier() {
    const anchor = this.transcript.node.querySelector("[data-message]").dataset.message;
    this.#shownTurns += TURNS_A_PAGE;
    await this.load();
    this.transcript.find(anchor)?.scrollIntoView();
  }

  #read(last) {
    return get(threadPath(this.id), { last });
  }

  #adopt({ title, turns, updated, question }) {
    const changed = question?.text !== this.#stored.question?.text;
    this.title = title;
    this.#stored = { turns, updated, question };
    if (changed || !this.transcript.offering) this.#offer(); // Replacing a button could lose a tap on it.
    this.#listener.changed(this);
  }

  #end(question) {
    this.#running = null;
    this.#stored.question = question;
    this.transcript.endTurn();
    this.#offer();
    this.#listener.changed(this);
  }

  #offer() {
    const actions = { send: (text) => this.send(text), cancel: () => this.cancel(), retry: () => this.retry() };
    this.transcript.offer(this.#stored.question, actions);
  }
}
