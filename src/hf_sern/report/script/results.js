// Turns or narratives out of their context, each a link back into it.
import { link } from "./address.js";
import { itemTable } from "./csv.js";
import { dialogs, isDated, isDialogs, measure, speakers } from "./data.js";
import { whenOf } from "./dates.js";
import { card, el, joined } from "./dom.js";
import { withFacets } from "./facets.js";
import { isFiltered } from "./filters.js";
import { counted, excerpt } from "./format.js";
import { levelBadge, speakerName, tags, verdict, warningOf } from "./labels.js";
import { paged } from "./paged.js";
import { quoted } from "./search.js";
import { AS_GIVEN, ITEM_ORDERS, ordered } from "./sorting.js";
import { itemTrend } from "./trend.js";

/** The change of address that shows an item among its neighbours. */
export function inContext(item) {
  if (!isDialogs) return { tab: "narratives", at: item.index };
  return { open: item.dialog.index + 1, context: isFiltered() ? 1 : null, at: item.index };
}

/** With `head`, the row shows that head's answer and truth. */
export function resultRow(item, head) {
  const place = item.id ?? (isDialogs ? `turn ${item.turn + 1}` : item.name);
  const facts = [dialogs.length > 1 && item.dialog.name, place, whenOf(item)];
  return el(
    "li",
    link(
      inContext(item),
      { class: "row result-row" },
      el(
        "span.about",
        el("span.quote", { dir: "auto" }, quoted(item.text || "(no text)", 300)),
        el(
          "span.byline",
          speakers[item.speaker] && speakerName(item),
          el("span.note", joined(facts.map((fact) => fact && el("bdi", excerpt(fact, 60))))),
          !head && tags(item),
        ),
        warningOf(item),
      ),
      verdict(item, head),
      measure && !head && levelBadge(item.level),
    ),
  );
}

export function turnsView(matches) {
  const { lowest, highest, newest, oldest } = ITEM_ORDERS;
  const { sorted, menu } = ordered(matches, [lowest, highest, newest, oldest, AS_GIVEN]);
  const list = card(counted(sorted.length, "turn"), menu, paged("ol.rows", sorted, (item) => resultRow(item)).node);
  return { node: withFacets(matches, isDated && itemTrend(matches, "turn"), list), table: () => itemTable(sorted) };
}
