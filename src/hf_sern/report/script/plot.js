// A chart of points `{ x, y }`, x from 0 to 1, that answers the pointer and the arrow keys.
import { el } from "./dom.js";
import { tick } from "./format.js";
import { least, shareOf } from "./numbers.js";

export const placed = (point, scale) => ({ "--x": point.x.toFixed(4), "--y": shareOf(point.y, scale).toFixed(4) });

export const xAxis = (ticks) =>
  el(
    "div.x-axis.note",
    { "aria-hidden": "true" },
    ticks.map(([x, text]) => el("span", { "--x": x }, text)),
  );

function yAxis(scale) {
  return el("div.y-axis.note", { "aria-hidden": "true" }, el("span", tick(scale.high)), el("span", tick(scale.low)));
}

/**
 * `layers` are drawn; any of `points` can be pointed at, drawn or not. `describe(point)` fills the tip and
 * `pick(point)` answers a click or Enter. With `byColumn`, only the pointer's x matters.
 */
export function plot({ title, scale, points, layers, describe, pick, byColumn = false }) {
  const tip = el("div.tip", { "aria-live": "polite" });
  const cursor = el("div.cursor", { hidden: true }, tip);
  let current;

  function show(point) {
    cursor.hidden = !point;
    if (!point || point === current) return;
    current = point;
    for (const [name, value] of Object.entries(placed(point, scale))) cursor.style.setProperty(name, value);
    tip.replaceChildren(el("div", describe(point)));
  }

  function nearest({ clientX, clientY }) {
    const { left, bottom, width, height } = track.getBoundingClientRect();
    const across = (point) => left + point.x * width - clientX;
    const down = (point) => (byColumn ? 0 : bottom - shareOf(point.y, scale) * height - clientY);
    return least(points, (point) => across(point) ** 2 + down(point) ** 2);
  }

  function keydown(event) {
    const at = points.indexOf(current);
    const next = { ArrowLeft: Math.max(0, at - 1), ArrowRight: at + 1, Home: 0, End: points.length - 1 }[event.key];
    if (event.altKey || event.metaKey || (next === undefined && event.key !== "Enter")) return;
    event.preventDefault();
    if (event.key !== "Enter") show(points[next] ?? current);
    else if (current) pick(current);
  }

  const middle = scale.low < 0 && scale.high > 0 && el("div.zero", placed({ x: 0, y: 0 }, scale));
  const track = el("div.track", middle, layers, cursor);
  return el(
    "div.plot",
    { tabindex: 0, role: "group", "aria-label": `${title}. Move with the left and right arrows, and open with Enter.` },
    {
      keydown,
      pointermove: (event) => show(nearest(event)),
      pointerleave: () => show(null),
      focus: ({ target }) => target.matches(":focus-visible") && show(current ?? points[0]),
      blur: () => show(null),
      click: (event) => points.length && pick(nearest(event)),
    },
    yAxis(scale),
    track,
  );
}
