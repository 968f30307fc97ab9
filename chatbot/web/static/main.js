// Wires the page's fixed controls, and opens the thread that the address names.

import { askBranch, askSettings, askTitle, askToDelete } from "./controls/dialogs.js";
import { button, byId, copyFrom, isOwner } from "./dom.js";
import { attempt, Page } from "./page.js";
import { switchLanguage, translatePage, words } from "./words.js";

translatePage();
const page = new Page();

const MENU = [
  [words.rename, () => askTitle(page.thread)],
  [words.branches, () => askBranch(page.thread)],
  [words.exportAs("Markdown"), () => page.download("md")],
  [words.exportAs("JSON"), () => page.download("json")],
  [words.exportAs("CSV"), () => page.download("csv")],
  [words.delete, () => askToDelete(page.thread, (...which) => page.erase(...which))],
];
for (const [label, action] of MENU) {
  const choose = () => {
    byId("actions").hidePopover();
    attempt(action);
  };
  byId("actions").append(button("row", label, choose));
}

byId("scope").textContent = isOwner ? words.ownerScope : words.visitorScope;
byId("examples").append(...words.examples.map((text) => button("", text, () => page.say(text))));
byId("copy-id").title = words.copyId;
byId("copy-id").onclick = (event) => copyFrom(event.target, page.thread.id);
byId("language").onclick = switchLanguage;
byId("new").onclick = () => page.startThread();
byId("settings").onclick = () => attempt(() => askSettings(page.thread));

function lookAgain() {
  if (document.hidden) return;
  page.thread.look();
  page.sidebar?.refresh();
}
addEventListener("focus", lookAgain);
document.addEventListener("visibilitychange", lookAgain);
addEventListener("hashchange", () => page.openAddressed());
page.openAddressed();
