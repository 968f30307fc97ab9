// Wires the parts together, and opens the thread that the address names.

import { addressed, readdress } from "./address.js";
import { Composer } from "./composer.js";
import { button, byId, copy } from "./dom.js";
import { Sidebar } from "./sidebar.js";
import { Thread } from "./thread.js";
import { takeTokenFromAddress } from "./token.js";
import { switchLanguage, translatePage, words } from "./words.js";

const isOwner = document.documentElement.dataset.mode === "private";
const scroller = byId("scroller");
const running = new Set(); // A thread goes on answering while another is on the screen.
let current;
let following = true; // Whether the view keeps to the end as the thread grows.

translatePage();
const sidebar = isOwner ? new Sidebar(failed) : null;
const composer = new Composer({ send, stop: () => current.stop() });

function failed(error) {
  byId("alert").textContent = error.message;
  byId("alert").hidden = false;
}

function changed(thread) {
  const began = thread.busy && !running.has(thread);
  if (thread.busy) running.add(thread);
  if (!thread.busy && running.delete(thread)) sidebar?.refresh();
  if (thread !== current) return;
  if (began) {
    byId("alert").hidden = true;
    following = true;
  }
  readdress(thread.id);
  composer.busy = thread.busy;
  sidebar?.mark(thread.id);
  byId("welcome").hidden = !thread.empty;
  byId("title").textContent = thread.title ?? words.newThread;
  Object.assign(byId("copy-id"), { hidden: !thread.id, textContent: thread.id?.slice(0, 8) });
}

async function send(text) {
  // Error messages name /retry, so the owner may type it here too.
  const command = isOwner && current.id && text.trim().toLowerCase();
  if (command === "/retry") return current.retry();
  if (command === "/cancel") return current.cancel();
  return current.send(text);
}

async function openAddressed() {
  takeTokenFromAddress();
  const [id, turn, message] = ["thread", "turn", "message"].map(addressed);
  const thread = [...running].find((each) => id && each.id === id) ?? new Thread(id, { changed, failed });
  current = thread;
  following = !message;
  byId("alert").hidden = true;
  byId("log").replaceChildren(thread.transcript.node);
  changed(thread);
  composer.focus();
  sidebar?.refresh();
  if (!id || thread.busy) return;
  try {
    await thread.load(Number(turn ?? Infinity));
    if (message && thread === current) reveal(thread.transcript.find(message));
  } catch (error) {
    if (thread === current) failed(error);
  }
}

function reveal(node) {
  if (!node) return failed(new Error(words.otherBranch));
  node.scrollIntoView({ block: "center" });
  node.classList.add("found");
}

let lastTop = 0;
scroller.onscroll = () => {
  const { scrollTop, scrollHeight, clientHeight } = scroller;
  if (scrollHeight - scrollTop - clientHeight < 24) following = true;
  else if (scrollTop < lastTop) following = false;
  lastTop = scrollTop;
};
const growth = new ResizeObserver(() => following && scroller.scrollTo(0, scroller.scrollHeight));
growth.observe(byId("log"));
growth.observe(scroller);

byId("scope").textContent = isOwner ? words.ownerScope : words.visitorScope;
byId("examples").append(...words.examples.map((text) => button("", text, () => send(text))));
byId("copy-id").title = words.copyId;
byId("copy-id").onclick = (event) =>
  navigator.clipboard ? copy(current.id, event.target) : prompt(words.copyId, current.id);
byId("language").onclick = switchLanguage;
byId("new").onclick = () => (location.hash ? (location.hash = "") : openAddressed());
addEventListener("hashchange", openAddressed);
addEventListener("focus", () => {
  if (!isOwner) return;
  sidebar.refresh();
  current.catchUp().catch(failed);
});

openAddressed();
