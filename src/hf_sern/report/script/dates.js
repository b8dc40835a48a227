// Days are whole numbers since 1970, read from the time as written: no time zone moves an entry to another day.
const DAY_MS = 86_400_000;

export const dateOf = (day) => new Date(day * DAY_MS);
export const isoDay = (day) => dateOf(day).toISOString().slice(0, 10);
export const weekday = (day) => (((day + 3) % 7) + 7) % 7; // Monday is 0
export const monthStart = (year, month) => new Date(0).setUTCFullYear(year, month, 1) / DAY_MS;

export function dayOf(time) {
  const milliseconds = /^\d{4}-\d\d-\d\d/.test(time ?? "") ? Date.parse(time.slice(0, 10)) : Number.NaN;
  return Number.isNaN(milliseconds) ? null : milliseconds / DAY_MS;
}

function writer(options) {
  const format = new Intl.DateTimeFormat("en-GB", { ...options, timeZone: "UTC" });
  return (day) => format.format(dateOf(day));
}

export const longDay = writer({ day: "numeric", month: "short", year: "numeric" });
export const shortDay = writer({ day: "numeric", month: "short" });
export const namedDay = writer({ weekday: "short", day: "numeric", month: "short", year: "numeric" });
export const monthName = writer({ month: "short" });
export const monthAndYear = writer({ month: "short", year: "numeric" });

/** The hour and minute of a dated item; any other time as it was given. */
export const clockOf = (item) => (item.day === null ? (item.time ?? "") : item.time.slice(11, 16));
export const whenOf = (item) => (item.day === null ? clockOf(item) : `${longDay(item.day)} ${clockOf(item)}`.trim());

function wholeMonth(day) {
  const [year, month] = [dateOf(day).getUTCFullYear(), dateOf(day).getUTCMonth()];
  return [monthStart(year, month), monthStart(year, month + 1) - 1];
}

/** For each kind of period, the first and last day of the one that holds a day, and its name. */
export const PERIODS = {
  day: { around: (day) => [day, day], title: namedDay },
  week: { around: (day) => [day - weekday(day), day - weekday(day) + 6], title: (day) => `Week of ${longDay(day)}` },
  month: { around: wholeMonth, title: monthAndYear },
};

/** Up to five round dates between two days, for an axis. */
export function dateTicks(first, last) {
  const span = last - first;
  if (span < 100) {
    const step = span < 20 ? Math.ceil((span + 1) / 5) : 7 * Math.ceil((span + 1) / 35);
    return Array.from({ length: Math.floor(span / step) + 1 }, (_, n) => first + n * step).map((day) => [
      day,
      shortDay(day),
    ]);
  }
  const months = span < 1100 ? Math.ceil(span / 150) : 12 * Math.ceil(span / 1826);
  const [year, month] = [dateOf(first).getUTCFullYear(), months < 12 ? dateOf(first).getUTCMonth() : 0];
  return Array.from({ length: 7 }, (_, n) => monthStart(year, month + n * months))
    .filter((day) => day >= first && day <= last)
    .map((day) => [day, monthAndYear(day)]);
}
