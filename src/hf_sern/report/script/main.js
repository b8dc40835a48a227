// Draws the view that the address asks for, and keeps the reader's place between views.
import { state, watchAddress } from "./address.js";
import { saveCsv } from "./csv.js";
import { dialogs, itemAt, items } from "./data.js";
import { dialogView } from "./dialog.js";
import { el } from "./dom.js";
import { evaluationView } from "./evaluation.js";
import { matching } from "./filters.js";
import { attentionNote, subtitle } from "./heading.js";
import { narrativesView, peopleView } from "./narratives.js";
import { overviewView } from "./overview.js";
import { paging } from "./paged.js";
import { turnsView } from "./results.js";
import { prepareSearch } from "./search.js";
import { currentTab, tabBar } from "./tabs.js";
import { filtersInWords, toolbar } from "./toolbar.js";

const VIEWS = {
  evaluation: evaluationView,
  dialogs: overviewView,
  turns: turnsView,
  narratives: narrativesView,
  people: peopleView,
};
const main = document.querySelector("main");
const tabSlot = el("div");
const controls = toolbar(() => saveCsv(view.table()));
const places = new Map(); // where the reader was in each view that they left
let view;

function currentView() {
  const dialog = dialogs[state.open - 1] ?? (dialogs.length === 1 && currentTab() === "dialogs" && dialogs[0]);
  return dialog ? dialogView(dialog) : VIEWS[currentTab()](matching(items));
}

function draw(rows = 0) {
  paging.rows = rows;
  controls.update();
  tabSlot.replaceChildren(tabBar());
  view = currentView();
  main.replaceChildren(el("div.view", el("p.filters.note", filtersInWords()), view.node));
}

function currentPlace() {
  const key = document.activeElement.dataset.key;
  return { key, top: scrollY, rows: main.querySelector(".rows")?.children.length ?? 0 };
}

function refocus(key) {
  const same = [...document.querySelectorAll("[data-key]")].find((node) => node.dataset.key === key);
  (same ?? (key && main.querySelector(".dialog-name")))?.focus({ preventScroll: true });
}

const keyOf = (address) => JSON.stringify(Object.entries(address).sort());
const viewKey = ({ at: _, ...address }) => keyOf(address);

function follow(before, { quietly }) {
  const left = currentPlace();
  if (!quietly) places.set(keyOf(before), left);
  const isNewView = viewKey(before) !== viewKey(state);
  const isElsewhere = before.open !== state.open || before.tab !== state.tab;
  const lostSelection = !isNewView && !quietly && !("at" in state);
  const place = (isElsewhere || lostSelection) && places.get(keyOf(state));
  if (isNewView) draw(place ? place.rows : 0);
  if (isNewView || lostSelection) refocus((!("open" in state) && place?.key) || left.key);
  if (place || isElsewhere) scrollTo(0, place?.top ?? 0);
  view.select?.(itemAt(state.at), quietly ? "nearest" : "center");
  if (isNewView && view.inSight) view.inSight.scrollIntoView({ block: "nearest" });
}

// On paper every list is drawn to its end, and every narrative is open.
function printInFull() {
  let place;
  addEventListener("beforeprint", () => {
    place = currentPlace();
    paging.isPrinting = true;
    draw(place.rows);
  });
  addEventListener("afterprint", () => {
    paging.isPrinting = false;
    draw(place.rows);
    scrollTo(0, place.top);
    view.select?.(itemAt(state.at), "nearest");
  });
}

document.querySelector("header").append(subtitle(), tabSlot);
document.querySelector("footer").append(attentionNote());
if (items.length > 1) main.before(controls.node);
if (items.length || dialogs.length) {
  watchAddress(follow);
  printInFull();
  draw();
  setTimeout(prepareSearch, 100);
  view.select?.(itemAt(state.at), "center");
}
