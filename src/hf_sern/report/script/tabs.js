// Which views these results have, and which of them the address asks for.
import { choiceLink, state } from "./address.js";
import { dialogs, isDialogs, items, judgedHeads, speakers } from "./data.js";
import { el } from "./dom.js";

const TABS = [
  judgedHeads.length > 0 && ["evaluation", "Evaluation"],
  isDialogs && ["dialogs", dialogs.length > 1 ? "Dialogs" : "Conversation"],
  isDialogs && items.length > 20 && items.length > dialogs.length && ["turns", "Turns"],
  !isDialogs && ["narratives", "Narratives"],
  !isDialogs && speakers.length > 1 && ["people", "People"],
].filter(Boolean);

export const currentTab = () => (TABS.find(([tab]) => tab === state.tab) ?? TABS[0])[0];

export function tabBar() {
  const reset = { open: null, context: null, sort: null };
  const links = TABS.map(([tab, title]) => choiceLink({ tab, ...reset }, tab === currentTab(), title));
  return el("nav.tabs", { "aria-label": "Views" }, links.length > 1 && links);
}
