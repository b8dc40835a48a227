// How often each label occurs among some items. Each label is a link that filters by it.
import { choiceLink, link, state } from "./address.js";
import { labelsOf, mainHead } from "./data.js";
import { el } from "./dom.js";
import { filterKey, labelHeads } from "./filters.js";
import { counted, whole } from "./format.js";
import { chip, headTitle } from "./labels.js";
import { tally } from "./numbers.js";

const COMMONEST = 8;

function facet(head, list) {
  const key = filterKey(head);
  const counts = tally(list.flatMap((item) => (item.warning ? [] : labelsOf(head, item)))).slice(0, COMMONEST);
  const row = ([label, count]) =>
    choiceLink(
      { [key]: state[key] === label ? null : label, context: null },
      state[key] === label,
      { class: "meter", "--share": count / counts[0][1] },
      head === mainHead ? chip(label) : el("bdi", label),
      el("span.note", whole(count)),
    );
  return counts.length > 0 && el("div.facet", el("h2", headTitle(head)), el("div", counts.map(row)));
}

export function facets(list, shownHeads = labelHeads) {
  const warned = list.filter((item) => item.warning).length;
  return [
    shownHeads.map((head) => facet(head, list)),
    warned > 0 &&
      el(
        "p.warning",
        link({ warned: 1, context: null }, `${counted(warned, "result has", "results have")} a warning`),
        ". Counts, charts and the ranking leave such results out.",
      ),
  ];
}

/** A list with its charts above it and the facets, under any `aside`, at its side. */
export const withFacets = (list, charts, body, aside) =>
  el("div.columns", el("div.charts", charts), el("aside.facets", aside, facets(list)), el("div.body", body));

/** Large figures: `[figure, caption]`, or falsy where one does not apply. */
export const tiles = (figures) =>
  el(
    "div.tiles",
    figures.filter(Boolean).map(([figure, caption]) => el("div.tile", el("b", figure), el("span.note", caption))),
  );
