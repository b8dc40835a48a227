// One person's entries over time: valence and arousal with their trend, and the lowest and highest entries.
import { go, link } from "./address.js";
import { calendar } from "./calendar.js";
import { lines, smoothed, thinned } from "./curves.js";
import { heads, measure, speakers } from "./data.js";
import { dateTicks, longDay } from "./dates.js";
import { card, el, joined } from "./dom.js";
import { capitalised, counted, excerpt, whole } from "./format.js";
import { levelBadge, speakerName, tint } from "./labels.js";
import { sortedBy } from "./numbers.js";
import { placed, plot, xAxis } from "./plot.js";
import { timeKey } from "./sorting.js";
import { describeItem } from "./timeline.js";

const EXTREMES = 3;
const SMOOTHED_FROM = 12;

/** Where each entry lies from 0 to 1: by its date, or in their order if they do not span two days. */
function timeAxis(entries) {
  const dated = sortedBy(entries, timeKey).filter((item) => item.day !== null);
  const [first, last] = [dated[0]?.day, dated.at(-1)?.day];
  if (first === last) {
    const places = entries.map((item, n) => [n / (entries.length - 1), item]);
    return { places, ticks: [0, 1].map((x) => [x, whole(x ? entries.length : 1)]) };
  }
  const across = (day) => (day - first) / (last - first);
  const ticks = dateTicks(first, last).map(([day, text]) => [across(day), text]);
  return { dated, places: dated.map((item) => [across(item.day), item]), ticks };
}

function series(scale, places, valueAt) {
  const points = places.map(([x, item]) => ({ x, y: valueAt(item), item })).filter((point) => point.y !== null);
  if (!points.length) return null;
  const dot = (point) => el("i.dot", placed(point, scale), scale === measure && [tint(point.y), { class: "tinted" }]);
  const dots = thinned(points, 400).map(dot);
  const average = () => lines(smoothed(points, Math.max(0.02, 1.5 / points.length)), scale, "strong");
  const title = capitalised(scale.name);
  return el(
    `div.series${scale === measure ? ".main" : ""}`,
    el("h3.note", title),
    plot({
      title,
      scale,
      points,
      layers: points.length < SMOOTHED_FROM ? [lines([points], scale), dots] : [dots, average()],
      describe: (point) => describeItem(point.item),
      pick: (point) => go({ at: point.item.index }),
    }),
  );
}

export function diaryCharts(list) {
  const entries = list.filter((item) => item.label !== null || item.level !== null).filter((item) => !item.warning);
  const numberHeads = heads.filter((head) => head.kind === "number" && head.name !== measure?.name);
  if (entries.length < 2 || !(measure || numberHeads.length)) return null;
  const { dated, places, ticks } = timeAxis(entries);
  const undated = entries.length - places.length;
  const notes = [
    places.length >= SMOOTHED_FROM && "The line is a moving average.",
    undated && `Left out: ${counted(undated, "entry", "entries")} without a date.`,
  ];
  const charts = [
    measure && series(measure, places, (item) => item.level),
    numberHeads.map((head) => series(head, places, (item) => head.answers[item.index])),
  ];
  const measured = dated?.filter((item) => item.level !== null);
  return [
    card("Over time", el("span.note", notes.filter(Boolean).join(" ")), el("div.diary", charts, xAxis(ticks))),
    measured?.length > 0 && calendar(measured),
  ];
}

export function extremes(list) {
  const measured = list.filter((item) => item.level !== null);
  const count = Math.min(EXTREMES, Math.floor(measured.length / 3));
  if (!count) return null;
  const sorted = sortedBy(measured, (item) => item.level);
  const caption = (item) => (item.day === null ? excerpt(item.name ?? "", 60) : longDay(item.day));
  const row = (item) =>
    link(
      { at: item.index },
      { class: "row" },
      el("span.note", joined([speakers.length > 1 && speakerName(item), el("bdi", caption(item))])),
      levelBadge(item.level),
      el("span.quote", { dir: "auto" }, excerpt(item.text, 120)),
    );
  return el(
    "div.extremes",
    card("Lowest", null, sorted.slice(0, count).map(row)),
    card("Highest", null, sorted.slice(-count).reverse().map(row)),
  );
}
