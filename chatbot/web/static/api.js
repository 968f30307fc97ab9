// Calls to the server. A failure is an Error whose message is for the user.

import { askForToken, authorization } from "./token.js";
import { lang, words } from "./words.js";

async function call(path, options = {}) {
  const headers = { "Content-Type": "application/json", "Accept-Language": lang, ...authorization() };
  const response = await fetch(`api/${path}`, { ...options, headers }).catch(() => {
    throw new Error(words.offline);
  });
  if (response.ok) return response;
  if (response.status === 401) return askForToken().then(() => call(path, options));
  if (response.status === 413) throw new Error(words.tooLarge);
  const { detail } = await response.json().catch(() => ({}));
  throw new Error(typeof detail === "string" ? detail : `${words.notServed} (${response.status})`);
}

export const get = async (path, query) => (await call(`${path}?${new URLSearchParams(query)}`)).json();

export const threadPath = (id) => `threads/${encodeURIComponent(id)}`;

/** Start a turn. `signal` stops it, but never before the server has the message and has named the thread. */
export async function startTurn(path, body, signal) {
  const response = await call(path, { method: "POST", body: JSON.stringify(body) });
  const text = response.body.pipeThrough(new TextDecoderStream(), { signal });
  return { thread: response.headers.get("X-Thread-Id"), events: readEvents(text.getReader()) };
}

// EventSource can neither POST nor send a token.
async function* readEvents(reader) {
  let unfinished = "";
  for (let chunk; !(chunk = await reader.read()).done; ) {
    const lines = chunk.value.split("\n");
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop();
    for (const line of lines) if (line.startsWith("data:")) yield JSON.parse(line.slice(5));
  }
}
