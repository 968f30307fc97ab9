// The owner's token. It is kept in localStorage, which belongs to this port alone; a cookie would go
// to every other server on this host. Only a token that the server has accepted is kept.

import { addressed, readdress } from "../address.js";
import { tell } from "../banner.js";
import { byId } from "../dom.js";
import { words } from "../words.js";

const dialog = byId("unlock");
const form = dialog.querySelector("form");
let asking = null;
let checking = null;

const bearer = (token) => (token ? { Authorization: `Bearer ${token}` } : {});
const kept = () => bearer(localStorage.getItem("token"));

export async function authorization() {
  await checking;
  return kept();
}

export function takeTokenFromAddress() {
  const token = addressed("token");
  if (token === null) return;
  readdress(addressed("thread"));
  checking = tryToken(token, words.expiredLink).then((taken) => taken || tell(words.expiredLink));
}

/** Resolves once there is another token than the one that was `refused`. */
export async function askForToken(refused) {
  if (refused.Authorization !== kept().Authorization) return;
  if (!asking) {
    asking = Promise.withResolvers();
    if (refused.Authorization) explain(words.expiredLink);
    dialog.showModal();
  }
  await asking.promise;
}

async function tryToken(typed, ifRefused) {
  // No token has other characters, and a header could not carry them.
  const token = typed.normalize("NFKC").replace(/[^!-~]/g, "");
  const response = await fetch("api/threads?limit=1", { headers: bearer(token) }).catch(() => null);
  if (!response || response.status === 401) {
    explain(response ? ifRefused : words.offline);
    return false;
  }
  localStorage.setItem("token", token);
  unlock();
  return true;
}

function explain(text) {
  Object.assign(form.querySelector(".error"), { textContent: text, hidden: !text });
}

function unlock() {
  asking?.resolve();
  asking = null;
  dialog.close();
  explain("");
}

dialog.onclose = () => asking && dialog.showModal(); // Nothing works without it, so Esc does not dismiss it.
addEventListener("storage", (event) => event.key === "token" && unlock()); // Another tab was given it.
form.onsubmit = (event) => {
  event.preventDefault();
  const typed = form.querySelector("input").value.replace(/^.*#token=/, ""); // The whole link will do.
  form.reset();
  tryToken(typed, words.wrongToken);
};
