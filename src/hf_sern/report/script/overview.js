// Many dialogs: those that need attention first, each with the turn that is the reason.
import { link } from "./address.js";
import { dialogTable } from "./csv.js";
import { sparkline } from "./curves.js";
import { dialogs, hasValence, isDated, lowLevel, measure } from "./data.js";
import { whenOf } from "./dates.js";
import { dialogOnPaper } from "./dialog.js";
import { card, el, joined } from "./dom.js";
import { tiles, withFacets } from "./facets.js";
import { isFiltered } from "./filters.js";
import { counted, decimal, excerpt, percent, tick, whole } from "./format.js";
import { levelBadge, speakerName, tags, verdict } from "./labels.js";
import { mean } from "./numbers.js";
import { paged, paging } from "./paged.js";
import { rankedDialogs } from "./ranking.js";
import { highlighted, quoted } from "./search.js";
import { itemTrend, trend } from "./trend.js";

const PRINTED_IN_FULL = 20;
const LONGEST_TICKET_DAYS = 7;

// Support chats are counted by the day. Chats that go on for months are better counted in turns.
const areTickets =
  isDated && mean(dialogs.map(({ turns }) => Number(turns.at(-1)?.day - turns[0]?.day > LONGEST_TICKET_DAYS))) < 0.5;

function dialogRow({ dialog, matches, concern, quote, dated }, position) {
  const warnings = dialog.turns.filter((item) => item.warning).length;
  const turns = counted(dialog.turns.length, "turn");
  const facts = [
    dated && whenOf(dated),
    isFiltered() ? `${whole(matches.length)} of ${turns}` : turns,
    warnings && counted(warnings, "warning"),
  ];
  // The reason is quoted at the top of a dialog, but any other match may be far down.
  const at = isFiltered() && quote !== concern?.reason ? quote.index : null;
  const own = concern && dialog.turns.filter((item) => item.speaker === concern.reason.speaker && item.level !== null);
  return el(
    "li",
    link(
      { open: dialog.index + 1, context: isFiltered() ? 1 : null, at },
      { class: "row dialog-row" },
      el("span.rank.note", whole(position + 1)),
      el(
        "span.about",
        el("span.heading", el("bdi.name", highlighted(excerpt(dialog.name, 120))), el("span.note", joined(facts))),
        quote && el("span.quote", { dir: "auto" }, quoted(quote.text, 220)),
        quote && el("span.byline", speakerName(quote), verdict(quote), tags(quote)),
      ),
      hasValence && [
        sparkline(own ?? [], measure, concern?.reason),
        levelBadge(concern?.reason.level),
        levelBadge(concern?.ending),
      ],
    ),
  );
}

function headline(entries, matches) {
  const concerns = entries.map((entry) => entry.concern).filter(Boolean);
  const low = (key, caption) => {
    const count = concerns.filter((concern) => key(concern) < lowLevel).length;
    const share = el("small", ` (${percent(count / entries.length)})`);
    return hasValence && [[whole(count), share], `${caption} below ${decimal(lowLevel, measure)}`];
  };
  return tiles([
    [whole(entries.length), entries.length === 1 ? "dialog" : "dialogs"],
    [whole(matches.length), (isFiltered() ? "matching turn" : "turn") + (matches.length === 1 ? "" : "s")],
    low((concern) => concern.reason.level, "sank"),
    low((concern) => concern.ending, "ended"),
  ]);
}

function dialogTrend(entries, matches) {
  if (!areTickets) return itemTrend(matches, "turn");
  const units = entries.map(({ dated, concern }) => ({
    day: dated?.day ?? null,
    level: concern?.ending ?? null,
    lowest: concern?.reason.level,
  }));
  return trend(units, "dialog", "Mean valence at the end");
}

export function overviewView(matches) {
  const { sorted, menu } = rankedDialogs(matches);
  const scale = hasValence && `${tick(measure.low)} (unhappy) to ${tick(measure.high)} (happy)`;
  const explanation = hasValence
    ? `The speaker who fared worst, in valence from ${scale}`
    : "Not ranked: no label is known to be negative";
  const columnTitles = hasValence && [el("span"), el("span", "lowest"), el("span", "ending")];
  const list = card(
    "Dialogs",
    menu,
    el("div.row.dialog-row.titles.note", el("span.about", explanation), columnTitles),
    paged("ol.rows", sorted, dialogRow, { printed: Math.max(50, paging.rows) }).node,
  );
  const inFull = paging.isPrinting && sorted.slice(0, PRINTED_IN_FULL).map(({ dialog }) => dialogOnPaper(dialog));
  return {
    node: [withFacets(matches, [headline(sorted, matches), isDated && dialogTrend(sorted, matches)], list), inFull],
    table: () => dialogTable(sorted),
  };
}
