// Draws a thread's view. What has not changed is left alone, so that a selection, a tap or an edit survives.

import { arrange, button, el } from "../dom.js";
import { editedMessages, keepDraft, readDraft } from "../drafts.js";
import { words } from "../words.js";
import { answerActions, choices } from "./buttons.js";
import { Answer, Prompt, Slot, speaker, unsentMessage } from "./messages.js";
import { toolCall, toolResult } from "./tools.js";

export class Transcript {
  node = el("div", { className: "transcript", role: "log" });
  #actions;
  #parts = new Map(); // What is on the screen, by its place in the thread.
  #drawn = new Map();
  #opened = false;

  /** `actions` has send, cancel, retry, edit, rescue, moveTo, resend, discard and showEarlier. */
  constructor(actions) {
    this.#actions = actions;
  }

  draw(thread) {
    const { entries, busy } = thread.view;
    [this.#drawn, this.#parts] = [this.#parts, new Map()];
    const nodes = [entries[0]?.turn > 1 && this.#slot("earlier", true, () => this.#earlier())];
    const turns = Map.groupBy(entries, (entry) => entry.turn);
    for (const [number, turn] of turns) nodes.push(...this.#turn(thread, number, turn));
    if (thread.acting?.text && !busy) {
      const sending = this.#part("sending", () => new Prompt(this.#actions));
      nodes.push(sending.show({ content: thread.acting.text }));
    }
    if (!thread.busy) nodes.push(this.#rewound(thread.view), ...this.#unsent(thread.view));
    arrange(this.node, nodes);
    for (const [place, part] of this.#drawn) if (!this.#parts.has(place)) part.leave?.();
    if (!this.#opened && thread.view.version) this.#rescueEdits(thread);
    this.node.ariaBusy = String(thread.busy); // A screen reader waits for the whole answer.
  }

  /** For a thread that is no more. */
  leave() {
    for (const part of this.#parts.values()) part.leave?.();
  }

  find(message) {
    return this.node.querySelector(`[data-message="${CSS.escape(message)}"]`);
  }

  /** Those whose message left the branch while the thread was not on the screen. */
  #rescueEdits({ id, view: { entries } }) {
    this.#opened = true;
    const oldest = entries[0]?.turn > 1 ? entries[0].id : 0; // Earlier ones are only not shown yet.
    for (const message of editedMessages(id)) {
      if (message < oldest || entries.some((entry) => entry.id === message)) continue;
      this.#actions.rescue(readDraft(`${id}/${message}`));
      keepDraft(`${id}/${message}`, "");
    }
  }

  /** The user's messages, each followed by one group of all that came in reply. */
  *#turn(thread, number, entries) {
    const isLast = number === thread.view.turns;
    const versionsAt = (entry) => thread.view.versions?.[entry.id];
    let replies = [];
    for (const [index, entry] of entries.entries()) {
      const place = `${number}.${index}`;
      if (entry.role !== "user") {
        const isQuestion = entry.status === "waiting" || entries[index + 1]?.role === "user";
        replies.push(...this.#reply(place, entry, isQuestion, thread.view.busy && isLast));
        continue;
      }
      if (replies.length) yield this.#group(place, replies);
      replies = [];
      const prompt = this.#part(`prompt ${entry.id}`, () => new Prompt(this.#actions));
      yield prompt.show(entry, index === 0 && thread.id, versionsAt(entry));
    }
    if (isLast) replies.push(...this.#progress(thread.view));
    if (!(isLast && thread.view.busy)) replies.push(this.#offer(thread, entries, isLast));
    if (replies.length) yield this.#group(number, replies);
  }

  #reply(place, entry, isQuestion, isLive) {
    if (entry.role === "tool") {
      const node = this.#slot(place, entry.id, () => toolResult(entry));
      node.dataset.message = entry.id;
      return [node];
    }
    return this.#part(`answer ${place}`, () => new Answer()).show(entry, isQuestion, isLive);
  }

  #progress({ calls, notes }) {
    const note = ({ type, text }) => el("p", { className: type === "error" ? "error" : "note" }, text);
    return [
      ...notes.map((each, index) => this.#slot(`note ${index}`, each, () => note(each))),
      ...calls.map((each, index) => this.#slot(`call ${index}`, each, () => toolCall(each))),
    ];
  }

  /** What may be done next: answer the question with one tap, or else copy, retry or see another version. */
  #offer({ view }, entries, isLast) {
    const question = isLast ? view.question : null;
    const replies = entries.filter((entry) => entry.role !== "user");
    const versions = replies.map((entry) => view.versions?.[entry.id]).findLast(Boolean);
    const answer = replies.findLast((entry) => entry.role === "assistant" && entry.content);
    const offered = { question, versions, isLast, answer: answer?.id, model: answer?.model };
    return this.#slot(`offer ${entries[0].turn}`, offered, () =>
      question
        ? choices(question, versions, this.#actions)
        : answerActions(answer, versions, isLast, this.#actions),
    );
  }

  /** After a rewind, the way back to the turns that were left. */
  #rewound(view) {
    if (!view.onward) return null;
    const back = () => button("quiet earlier", words.onward, () => this.#actions.moveTo(view.onward));
    return this.#slot("onward", view.onward, back);
  }

  /** Messages that were entered in some window while the thread was busy, and never reached it. */
  #unsent({ unsent = [] }) {
    return unsent.map((each) => {
      const node = this.#slot(`unsent ${each.id}`, each.id, () => unsentMessage(each, this.#actions));
      node.dataset.message = each.id;
      return node;
    });
  }

  #earlier() {
    return button("quiet earlier", words.earlier, this.#actions.showEarlier);
  }

  #group(place, nodes) {
    const group = this.#part(`group ${place}`, () =>
      el("div", { className: "assistant" }, speaker(words.assistant)),
    );
    arrange(group, [group.firstChild, ...nodes]);
    return group;
  }

  #slot(place, facts, make) {
    return this.#part(`slot ${place}`, () => new Slot()).show(facts, make);
  }

  #part(place, make) {
    const part = this.#drawn.get(place) ?? make();
    this.#parts.set(place, part);
    return part;
  }
}
