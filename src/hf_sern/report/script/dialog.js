// One dialog: why it needs attention, its timeline and its turns.
import { choiceLink, link, state } from "./address.js";
import { conversation } from "./conversation.js";
import { itemTable } from "./csv.js";
import { dialogs, isDated, items, lowLevel, mainHead, measure } from "./data.js";
import { whenOf } from "./dates.js";
import { el, joined } from "./dom.js";
import { facets } from "./facets.js";
import { isFiltered, labelHeads, matching } from "./filters.js";
import { counted, decimal, excerpt, whole } from "./format.js";
import { speakerName } from "./labels.js";
import { concernOf, rankedDialogs } from "./ranking.js";
import { currentTab } from "./tabs.js";
import { timeline } from "./timeline.js";
import { itemTrend } from "./trend.js";

const TURNS_UNDER_OVERVIEW = 250;

function neighbours(dialog) {
  const back = link({ open: null, context: null }, "‹ Back to the list");
  if (currentTab() !== "dialogs") return el("nav.neighbours", back);
  const order = rankedDialogs(matching(items)).sorted.map((entry) => entry.dialog);
  const position = order.indexOf(dialog);
  const step = (other, text) =>
    other ? link({ open: other.index + 1 }, { "data-key": text }, text) : el("span.note", text);
  const place = el("span.note", `${whole(position + 1)} of ${whole(order.length)}`);
  const steps = position >= 0 && [step(order[position - 1], "‹ Previous"), place, step(order[position + 1], "Next ›")];
  return el("nav.neighbours", back, el("span", steps));
}

function dialogHeading(dialog) {
  const dated = dialog.turns.find((item) => item.day !== null);
  const facts = joined([dated && whenOf(dated), counted(dialog.turns.length, "turn")]);
  return el("h2.dialog-name", { tabindex: -1 }, el("bdi", dialog.name), " ", el("span.note", facts));
}

function reasonNote(dialog, change) {
  const { reason, ending } = concernOf(dialog) ?? {};
  if (!reason || reason.level >= lowLevel || dialog.turns.length < 2) return null;
  return el(
    "div.reason",
    el(
      "p.note",
      speakerName(reason),
      ` sank to ${decimal(reason.level, measure)} at `,
      link(change(reason), `turn ${whole(reason.turn + 1)}`),
      ` and ended around ${decimal(ending, measure)}`,
    ),
    el("p.quote", { dir: "auto" }, excerpt(reason.text, 300)),
  );
}

function contextChoices(found, all) {
  return el(
    "nav.choices",
    { "aria-label": "Turns shown" },
    choiceLink({ context: null }, !state.context, counted(found, "matching turn")),
    choiceLink(
      // The selection changes without a redraw, so it is read when the link is followed.
      () => ({ context: 1, at: state.at }),
      Boolean(state.context),
      `All ${whole(all)}`,
    ),
  );
}

export function dialogView(dialog) {
  const found = new Set(matching(dialog.turns));
  const turns = state.context ? dialog.turns : [...found];
  const change = (item) => ({ at: item.index, context: state.context ?? (found.has(item) ? null : 1) });
  const shown = conversation(turns, found, change);
  const isOpened = "open" in state;
  const days = new Set(turns.map((item) => item.day)).size;
  const legendHeads = labelHeads.filter((head) => head === mainHead);
  return {
    node: [
      isOpened && [neighbours(dialog), dialogs.length > 1 && dialogHeading(dialog)],
      !isOpened && turns.length > 1 && el("div.legend", facets([...found], legendHeads)),
      reasonNote(dialog, change),
      isDated && days > 2 && itemTrend(turns, "turn"),
      timeline(dialog, turns, change),
      isFiltered() && contextChoices(found.size, dialog.turns.length),
      dialog.turns.length ? shown.node : el("p.empty.note", "This dialog has no turns."),
    ],
    select: shown.select,
    table: () => itemTable(turns),
  };
}

export function dialogOnPaper(dialog) {
  const change = () => ({});
  const { node } = conversation(dialog.turns, new Set(dialog.turns), change, TURNS_UNDER_OVERVIEW);
  return el("article.printed", dialogHeading(dialog), timeline(dialog, dialog.turns, change), node);
}
