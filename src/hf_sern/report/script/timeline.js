// A lane for each speaker of a dialog: their valence, turn by turn.
import { go, link } from "./address.js";
import { lines, smoothed, thinned } from "./curves.js";
import { isAnswered, measure, speakers, swatches } from "./data.js";
import { whenOf } from "./dates.js";
import { card, el, joined } from "./dom.js";
import { capitalised, counted, decimal, excerpt, whole } from "./format.js";
import { chip, colourOf, speakerName, tint } from "./labels.js";
import { grouped } from "./numbers.js";
import { paged } from "./paged.js";
import { placed, plot, xAxis } from "./plot.js";

const LANES = 8;
const MARK_PIXELS = 24;
const JOINED_UP_TO = 80; // a line through more points than this is noise, so a moving average takes its place
const FLAT = { low: -1, high: 1 };

export const describeItem = (item) => [
  el("b", joined([item.dialog ? `Turn ${whole(item.turn + 1)}` : excerpt(item.name ?? "", 40), whenOf(item)])),
  el("p", item.label !== null && chip(item.label), item.level !== null && ` ${decimal(item.level, measure)}`),
  el("p", { dir: "auto" }, excerpt(item.text, 140)),
];

function lane(turns, span, ringed, change) {
  const scale = measure ?? FLAT;
  const points = turns.map((item) => ({ x: span.across(item.turn), y: item.level ?? 0, item }));
  const isRoomy = span.turns * MARK_PIXELS <= Math.min(innerWidth, 1100);
  const mark = (point) => {
    const { label, level } = point.item;
    const isRinged = ringed.has(point.item);
    const classes = `${isRinged ? ".ringed" : ""}${label === null ? ".tinted" : `.${colourOf(label)}`}`;
    const code = (isRoomy || isRinged) && swatches.get(label)?.[1];
    return el(code ? `b.code${classes}` : `i.dot${classes}`, placed(point, scale), label === null && tint(level), code);
  };
  const drawn = new Set([...thinned(points, 150), ...points.filter((point) => ringed.has(point.item))]);
  const line = points.length > JOINED_UP_TO ? lines(smoothed(points, 0.015), scale, "strong") : lines([points], scale);
  return el(
    "div.lane",
    { class: !measure && "flat" },
    speakerName(turns[0]),
    plot({
      title: speakers[turns[0].speaker],
      scale,
      points,
      layers: [[...drawn].map(mark), line],
      describe: (point) => describeItem(point.item),
      pick: (point) => go(change(point.item)),
    }),
  );
}

function turningPoint(item, change) {
  const labels = el("span.note", el("bdi", item.turnedFrom), " → ", el("bdi", item.label));
  return el("li", link(change(item), `Turn ${whole(item.turn + 1)}`), " ", speakerName(item), " ", labels);
}

/** `change(item)` gives the address of one of the turns. */
export function timeline(dialog, turns, change) {
  const read = turns.filter((item) => isAnswered(item) && !item.warning && (!measure || item.level !== null));
  if (read.length < 2) return null;
  const [first, last] = [read[0].turn, read.at(-1).turn];
  const span = { turns: last - first + 1, across: (turn) => (turn - first) / (last - first) };
  const ringed = new Set(dialog.ringed.filter((item) => read.includes(item)));
  const bySpeaker = [...grouped(read, (item) => item.speaker).values()];
  if (bySpeaker.length > LANES) {
    // The speaker who fared worst stays in sight, however little they said.
    const weight = (own) => (own[0].speaker === dialog.concerns[0]?.reason.speaker ? read.length : own.length);
    bySpeaker.sort((a, b) => weight(b) - weight(a));
  }
  const draw = (own) => lane(own, span, ringed, change);
  const others = bySpeaker.slice(LANES);
  const drawOthers = ({ target }) =>
    target.children.length === 1 && target.append(paged("div", others, draw, { step: LANES }).node);
  const ticks = [...new Set([0, 0.25, 0.5, 0.75, 1].map((share) => Math.round(first + share * (last - first))))];
  const isThinned = bySpeaker.some((own) => own.length > JOINED_UP_TO);
  return card(
    measure ? `${capitalised(measure.name)}, turn by turn` : "Timeline",
    el(
      "span.note",
      joined([isThinned && "Thick lines are moving averages", ringed.size && "Rings are turning points"]),
    ),
    el(
      "div.lanes",
      bySpeaker.slice(0, LANES).map(draw),
      el("div.lane", el("span.note", "turn"), xAxis(ticks.map((turn) => [span.across(turn), whole(turn + 1)]))),
      others.length > 0 && el("details", { toggle: drawOthers }, el("summary", counted(others.length, "more speaker"))),
    ),
    ringed.size > 0 &&
      el(
        "ol.turning-points",
        { "aria-label": "Turning points" },
        [...ringed].map((item) => turningPoint(item, change)),
      ),
  );
}
