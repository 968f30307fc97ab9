// The owner's token. It is kept in localStorage, which belongs to this port alone; a cookie would go
// to every other server on this host.

import { addressed, readdress } from "./address.js";
import { byId } from "./dom.js";

const dialog = byId("unlock");
const form = dialog.querySelector("form");
let asking = null;

dialog.onclose = () => asking && dialog.showModal(); // Nothing works without it, so Esc does not dismiss it.

export function authorization() {
  const token = localStorage.getItem("token");
  return token ? { Authorization: `Bearer ${token}` } : {};
}

export function takeTokenFromAddress() {
  const token = addressed("token");
  if (token === null) return;
  readdress(addressed("thread"));
  keep(token);
}

/** Resolves once there is another token to try. */
export function askForToken() {
  if (!asking) {
    asking = Promise.withResolvers();
    dialog.showModal();
  }
  return asking.promise;
}

function keep(token) {
  // No token has other characters, and a header could not carry them.
  localStorage.setItem("token", token.normalize("NFKC").replace(/[^!-~]/g, ""));
  asking?.resolve();
  asking = null;
  dialog.close();
}

form.onsubmit = (event) => {
  event.preventDefault();
  keep(form.querySelector("input").value.replace(/^.*#token=/, "")); // The whole link will do.
  form.reset();
  form.querySelector(".error").hidden = false; // Seen only if the dialog has to open again.
};
