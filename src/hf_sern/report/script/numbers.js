// Small statistics over lists of any length.

export const sum = (values) => values.reduce((total, value) => total + value, 0);
export const mean = (values) => sum(values) / values.length;
export const shareOf = (value, { low, high }) => (value - low) / (high - low);

export function least(list, key) {
  let best;
  for (const entry of list) if (best === undefined || key(entry) < key(best)) best = entry;
  return best;
}

export function extent(values) {
  return [least(values, (value) => value), least(values, (value) => -value)];
}

export function grouped(list, key) {
  const groups = new Map();
  for (const entry of list) {
    const name = key(entry);
    if (groups.has(name)) groups.get(name).push(entry);
    else groups.set(name, [entry]);
  }
  return groups;
}

/** Pairs of value and count, commonest first. */
export function tally(values) {
  const counts = new Map();
  for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);
  return [...counts].sort((a, b) => b[1] - a[1]);
}

/** Sorted by a number or a text, stably and with missing keys last. A `sign` of -1 descends. */
export function sortedBy(list, key, sign = 1) {
  const keyed = list.map((entry) => [key(entry) ?? null, entry]);
  const known = keyed.filter(([value]) => value !== null).sort(([a], [b]) => (a < b ? -sign : a > b ? sign : 0));
  return [...known, ...keyed.filter(([value]) => value === null)].map(([, entry]) => entry);
}

export function correlation(xs, ys) {
  const [meanX, meanY] = [mean(xs), mean(ys)];
  const product = (as, a, bs, b) => sum(as.map((value, index) => (value - a) * (bs[index] - b)));
  return product(xs, meanX, ys, meanY) / Math.sqrt(product(xs, meanX, xs, meanX) * product(ys, meanY, ys, meanY));
}
