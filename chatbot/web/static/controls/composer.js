// The message box, with its files and its send and stop buttons. It keeps a draft for each thread.

import { tell } from "../banner.js";
import { byId, fitHeight, hasKeyboard, isComposing, isSendKey } from "../dom.js";
import { keepDraft, readDraft } from "../drafts.js";
import { words } from "../words.js";
import { Attachments } from "./attachments.js";

const DOUBLE_TAP_MS = 600;
const joined = (...texts) => texts.filter(Boolean).join("\n");

export class Composer {
  attachments = new Attachments();
  #box = byId("message");
  #draft = null;
  #sending = null; // A message that has left the box, and is part of its draft until the server has it.

  /** `send(text, files)` resolves to whether the message was taken, and `accepts(text)` says if it may be tried. */
  constructor({ send, accepts, typing, stop }) {
    const form = byId("composer");
    form.onsubmit = (event) => {
      event.preventDefault();
      if (this.#sending || !accepts(this.#box.value)) return;
      if (!this.#box.value.trim()) return this.attachments.files.length && tell(words.needsWords);
      if (event.submitter) ignoreSecondTap(byId("stop"));
      this.#submit(send);
    };
    this.#box.onkeydown = (event) => {
      if (!isSendKey(event)) return;
      event.preventDefault();
      form.requestSubmit();
    };
    this.#box.enterKeyHint = hasKeyboard() ? "send" : "enter";
    this.#box.oninput = () => {
      this.#fill(this.#box.value);
      typing();
    };
    byId("stop").onclick = stop;
    addEventListener("keydown", (event) => {
      const isForOther = event.defaultPrevented || event.target.closest("nav, dialog") || isComposing(event);
      if (event.key === "Escape" && !isForOther && !document.querySelector(":popover-open")) stop();
    });
    addEventListener("pagehide", () => this.#box.value && this.#keep()); // Another tab may have written over it.
  }

  /** Show this thread's draft. A thread that has no ID yet has one too. */
  open(thread) {
    if (this.#draft && this.#box.value) this.#keep(); // Another tab may have written over it.
    this.#draft = thread ?? "new";
    this.attachments.open(this.#draft);
    const onItsWay = this.#sending?.draft === this.#draft ? this.#sending.text.length + 1 : 0;
    this.#box.value = readDraft(this.#draft).slice(onItsWay);
    fitHeight(this.#box);
    this.focus();
  }

  /** Take what is in the box along: its thread has been given an ID, or is gone. */
  moveTo(thread) {
    const [from, to] = [this.#draft, thread ?? "new"];
    if (from === to) return;
    keepDraft(from, "");
    this.#draft = to;
    this.attachments.moveTo(to);
    if (this.#sending?.draft === from) this.#sending.draft = to;
    this.#fill(joined(readDraft(to), this.#box.value));
  }

  add(text) {
    this.#fill(joined(this.#box.value, text));
  }

  set busy(busy) {
    byId("send").hidden = busy;
    byId("stop").hidden = !busy;
  }

  /** Not on a phone, where it would raise the keyboard over the answer. */
  focus() {
    if (hasKeyboard()) this.#box.focus();
  }

  async #submit(send) {
    const sending = { text: this.#box.value, draft: this.#draft };
    this.#sending = sending;
    this.#fill("");
    this.focus();
    const taken = await send(sending.text, this.attachments.files);
    this.#sending = null;
    if (sending.draft === this.#draft) this.#fill(joined(!taken && sending.text, this.#box.value));
    else if (taken) keepDraft(sending.draft, readDraft(sending.draft).slice(sending.text.length + 1));
  }

  #fill(text) {
    if (this.#box.value !== text) this.#box.value = text; // Assigning would end a composition.
    fitHeight(this.#box);
    this.#keep();
  }

  #keep() {
    keepDraft(
      this.#draft,
      joined(this.#sending?.draft === this.#draft && this.#sending.text, this.#box.value),
    );
  }
}

/** Stop takes the place of Send, right under the finger. */
function ignoreSecondTap(button) {
  button.disabled = true;
  setTimeout(() => button.removeAttribute("disabled"), DOUBLE_TAP_MS);
}
