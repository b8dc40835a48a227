// Narratives, each of which opens to its whole text, and the people who told them.
import { link } from "./address.js";
import { itemTable, peopleTable } from "./csv.js";
import { sparkline } from "./curves.js";
import { isDated, isExplained, isSequence, items, measure, speakers } from "./data.js";
import { clockOf, isoDay, namedDay } from "./dates.js";
import { diaryCharts, extremes } from "./diary.js";
import { card, el } from "./dom.js";
import { withFacets } from "./facets.js";
import { counted, excerpt, percent } from "./format.js";
import { levelBadge, scoreMeters, speakerName, tags, verdict, warningOf } from "./labels.js";
import { grouped, least, mean, sortedBy } from "./numbers.js";
import { paged, paging } from "./paged.js";
import { highlighted, quoted } from "./search.js";
import { AS_GIVEN, ITEM_ORDERS, ordered, timeKey } from "./sorting.js";
import { itemTrend } from "./trend.js";

const OPEN_UP_TO = 5;

function shadedSentence({ weight, shade, pieces }) {
  const piece = (part) => {
    if (typeof part === "string") return highlighted(part);
    const [text, wordWeight, wordShade] = part;
    return el(
      "mark.word",
      { "--shade": wordShade, title: `${percent(wordWeight)} of the sentence` },
      highlighted(text),
    );
  };
  const share = el("span.weight", { "--shade": shade }, percent(weight));
  return el("div.sentence", share, el("p", { dir: "auto" }, pieces.map(piece)));
}

const wholeText = (item) =>
  el(
    "div.opened",
    item.sentences?.map(shadedSentence) ?? el("p.text", { dir: "auto" }, highlighted(item.text)),
    el("div.scores", scoreMeters(item)),
  );

function narrativeRow(item, isOpen) {
  const when = item.day === null ? item.time : `${namedDay(item.day)} ${clockOf(item)}`.trim();
  const name = item.day !== null && item.name === isoDay(item.day) ? null : item.name;
  const [title, subtitle] = (item.day === null ? [name, when] : [when, name]).filter(Boolean);
  const toggle = ({ target }) => target.children.length === 1 && target.append(wholeText(item));
  const summary = el(
    "summary.row.result-row",
    el(
      "span.about",
      el(
        "span.heading",
        speakers.length > 1 && speakerName(item),
        el("bdi.name", title),
        subtitle && el("bdi.note", subtitle),
      ),
      el("span.quote", { dir: "auto" }, quoted(item.text, 200)),
      tags(item),
      warningOf(item),
    ),
    verdict(item),
    measure && levelBadge(item.level),
  );
  return el("details.narrative", { open: isOpen, toggle }, summary, isOpen && wholeText(item));
}

export function narrativesView(matches) {
  const { lowest, highest, newest, oldest } = ITEM_ORDERS;
  const { sorted, menu } = ordered(matches, [AS_GIVEN, newest, oldest, lowest, highest]);
  const isOpen = paging.isPrinting || sorted.length <= OPEN_UP_TO;
  const { node, list, reveal } = paged("div.rows", sorted, (item) => narrativeRow(item, isOpen));
  const isOnePerson = matches.every((item) => item.speaker === matches[0].speaker);
  const charts = isOnePerson
    ? (isDated || isSequence) && diaryCharts(matches)
    : isDated && itemTrend(matches, "narrative");
  const shading = isExplained && el("p.titles.note", "Sentences and words are shaded by the attention that they got.");
  const body = card(items.length > 1 ? counted(sorted.length, "narrative") : "Narrative", menu, shading, node);

  function select(item) {
    list.querySelector(".selected")?.classList.remove("selected");
    if (!sorted.includes(item)) return;
    const row = reveal(sorted.indexOf(item));
    row.open = true;
    row.classList.add("selected");
    row.firstElementChild.focus({ preventScroll: true });
    row.firstElementChild.scrollIntoView({ block: "center" });
  }
  return {
    node: items.length > 1 ? withFacets(matches, charts, body, matches.length > OPEN_UP_TO && extremes(matches)) : body,
    select,
    table: () => itemTable(sorted),
  };
}

function personOf(entries) {
  const measured = sortedBy(entries, timeKey).filter((item) => item.level !== null);
  const lowest = least(measured, (item) => item.level);
  const level = measured.length ? mean(measured.map((item) => item.level)) : null;
  return { name: speakers[entries[0].speaker], entries, measured, lowest, level };
}

function personRow({ name, entries, measured, lowest, level }) {
  const count = el("span.note", counted(entries.length, "narrative"));
  return link(
    { tab: "narratives", speaker: entries[0].speaker, sort: null },
    { class: "row dialog-row" },
    el(
      "span.about",
      el("span.heading", el("bdi.name", excerpt(name || "(no name)", 120)), count),
      el("span.quote", { dir: "auto" }, quoted((lowest ?? entries[0]).text, 200)),
    ),
    measure && [sparkline(measured, measure, lowest), levelBadge(lowest?.level), levelBadge(level)],
  );
}

export function peopleView(matches) {
  const people = [...grouped(matches, (item) => item.speaker).values()].map(personOf);
  const { sorted, menu } = ordered(people, [
    AS_GIVEN,
    measure && ["mean", "Lowest mean", (person) => person.level],
    measure && ["lowest", "Lowest narrative", (person) => person.lowest?.level],
  ]);
  const columnTitles = [el("span.about", "Each quotes their lowest"), ["", "lowest", "mean"].map((t) => el("span", t))];
  const titles = measure && el("div.row.dialog-row.titles.note", columnTitles);
  const body = card(
    counted(sorted.length, "person", "people"),
    menu,
    titles,
    paged("div.rows", sorted, personRow).node,
  );
  return { node: withFacets(matches, null, body), table: () => peopleTable(sorted) };
}
