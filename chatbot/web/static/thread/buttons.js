// The buttons under a message.

import { button, copyButton, el } from "../dom.js";
import { words } from "../words.js";

/** Arrows through the edits of a message or the tries at an answer, each of which is on a branch. */
export function versionArrows({ branches, shown }, { moveTo }) {
  const arrow = (sign, ariaLabel, branch) =>
    button("quiet", sign, () => moveTo(branch), { ariaLabel, title: ariaLabel, disabled: !branch });
  return el(
    "span",
    { className: "versions" },
    arrow("‹", words.previousVersion, branches[shown - 1]),
    `${shown + 1} / ${branches.length}`,
    arrow("›", words.nextVersion, branches[shown + 1]),
  );
}

export function choices(question, versions, actions) {
  return el(
    "div",
    { className: "choices" },
    ...question.choices.map((choice) => button("", choice, () => actions.send(choice))),
    button("quiet", words.cancel, actions.cancel),
    versions && versionArrows(versions, actions),
  );
}

export function answerActions(answer, versions, isLast, actions) {
  return el(
    "div",
    { className: "actions" },
    versions && versionArrows(versions, actions),
    isLast && button("quiet", words.retry, actions.retry),
    answer && copyButton(() => answer.content),
    answer?.model && el("small", {}, answer.model),
  );
}
