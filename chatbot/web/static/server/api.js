// Calls to the server. A failure is an Error whose message is for the user, with the reply's `status`.

import { clearBanner } from "../banner.js";
import { lang, words } from "../words.js";
import { askForToken, authorization } from "./token.js";

const RECONNECT_MS = 1000;
const UPLOAD_MB = Number(document.documentElement.dataset.uploadMb);
const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
let reconnecting = null;

export async function call(path, options = {}) {
  const credentials = await authorization();
  const headers = { "Accept-Language": lang, "X-Time-Zone": zone, ...credentials, ...options.headers };
  const response = await fetch(`api/${path}`, { ...options, headers }).catch((error) => {
    if (options.signal?.aborted) throw error;
    reconnecting ??= setInterval(reconnect, RECONNECT_MS);
    throw new Error(words.offline);
  });
  if (response.ok) return response;
  if (response.status === 401) return askForToken(credentials).then(() => call(path, options));
  const { detail } = await response.json().catch(() => ({}));
  const fallback = response.status === 413 ? words.tooLarge : `${words.notServed} (${response.status})`;
  throw Object.assign(new Error(typeof detail === "string" ? detail : fallback), { status: response.status });
}

async function reconnect() {
  if (!(await fetch("health").catch(() => null))?.ok) return;
  clearInterval(reconnecting);
  reconnecting = null;
  clearBanner(words.offline);
}

export const get = async (path, query) => (await call(`${path}?${new URLSearchParams(query)}`)).json();

export async function post(path, fields) {
  const options = { method: "POST", headers: { "Content-Type": "application/json" } };
  return (await call(path, { ...options, body: JSON.stringify(fields) })).json();
}

export async function upload(path, fields, files) {
  if (files.reduce((sum, file) => sum + file.size, 0) > UPLOAD_MB * 1e6) {
    throw new Error(words.filesTooLarge(UPLOAD_MB));
  }
  await Promise.all(files.map(checkReadable));
  const body = new FormData();
  body.append("message", JSON.stringify(fields));
  for (const file of files) body.append("files", file);
  return (await call(path, { method: "POST", body })).json();
}

/** A request with a file that the browser cannot read fails just as if the server were down. */
async function checkReadable(file) {
  const reader = file.stream().getReader();
  await reader.read().catch(() => Promise.reject(new Error(words.unreadable(file.name))));
  await reader.cancel();
}

/** Server-sent events. EventSource cannot send a token. */
export async function* events(path, query, signal) {
  const response = await call(`${path}?${new URLSearchParams(query)}`, { signal });
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    const lines = chunk.value.split("\n");
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop();
    for (const line of lines) if (line.startsWith("data:")) yield JSON.parse(line.slice(5));
  }
}
