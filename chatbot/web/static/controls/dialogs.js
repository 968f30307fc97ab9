// The questions that the page asks about a thread: its title, its settings, which branch, and whether to delete.

import { button, el } from "../dom.js";
import { get } from "../server/api.js";
import { words } from "../words.js";

/** Stays open, showing why, if `submit` rejects. */
function ask(title, content, action, submit) {
  const problem = el("p", { className: "error", role: "alert", hidden: true });
  const dismiss = button("quiet", words.dismiss, () => dialog.close());
  const buttons = el(
    "div",
    { className: "choices" },
    dismiss,
    action && el("button", { className: "primary" }, action),
  );
  const form = el("form", {}, el("h2", {}, title), ...content, problem, buttons);
  const dialog = el("dialog", { ariaLabel: title, onclose: () => dialog.remove() }, form);
  form.onsubmit = async (event) => {
    event.preventDefault();
    try {
      await submit(event.submitter);
      dialog.close();
    } catch (error) {
      Object.assign(problem, { textContent: error.message, hidden: false });
    }
  };
  document.body.appendChild(dialog).showModal();
}

const labelled = (text, control) => el("label", {}, el("span", {}, text), control);
const option = (value, text = value) => el("option", { value }, text);

export function askTitle(thread) {
  const box = el("input", { value: thread.view.title ?? "", required: true, ariaLabel: words.title });
  ask(words.rename, [box], words.save, () => thread.act("settings", { title: box.value }));
  box.select();
}

export function askToDelete(thread, erase) {
  const { title, head } = thread.view; // What is added behind the dialog has not been seen.
  const warning = el("p", {}, words.deleteWarning(title ?? words.newThread));
  ask(words.delete, [warning], words.delete, () => erase(thread, head));
}

export async function askBranch(thread) {
  const branches = await get(`page/threads/${thread.id}/branches`);
  const row = ({ number, turns, prompt, answer, current }) =>
    el(
      "button",
      { className: "row", value: number, ariaCurrent: String(current), autofocus: current },
      el("span", {}, prompt || "—"),
      el("span", { className: "note" }, answer),
      el("small", {}, words.branchSummary(number, turns)),
    );
  ask(words.branches, branches.map(row), null, (chosen) =>
    thread.act("branch", { number: Number(chosen.value) }),
  );
}

export async function askSettings(thread) {
  const { personas, efforts, collections, defaults } = await get("page/options");
  const before = thread.view.settings ?? defaults;
  // Left empty, since a browser offers only the names that match what the box holds.
  const model = el("input", { placeholder: before.model, spellcheck: false, autocapitalize: "off" });
  model.setAttribute("list", "models");
  const models = el("datalist", { id: "models" });
  // Listing them means asking each provider, so the dialog does not wait for it.
  get("page/models").then((names) => models.append(...names.map((name) => option(name))), console.warn);
  const names = new Set([...personas, before.persona].filter(Boolean));
  const persona = el("select", {}, option("", words.none), ...[...names].map((name) => option(name)));
  persona.value = before.persona ?? "";
  const effort = el("select", {}, option("", words.byDefault), ...efforts.map((level) => option(level)));
  effort.value = before.effort;
  const boxes = [...new Set([...collections, ...before.documents])].map((name) =>
    el("input", { type: "checkbox", value: name, checked: before.documents.includes(name) }),
  );
  const documents = el(
    "fieldset",
    {},
    el("legend", {}, words.documents),
    ...boxes.map((box) => el("label", {}, box, box.value)),
    !boxes.length && el("p", {}, words.noDocuments),
  );
  const instructions = el("textarea", { value: before.instructions ?? "", rows: 3 });
  const content = [
    labelled(words.model, model),
    models,
    labelled(words.persona, persona),
    labelled(words.effort, effort),
    documents,
    labelled(words.instructions, instructions),
  ];
  ask(words.settings, content, words.save, () => {
    const chosen = {
      model: model.value.trim() || before.model,
      persona: persona.value,
      effort: effort.value,
      documents: boxes.filter((box) => box.checked).map((box) => box.value),
      instructions: instructions.value,
    };
    // Only what was changed, since a persona brings a model and documents of its own.
    const changed = Object.entries(chosen).filter(
      ([name, value]) => String(value) !== String(before[name] ?? ""),
    );
    return changed.length && thread.act("settings", Object.fromEntries(changed));
  });
}
