// Slash commands, as in the terminal. One is run or explained, and never reaches the model.

import { tell } from "../banner.js";
import { copy, isOwner } from "../dom.js";
import { words } from "../words.js";
import { askBranch, askSettings, askTitle, askToDelete } from "./dialogs.js";

// One word after the slash, or a server and its prompt: "/etc/hosts is missing" and "/main.py:12 fails" are messages.
const WORD = String.raw`[A-Za-zＡ-Ｚａ-ｚ]{1,20}|[?？]|[\p{L}\p{N}_]{1,20}(?=\s*$)`;
const PROMPT = String.raw`[\p{L}\p{N}_.-]{1,200}[:：](?![\d.]+(?:\s|$))[\p{L}\p{N}_.-]{1,200}`;
const COMMAND = new RegExp(String.raw`^\s*[/／](${WORD}|${PROMPT})(?:\s+|$)`, "u");

class UsageError extends Error {}

function number(text) {
  const digits = text.normalize("NFKC");
  if (!/^\d{1,9}$/.test(digits)) throw new UsageError();
  return Number(digits);
}

const optionalNumber = (text) => (text ? number(text) : null);
const setting = (name, read) => (page, text) =>
  text ? page.thread.act("settings", { [name]: read(text) }) : askSettings(page.thread);
const unlessCleared = (text) => (/^(clear|none|off)$/i.test(text) ? "" : text);

// Each is named by its usage, and given the page and the rest of the line.
const FOR_EVERYONE = {
  "/help": () => tell(words.help(Object.keys(COMMANDS).join("   "))),
  "/new": (page) => page.startThread(),
  "/retry": (page) => page.thread.act("retry"),
  "/cancel": (page) => page.thread.act("cancel"),
  "/edit N TEXT": (page, text) => {
    const [, turn, rest] = text.match(/^(\S+)\s+(.+)/s) ?? [];
    return page.thread.act("edit", { turn: number(turn ?? ""), text: rest });
  },
  "/copy": async (page) => {
    const answer = page.thread.view.entries.findLast((entry) => entry.role === "assistant" && entry.content);
    if (!answer) throw new Error(words.noTurns);
    await copy(answer.content);
    tell(words.copied);
  },
};
const FOR_THE_OWNER = {
  "/rewind [N]": (page, text) => page.thread.act("rewind", { keep: optionalNumber(text) }),
  "/branches": (page) => askBranch(page.stored()),
  "/branch N": (page, text) => page.thread.act("branch", { number: number(text) }),
  "/fork [N]": async (page, text) =>
    page.open((await page.thread.act("fork", { keep: optionalNumber(text) })).thread),
  "/model [NAME]": setting("model", String),
  "/persona [NAME]": setting("persona", unlessCleared),
  "/effort [LEVEL|default]": setting("effort", (text) => text.replace(/^default$/i, "")),
  "/docs [NAME]": setting("documents", (text) => unlessCleared(text).split(/\s+/).filter(Boolean)),
  "/system [TEXT|clear]": setting("instructions", unlessCleared),
  "/attach": (page) => page.composer.attachments.pick(),
  "/title [TEXT]": (page, title) => (title ? page.thread.act("settings", { title }) : askTitle(page.thread)),
  "/threads": (page) => page.sidebar.search(""),
  "/search TEXT": (page, text) => page.sidebar.search(text),
  "/open ID": (page, text) => page.sidebar.search(text),
  "/export [md|json|csv]": (page, text) => {
    const format = (text || "md").toLowerCase().match(/(?:^|\.)(md|json|csv)$/)?.[1];
    if (!format) throw new UsageError();
    return page.download(format);
  },
  "/delete": (page) => askToDelete(page.stored(), (...which) => page.erase(...which)),
};
const COMMANDS = isOwner ? { ...FOR_EVERYONE, ...FOR_THE_OWNER } : FOR_EVERYONE;

export const isCommand = (line) => COMMAND.test(line);

/** A doubled slash sends what would otherwise be a command. */
export const unescaped = (line) => (line.startsWith("//") && isCommand(line.slice(1)) ? line.slice(1) : line);

export async function runCommand(page, line) {
  const [start, typed] = line.match(COMMAND);
  const name = typed.normalize("NFKC").toLowerCase().replace("?", "help");
  const argument = line.slice(start.length).trim();
  const usage = Object.keys(COMMANDS).find((each) => each.split(" ")[0] === `/${name}`);
  if (!usage) throw new Error(words.noCommand(name, isOwner ? words.moreInTerminal : ""));
  try {
    if (argument && !usage.includes(" ")) throw new UsageError();
    await COMMANDS[usage](page, argument);
  } catch (error) {
    throw error instanceof UsageError ? new Error(words.usage(usage)) : error;
  }
}
