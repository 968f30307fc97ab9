// The message box, with its send and stop buttons.

import { byId, isComposing } from "./dom.js";

const HAS_KEYBOARD = matchMedia("(pointer: fine)");

export class Composer {
  #box = byId("message");
  #busy = false;

  /** `send` resolves to false if the message was not taken. */
  constructor({ send, stop }) {
    const form = byId("composer");
    form.onsubmit = (event) => {
      event.preventDefault();
      this.#submit(send);
    };
    this.#box.onkeydown = (event) => {
      if (event.key !== "Enter" || event.shiftKey || isComposing(event)) return;
      event.preventDefault();
      form.requestSubmit();
    };
    this.#box.oninput = () => this.#fill(this.#box.value);
    byId("stop").onclick = stop;
    addEventListener("keydown", (event) => {
      if (event.key === "Escape" && !isComposing(event) && !event.target.closest("nav")) stop();
    });
    this.#fill(sessionStorage.getItem("draft") ?? "");
    addEventListener("pagehide", () => sessionStorage.setItem("draft", this.#box.value));
  }

  set busy(busy) {
    this.#busy = busy;
    byId("send").hidden = busy;
    byId("stop").hidden = !busy;
    // The button that was pressed has gone.
    if (document.activeElement === document.body || document.activeElement.hidden) this.focus();
  }

  /** Not on a phone, where it would raise the keyboard over the answer. */
  focus() {
    if (HAS_KEYBOARD.matches) this.#box.focus();
  }

  async #submit(send) {
    const text = this.#box.value;
    if (this.#busy || !text.trim()) return;
    this.#fill("");
    if (!(await send(text))) this.#fill([text, this.#box.value].filter(Boolean).join("\n"));
  }

  #fill(text) {
    if (this.#box.value !== text) this.#box.value = text; // Assigning would end a composition.
    this.#box.style.height = "auto";
    this.#box.style.height = `${this.#box.scrollHeight}px`;
  }
}
