// One message on the screen: the user's, which can be edited, or an answer, which may still be growing.

import { arrange, button, copyButton, el, fitHeight, isComposing, isSendKey, morph } from "../dom.js";
import { keepDraft, readDraft } from "../drafts.js";
import { MarkdownView } from "../markdown/view.js";
import { words } from "../words.js";
import { versionArrows } from "./buttons.js";
import { sources } from "./tools.js";

export const speaker = (name) => el("span", { className: "unseen" }, `${name}: `);

/** Holds a node, and makes it anew only when the facts behind it change. */
export class Slot {
  #facts;
  #node;

  show(facts, make) {
    const written = JSON.stringify(facts ?? null);
    if (written !== this.#facts) [this.#facts, this.#node] = [written, facts ? make() : null];
    return this.#node;
  }
}

export class Prompt {
  #speaker = speaker(words.you);
  #node = el("div", { className: "user" });
  #bubble;
  #buttons = new Slot();
  #editor = null;
  #draft;
  #submitting = false;
  #actions;

  constructor(actions) {
    this.#actions = actions;
  }

  /** `thread` is given if the message opens a turn, and so can be edited. */
  show(entry, thread, versions) {
    const { id, content, attachments = [] } = entry;
    const redraw = () => this.show(entry, thread, versions);
    this.#draft = `${thread}/${id}`;
    const edit = () => {
      this.#editor = this.#makeEditor(entry, redraw);
      redraw();
      fitHeight(this.#editor.firstChild);
      this.#editor.firstChild.focus();
    };
    if (!this.#bubble) {
      const files = attachments.map((name) => el("small", {}, `📎 ${name}`));
      this.#bubble = el("div", { className: "bubble", dir: "auto" }, content, ...files);
      if (id) this.#node.dataset.message = id;
      if (readDraft(this.#draft)) this.#editor = this.#makeEditor(entry, redraw);
    }
    const buttons = this.#buttons.show(thread && { versions }, () =>
      el(
        "div",
        { className: "actions" },
        versions && versionArrows(versions, this.#actions),
        button("quiet", words.edit, edit),
        copyButton(() => content),
      ),
    );
    arrange(this.#node, [this.#speaker, ...(this.#editor ? [this.#editor] : [this.#bubble, buttons])]);
    return this.#node;
  }

  /** The message has left the screen, and must not take an edit in progress with it. */
  leave() {
    const box = this.#editor?.firstChild; // Not its draft, which a tab that deletes the thread removes.
    if (!box?.value || box.value === box.defaultValue || this.#submitting) return;
    keepDraft(this.#draft, "");
    this.#editor = null;
    this.#actions.rescue(box.value);
  }

  #makeEditor({ turn, content }, redraw) {
    const draft = this.#draft;
    const box = el("textarea", { value: readDraft(draft) || content, ariaLabel: words.edit, rows: 2 });
    box.defaultValue = content;
    const close = () => {
      keepDraft(draft, "");
      this.#editor = null;
      redraw();
      this.#node.querySelector(".actions > button")?.focus();
    };
    const submit = async () => {
      if (this.#submitting || !box.value.trim()) return;
      this.#submitting = true;
      const taken = await this.#actions.edit(turn, box.value);
      this.#submitting = false;
      if (taken) close();
      else if (!this.#node.isConnected) this.leave();
    };
    box.oninput = () => {
      keepDraft(draft, box.value);
      fitHeight(box);
    };
    box.onkeydown = (event) => {
      if (event.key === "Escape" && !isComposing(event)) close();
      else if (isSendKey(event)) submit();
      else return;
      event.preventDefault();
    };
    const buttons = [button("quiet", words.dismiss, close), button("primary", words.sendEdit, submit)];
    return el("div", { className: "editor" }, box, el("div", { className: "choices" }, ...buttons));
  }
}

export class Answer {
  #markdown = new MarkdownView();
  #thoughts = el("div", { dir: "auto" });
  #summary = el("summary", { className: "tool" });
  #reasoning = el("details", { className: "reasoning" }, this.#summary, this.#thoughts);
  #question = new Slot();
  #sources = new Slot();
  #ending = new Slot();

  /** Its nodes. A question is not Markdown: an approval must show a tool's arguments exactly as they are. */
  show(entry, isQuestion, isLive) {
    const { id, reasoning, citations, status, error } = entry;
    const content = citations ? withoutSourceList(entry) : entry.content;
    const streaming = isLive && status === "unfinished";
    if (reasoning) {
      morph(this.#summary, el("div", {}, streaming && !content ? words.thinking : words.reasoning));
      morph(this.#thoughts, el("div", {}, reasoning));
    }
    const plain = () => el("div", { className: "bubble plain", dir: "auto" }, content);
    if (!isQuestion) this.#markdown.show(content, streaming);
    const bubble = isQuestion ? this.#question.show(content, plain) : content && this.#markdown.node;
    if (bubble && id) bubble.dataset.message = id;
    const mark = !streaming && status !== "waiting" && words.statuses[status];
    return [
      reasoning && this.#reasoning,
      bubble,
      this.#sources.show(citations, () => sources(citations)),
      this.#ending.show(error || mark, () => el("p", { className: error ? "error" : "note" }, error || mark)),
    ];
  }
}

/** The footer opens with that list, which the page draws itself. A warning may follow it. */
function withoutSourceList({ content, footer = "" }) {
  const [, , ...warnings] = footer.split("\n\n");
  return [content.slice(0, content.length - footer.length), ...warnings].join("\n\n");
}

export function unsentMessage({ id, content }, { resend, discard }) {
  const buttons = [
    button("quiet", words.send, () => resend(id)),
    button("quiet", words.discard, () => discard(id)),
  ];
  return el(
    "div",
    { className: "user unsent" },
    el("div", { className: "bubble", dir: "auto" }, content),
    el("div", { className: "actions" }, el("small", {}, words.unsent), ...buttons),
  );
}
