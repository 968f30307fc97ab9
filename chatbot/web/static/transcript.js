// One thread's bubbles, drawn from stored entries or from the events of a running turn.

import { button, copyButton, el } from "./dom.js";
import { MarkdownStream, render } from "./markdown.js";
import { toolCall, toolResult } from "./tools.js";
import { words } from "./words.js";

const speaker = (name) => el("span", { className: "unseen" }, `${name}: `);
const bubble = (...children) => el("div", { className: "bubble", dir: "auto" }, ...children);

export class Transcript {
  node = el("div", { className: "transcript", role: "log" });
  #stream = null;
  #calls = [];
  #answer = ""; // The last answer's Markdown, for copying.
  #offer = el("div");

  get offering() {
    return this.node.contains(this.#offer);
  }

  /** `onEarlier` is given if there are turns before these. */
  show(entries, onEarlier) {
    this.node.replaceChildren(onEarlier ? button("quiet earlier", words.earlier, onEarlier) : "");
    for (const entry of entries) {
      const node = this.#entry(entry);
      if (node) node.dataset.message = entry.id;
    }
  }

  find(message) {
    return this.node.querySelector(`[data-message="${CSS.escape(message)}"]`);
  }

  addUser(text, attachments = []) {
    this.#answer = "";
    const files = attachments.map((name) => el("small", {}, `📎 ${name}`));
    const node = el("div", { className: "user" }, speaker(words.you), bubble(text, ...files));
    return this.node.appendChild(node);
  }

  beginTurn() {
    this.#offer.remove();
    this.node.ariaBusy = "true"; // A screen reader waits for the whole answer.
  }

  /** Make room for another try. */
  dropAnswer() {
    if (this.node.lastElementChild?.matches(".assistant")) this.node.lastElementChild.remove();
  }

  addEvent(event) {
    if (event.type !== "text") this.#endText();
    switch (event.type) {
      case "text":
        this.#stream ??= new MarkdownStream(this.#add(bubble()));
        return this.#stream.add(event.text);
      case "tool_call":
        return this.#calls.push(this.#add(toolCall(event.name, event.args)));
      case "tool_result": // Results come in the order of their calls.
        return this.#calls.shift()?.replaceWith(toolResult(event.name, event.data));
      case "question":
      case "refused":
        return this.#add(bubble(event.text));
      case "notice":
        return this.addNote(event.text);
      case "error":
        return this.#add(el("p", { className: "error" }, event.text));
    }
  }

  addNote(text) {
    this.#endText();
    return this.#add(el("p", { className: "note" }, text));
  }

  endTurn() {
    this.#endText();
    for (const call of this.#calls.splice(0)) call.remove();
    this.node.ariaBusy = "false";
  }

  /** What may be done next: answer the question with one tap, or else retry. */
  offer(question, { send, cancel, retry }) {
    this.#offer.remove();
    if (!this.node.childElementCount) return;
    const controls = question
      ? [
          ...question.choices.map((choice) => button("", choice, () => send(choice))),
          button("quiet", words.cancel, cancel),
        ]
      : [button("quiet", words.retry, retry), this.#answer && copyButton(this.#answer)];
    this.#offer = this.#add(el("div", { className: question ? "choices" : "actions" }, ...controls));
  }

  #entry({ role, content, status, name, data, attachments }) {
    if (role === "user") return this.addUser(content, attachments);
    if (role === "tool") return this.#add(toolResult(name, data));
    this.#answer = content;
    const node = content && this.#add(bubble(render(content)));
    if (status !== "waiting" && status in words.statuses) this.addNote(words.statuses[status]);
    return node;
  }

  /** All that follows one of the user's messages is one group. */
  #add(node) {
    if (!this.node.lastElementChild?.matches(".assistant")) {
      this.node.append(el("div", { className: "assistant" }, speaker(words.assistant)));
    }
    return this.node.lastElementChild.appendChild(node);
  }

  #endText() {
    if (!this.#stream) return;
    this.#stream.finish();
    this.#answer = this.#stream.text;
    this.#stream = null;
  }
}
