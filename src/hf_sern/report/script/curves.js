// Lines through points `{ x, y }`, whose x runs from 0 to 1.
import { svg } from "./dom.js";
import { grouped, least, shareOf, sum } from "./numbers.js";

/** At most two points for each of `columns`: its lowest and its highest, so that no outburst is hidden. */
export function thinned(points, columns) {
  if (points.length <= 2 * columns) return points;
  const extremes = [...grouped(points, (point) => Math.floor(point.x * columns)).values()].flatMap((column) => [
    least(column, (point) => point.y),
    least(column, (point) => -point.y),
  ]);
  return [...new Set(extremes)].sort((a, b) => a.x - b.x);
}

/** A Gaussian moving average of width `sigma`, as stretches of line that stop at the last point before a gap. */
export function smoothed(points, sigma) {
  const STEPS = 200;
  const bins = [...grouped(points, (point) => Math.round(point.x * STEPS))].map(([step, bin]) => ({
    x: step / STEPS,
    count: bin.length,
    total: sum(bin.map((point) => point.y)),
  }));
  const width = Math.max(sigma, 1 / STEPS);
  const stretches = [[]];
  for (let step = Math.round(points[0].x * STEPS); step <= Math.round(points.at(-1).x * STEPS); step++) {
    const x = step / STEPS;
    const near = bins.filter((bin) => Math.abs(bin.x - x) <= 3 * width);
    const weighted = (key) => sum(near.map((bin) => bin[key] * Math.exp(-(((bin.x - x) / width) ** 2) / 2)));
    const [before, after] = [near.findLast((bin) => bin.x <= x), near.find((bin) => bin.x >= x)];
    if (before && after && after.x - before.x <= 3 * width) {
      stretches.at(-1).push({ x, y: weighted("total") / weighted("count") });
    } else if (stretches.at(-1).length) stretches.push([]);
  }
  return stretches;
}

/** A drawing that stretches to fill its parent. */
export function lines(stretches, scale, className) {
  const place = ({ x, y }) => `${x.toFixed(4)},${(1 - shareOf(y, scale)).toFixed(4)}`;
  return svg(
    "svg",
    { viewBox: "0 0 1 1", preserveAspectRatio: "none", "aria-hidden": "true", class: className },
    stretches.map((points) => svg("polyline", { points: points.map(place).join(" ") })),
  );
}

/** A small line of items' levels, with a dot on one of them. */
export function sparkline(list, scale, marked) {
  const points = list.map((item, n) => ({ x: n / Math.max(1, list.length - 1), y: item.level, item }));
  const dot = points.find((point) => point.item === marked);
  const centre = dot && { cx: `${100 * dot.x}%`, cy: `${100 - 100 * shareOf(dot.y, scale)}%`, r: 3 };
  return svg(
    "svg",
    { class: "sparkline", "aria-hidden": "true" },
    points.length > 1 && [
      svg("line", { x1: 0, x2: "100%", y1: "50%", y2: "50%" }),
      lines([thinned(points, 30)], scale),
      dot && svg("circle", centre),
    ],
  );
}
