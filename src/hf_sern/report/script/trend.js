// How many there were, and how they felt, by day, week or month.
import { choiceLink, go, state } from "./address.js";
import { lines } from "./curves.js";
import { hasValence, lowLevel, measure } from "./data.js";
import { dateTicks, isoDay, PERIODS } from "./dates.js";
import { card, el, joined } from "./dom.js";
import { capitalised, counted, decimal, whole } from "./format.js";
import { extent, grouped, mean } from "./numbers.js";
import { placed, plot, xAxis } from "./plot.js";

const MOST_DOTS = 120;

function periodsOf(units, period) {
  const byDay = grouped(units, (unit) => unit.day);
  const byPeriod = grouped([...byDay.keys()], (day) => PERIODS[period].around(day)[0]);
  return [...byPeriod]
    .sort(([a], [b]) => a - b)
    .map(([start, days]) => {
      const inside = days.flatMap((day) => byDay.get(day));
      const levels = inside.map((unit) => unit.level).filter((level) => level !== null);
      const low = inside.filter((unit) => (unit.lowest ?? lowLevel) < lowLevel).length;
      return { start, end: PERIODS[period].around(start)[1], count: inside.length, low, level: mean(levels) };
    });
}

/** A scale close around the means, which vary far less than single results. */
function zoomed(points) {
  const step = (measure.high - measure.low) / 20;
  const [low, high] = extent(points.map((point) => point.y));
  return { low: Math.floor(low / step) * step, high: (Math.floor(high / step) + 1) * step };
}

/** `units` are `{ day, level, lowest }`: dialogs, turns or narratives, as `name` says. */
export function trend(allUnits, name, levelTitle) {
  const units = allUnits.filter((unit) => unit.day !== null);
  const [firstDay, lastDay] = extent(units.map((unit) => unit.day));
  if (firstDay === lastDay) return null;
  const fitting = lastDay - firstDay <= 62 ? "day" : lastDay - firstDay <= 730 ? "week" : "month";
  const period = Object.hasOwn(PERIODS, state.by ?? "") ? state.by : fitting;
  const periods = periodsOf(units, period);
  const [first, last] = [periods[0].start, periods.at(-1).end];
  const across = (day) => (day - first + 0.5) / (last - first + 1);
  const pointsOf = (key) => periods.map((each) => ({ ...each, x: across((each.start + each.end) / 2), y: each[key] }));
  const common = {
    byColumn: true,
    pick: ({ start, end }) => go({ from: isoDay(start), to: isoDay(end), by: null, context: null }),
    describe: ({ start, count, low, level }) => [
      el("b", PERIODS[period].title(start)),
      el("p", joined([counted(count, name), hasValence && `${whole(low)} low`])),
      Number.isFinite(level) && el("p", `${levelTitle}: ${decimal(level, measure)}`),
    ],
  };

  function counts() {
    const points = pointsOf("count");
    const scale = { low: 0, high: extent(points.map((point) => point.y))[1] };
    const bar = (point) =>
      el("i.bar", placed(point, scale), {
        "--width": (point.end - point.start + 1) / (last - first + 1),
        "--part": point.low / point.count,
      });
    const key = hasValence && [el("i.key"), `${name === "dialog" ? "sank " : ""}below ${decimal(lowLevel, measure)}`];
    const title = `${capitalised(name)}s`;
    return [el("h3.note", title, key), plot({ ...common, title, scale, points, layers: points.map(bar) })];
  }

  function levels() {
    const points = pointsOf("level").filter((point) => Number.isFinite(point.y));
    if (!points.length) return null;
    const scale = zoomed(points);
    const dots = points.length <= MOST_DOTS && points.map((point) => el("i.dot", placed(point, scale)));
    const layers = [lines([points], scale, "strong"), dots];
    return [el("h3.note", levelTitle), plot({ ...common, title: levelTitle, scale, points, layers })];
  }

  const choices = Object.keys(PERIODS).map((by) => choiceLink({ by }, by === period, capitalised(by)));
  const axis = () => xAxis(dateTicks(first, last).map(([day, text]) => [across(day), text]));
  const halves = [counts(), levels()].map((half) => half && el("div", half, axis()));
  return card("Trend", el("nav.choices", { "aria-label": "Period" }, choices), el("div.trend", halves));
}

export function itemTrend(list, name) {
  const units = list.map(({ day, level }) => ({ day, level, lowest: level }));
  return trend(units, name, `Mean ${measure?.name}`);
}
