// The menu that orders a list.
import { go, state } from "./address.js";
import { isDated, measure } from "./data.js";
import { el } from "./dom.js";
import { sortedBy } from "./numbers.js";

/** `orders` are `[id, title, key, sign]`, the default first, or falsy where one does not apply. */
export function ordered(entries, orders) {
  const offered = orders.filter(Boolean);
  const [chosen, , key, sign] = offered.find(([id]) => id === state.sort) ?? offered[0];
  const attributes = { "aria-label": "Order", "data-key": "sort", change: ({ target }) => go({ sort: target.value }) };
  const options = offered.map(([id, title]) => new Option(title, id, false, id === chosen));
  const menu = offered.length > 1 && entries.length > 1 && el("select.order", attributes, options);
  return { menu, sorted: key ? sortedBy(entries, key, sign) : entries };
}

/** A space may stand for the "T" of an ISO time, and would sort before it. */
export const timeKey = (item) => (item?.day === null ? null : item?.time.replace(" ", "T"));

export const AS_GIVEN = ["given", "As given"];
export const ITEM_ORDERS = {
  lowest: measure && ["lowest", `Lowest ${measure.name}`, (item) => item.level],
  highest: measure && ["highest", `Highest ${measure.name}`, (item) => item.level, -1],
  newest: isDated && ["newest", "Newest", timeKey, -1],
  oldest: isDated && ["oldest", "Oldest", timeKey],
};
