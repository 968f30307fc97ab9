// Files that wait for the next message, from the button, a drop or a paste. They stay in the browser until then.

import { button, byId, el, isOwner } from "../dom.js";
import { words } from "../words.js";

export class Attachments {
  #waiting = new Map(); // By thread.
  #thread = null;

  constructor() {
    const hasFiles = (event) => event.dataTransfer.types.includes("Files");
    // For a visitor too, since the browser would leave the page to show the file.
    addEventListener("dragover", (event) => hasFiles(event) && event.preventDefault());
    addEventListener("drop", (event) => hasFiles(event) && event.preventDefault());
    if (!isOwner) return;
    const picker = byId("picker");
    byId("attach").onclick = () => this.pick();
    picker.onchange = () => {
      this.#add(picker.files);
      picker.value = "";
    };
    addEventListener("drop", (event) => this.#add(event.dataTransfer.files));
    byId("message").onpaste = (event) => {
      const { files, types } = event.clipboardData;
      // Cells copied from a spreadsheet come with a picture of themselves.
      if (!files.length || (types.includes("text/html") && types.includes("text/plain"))) return;
      event.preventDefault();
      this.#add(files);
    };
    addEventListener("beforeunload", (event) => {
      if ([...this.#waiting.values()].flat().length) event.preventDefault();
    });
  }

  get files() {
    return this.#waiting.get(this.#thread) ?? [];
  }

  pick() {
    byId("picker").click();
  }

  open(thread) {
    this.#thread = thread;
    this.#add([]);
  }

  moveTo(thread) {
    const { files } = this;
    this.#waiting.delete(this.#thread);
    this.#thread = thread;
    this.#add(files);
  }

  remove(files) {
    for (const [thread, waiting] of this.#waiting) {
      const left = waiting.filter((file) => !files.includes(file));
      this.#waiting.set(thread, left);
    }
    this.#add([]);
  }

  #add(files) {
    this.#waiting.set(this.#thread, [...this.files, ...files]);
    const chip = (file) => {
      const remove = button("quiet", "✕", () => this.remove([file]), { ariaLabel: words.remove(file.name) });
      return el("li", {}, el("span", {}, `📎 ${file.name}`), remove);
    };
    byId("files").replaceChildren(...this.files.map(chip));
  }
}
