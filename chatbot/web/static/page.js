// The open thread, and everything on the page that shows it or acts on it.

import { addressed, addressOf, readdress } from "./address.js";
import { clearBanner, complain, tell } from "./banner.js";
import { isCommand, runCommand, unescaped } from "./controls/commands.js";
import { Composer } from "./controls/composer.js";
import { Sidebar } from "./controls/sidebar.js";
import { byId, el, isOwner } from "./dom.js";
import { forgetDrafts } from "./drafts.js";
import { call } from "./server/api.js";
import { takeTokenFromAddress } from "./server/token.js";
import { followEnd, reveal } from "./thread/scrolling.js";
import { Thread } from "./thread/thread.js";
import { Transcript } from "./thread/transcript.js";
import { words } from "./words.js";

/** Resolves to whether `action` succeeded. If it did not, the banner says why. */
export async function attempt(action) {
  clearBanner();
  try {
    await action();
    return true;
  } catch (error) {
    complain(error);
    return false;
  }
}

export class Page {
  thread = null;
  sidebar = isOwner ? new Sidebar() : null;
  composer = new Composer({
    send: (text, files) =>
      attempt(() => (isCommand(text) ? runCommand(this, text) : this.#send(text, files))),
    accepts: (text) => !this.thread.busy || isCommand(text),
    typing: () => this.thread.expectMessage(),
    stop: () => this.thread.stop().catch(complain),
  });
  #transcript;
  #listed; // What the sidebar last knew of this thread.

  async openAddressed() {
    clearBanner();
    takeTokenFromAddress();
    const [id, turn, message, word] = ["thread", "turn", "message", "word"].map(addressed);
    this.#show(id, Number(turn));
    this.composer.open(id);
    followEnd(!message);
    const { thread } = this;
    await thread.look();
    if (!message) return;
    if (!this.#transcript.find(message)) {
      if (!(await attempt(() => thread.act("branch", { message: Number(message) })))) return;
      await thread.look();
      tell(words.otherBranch);
    }
    const found = thread === this.thread && this.#transcript.find(message);
    if (found) reveal(found, word);
  }

  open(thread) {
    location.hash = addressOf({ thread });
  }

  startThread() {
    if (location.hash) history.pushState(null, "", location.pathname);
    this.openAddressed();
  }

  /** The open thread, for an action that needs one with something in it. */
  stored() {
    if (!this.thread.id) throw new Error(words.noTurns);
    return this.thread;
  }

  say(text) {
    return this.thread.busy || attempt(() => this.#send(text, []));
  }

  async download(format) {
    const { id } = this.stored();
    const href = URL.createObjectURL(await (await call(`page/threads/${id}/export?format=${format}`)).blob());
    el("a", { href, download: `chatbot-${id.slice(0, 8)}.${format}` }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  }

  /** `thread` is the one that the dialog names, which the browser's Back button may have left since. */
  async erase(thread, seen) {
    const { notes } = await thread.act("delete", { seen });
    if (thread.id === this.thread.id) this.startThread();
    else this.sidebar.refresh();
    forgetDrafts(thread.id);
    tell(notes.join("\n") || words.deleted);
  }

  async #send(text, files) {
    followEnd();
    await this.thread.act("send", { text: unescaped(text) }, files);
    this.composer.attachments.remove(files);
  }

  #show(id, firstTurn) {
    this.thread?.close();
    const thread = new Thread(
      id,
      { changed: () => this.#draw(), gone: (...why) => this.#gone(...why) },
      firstTurn,
    );
    // A second tap comes while the first is under way.
    const act = (action, fields) => !thread.acting && attempt(() => thread.act(action, fields));
    this.thread = thread;
    this.#transcript = new Transcript({
      send: (text) => this.say(text),
      cancel: () => act("cancel"),
      retry: () => act("retry"),
      edit: (turn, text) =>
        isCommand(text) ? tell(words.commandInEdit) : act("edit", { turn, text: unescaped(text) }),
      rescue: (text) => {
        this.composer.add(text);
        tell(words.editMoved);
      },
      moveTo: (number) => act("branch", { number }),
      resend: (message) => act("resend", { message }),
      discard: (message) => act("discard", { message }),
      showEarlier: async () => {
        const anchor = this.#transcript.node.querySelector("[data-message]");
        followEnd(false);
        await thread.showEarlier();
        anchor.scrollIntoView();
      },
    });
    byId("log").replaceChildren(this.#transcript.node);
    this.#listed = null;
    this.#draw(false);
  }

  #gone(error, wasShown) {
    this.#transcript.leave();
    this.#show(null);
    this.composer.moveTo(null);
    complain(wasShown ? new Error(words.deletedElsewhere) : error);
  }

  #draw(mayBeNamed = true) {
    const { thread } = this;
    const { title, busy, head, settings } = thread.view;
    const focused = document.activeElement;
    this.#transcript.draw(thread);
    this.composer.busy = thread.busy;
    if (!focused.isConnected || focused.hidden) this.composer.focus(); // The button that was pressed has gone.
    if (mayBeNamed && thread.id) this.composer.moveTo(thread.id);
    const listed = JSON.stringify([thread.id, title, busy || head]);
    if (listed !== this.#listed) {
      this.#listed = listed;
      readdress(thread.id);
      this.sidebar?.mark(thread.id);
      this.sidebar?.refresh();
      document.title = title ?? "chatbot";
      byId("title").textContent = title ?? words.newThread;
      Object.assign(byId("copy-id"), { hidden: !thread.id, textContent: thread.id?.slice(0, 8) });
      byId("more").hidden = !thread.id;
    }
    byId("welcome").hidden = !thread.empty;
    const chosen = settings && [settings.model, settings.persona, ...settings.documents].filter(Boolean);
    byId("settings").firstChild.data = chosen?.join(" · ") ?? words.settings;
  }
}
