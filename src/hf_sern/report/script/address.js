// The view lives in the address after "#", so that Back, a reload and a bookmark all work.
import { el } from "./dom.js";

const PAUSE_MS = 200;
const fromAddress = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

/** Replaced, never changed in place. Its values are text. */
export let state = fromAddress();
let listener;
let pendingWrite = null;

/** `at`, the selected item, belongs to one view: it goes unless the change names it. */
function changed(change) {
  const entries = Object.entries({ ...state, at: null, ...change });
  const kept = entries.filter(([, value]) => (value ?? "") !== "").map(([key, value]) => [key, String(value)]);
  return Object.fromEntries(kept.sort(([a], [b]) => a.localeCompare(b)));
}

const hashOf = (view) => `#${new URLSearchParams(view)}`;
export const addressWith = (change) => hashOf(changed(change));

// The whole URL, since inside a notebook's frame a bare "#…" would mean the notebook's own address.
const currentUrl = () => location.href.split("#")[0] + hashOf(state);

function writePending() {
  if (pendingWrite === null) return;
  clearTimeout(pendingWrite);
  pendingWrite = null;
  history.replaceState(null, "", currentUrl());
}

/** Show another view. `replace` is for typing and arrow keys, which Back should not retrace one by one. */
export function go(change, { replace = false } = {}) {
  const before = state;
  if (!replace) writePending();
  state = changed(change);
  // Browsers refuse an address that changes many times a second.
  if (replace) pendingWrite ??= setTimeout(writePending, PAUSE_MS);
  else if (hashOf(state) !== hashOf(before)) history.pushState(null, "", currentUrl());
  listener(before, { quietly: replace });
}

/** `change` is a change of address, or a function that gives one. */
export function link(change, ...content) {
  const current = () => (typeof change === "function" ? change() : change);
  function click(event) {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    go(current());
  }
  return el("a", { href: addressWith(current()), "data-key": JSON.stringify(current()), click }, content);
}

/** One of several links, of which the current one is marked. */
export const choiceLink = (change, isCurrent, ...content) =>
  link(change, { "aria-current": isCurrent && "true" }, content);

export function watchAddress(onChange) {
  listener = onChange;
  history.scrollRestoration = "manual";
  addEventListener("popstate", () => {
    clearTimeout(pendingWrite);
    pendingWrite = null;
    const before = state;
    state = fromAddress();
    listener(before, { quietly: false });
  });
}
