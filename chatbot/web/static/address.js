// The page's state in the URL's fragment, which a browser sends to no server.

export const addressed = (name) => new URLSearchParams(location.hash.slice(1)).get(name);

export const addressOf = (fields) => `#${new URLSearchParams(fields)}`;

/** Change the address without adding to the history or opening anything. */
export function readdress(thread) {
  history.replaceState(null, "", location.pathname + (thread ? addressOf({ thread }) : ""));
}
