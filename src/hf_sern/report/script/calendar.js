// A year at a glance: a square for each day, coloured by its entries' mean.
import { go } from "./address.js";
import { measure } from "./data.js";
import { dateOf, monthName, monthStart, namedDay, weekday } from "./dates.js";
import { card, el } from "./dom.js";
import { counted, decimal } from "./format.js";
import { tint } from "./labels.js";
import { grouped, mean } from "./numbers.js";

const LATEST_MONTHS = 120;
const DAY_STEPS = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 };

function daySquare(day, entries) {
  const column = { "--column": weekday(day) + 1 };
  if (!entries) return el("i", column);
  const level = mean(entries.map((item) => item.level));
  const title = `${namedDay(day)}: ${decimal(level, measure)}, ${counted(entries.length, "entry", "entries")}`;
  const click = () => go({ at: entries[0].index });
  return el("button.tinted", column, tint(level), { type: "button", tabindex: -1, title, "aria-label": title, click });
}

function monthGrid(year, month, byDay) {
  const [start, next] = [monthStart(year, month), monthStart(year, month + 1)];
  const squares = Array.from({ length: next - start }, (_, n) => daySquare(start + n, byDay.get(start + n)));
  return el("div.month", el("h3.note", `${monthName(start)} ${year}`), el("div", squares));
}

function moveBetweenDays(event) {
  const days = [...event.currentTarget.querySelectorAll("button")];
  const next = !event.altKey && days[days.indexOf(event.target) + DAY_STEPS[event.key]];
  if (!next) return;
  event.preventDefault();
  [event.target.tabIndex, next.tabIndex] = [-1, 0];
  next.focus();
}

/** `entries` all have a day and a level. */
export function calendar(entries) {
  const byDay = grouped(entries, (item) => item.day);
  const monthNumber = (day) => dateOf(day).getUTCFullYear() * 12 + dateOf(day).getUTCMonth();
  const used = new Set([...byDay.keys()].map(monthNumber));
  // A month without entries shows only as a short gap, so that one mistyped year adds one month.
  const gaps = [...used].filter((month) => used.has(month + 2)).map((month) => month + 1);
  const all = [...new Set([...used, ...gaps])].sort((a, b) => a - b);
  const months = all.slice(-LATEST_MONTHS);
  const grid = el(
    "div.calendar",
    { keydown: moveBetweenDays },
    months.map((month) => monthGrid(Math.floor(month / 12), month % 12, byDay)),
  );
  grid.querySelector("button").tabIndex = 0;
  const key = el("span.note", decimal(measure.low, measure), el("i.ramp"), decimal(measure.high, measure));
  return card(all.length > LATEST_MONTHS ? `Calendar of the last ${LATEST_MONTHS} months` : "Calendar", key, grid);
}
