// A long list, of which only a stretch is in the document.
import { el } from "./dom.js";
import { whole } from "./format.js";

const PRINTED_ROWS = 5000;

/** Set by main.js before it draws: whether for paper, and how many rows a list had when the reader left it. */
export const paging = { isPrinting: false, rows: 0 };

/** `reveal(position)` draws that row if need be, and returns it; `rowAt` returns it only if it is there. */
export function paged(selector, entries, draw, { step = 50, printed = PRINTED_ROWS } = {}) {
  let [from, to] = [0, 0];
  const list = el(selector);
  const rows = (start, end) => entries.slice(start, end).map((entry, offset) => draw(entry, start + offset));
  const earlier = el("button.more", { type: "button", click: () => extend(from - step, to) });
  const later = el("button.more", { type: "button", click: () => extend(from, to + 2 * step) });
  const rowAt = (position) => list.children[position - from];

  function extend(wantedStart, wantedEnd) {
    const [start, end] = [Math.max(0, Math.min(from, wantedStart)), Math.min(entries.length, Math.max(to, wantedEnd))];
    list.prepend(...rows(start, from));
    list.append(...rows(to, end));
    [from, to] = [start, end];
    const left = whole(entries.length - to);
    Object.assign(earlier, { hidden: from === 0, textContent: `Show earlier (${whole(from)} more)` });
    later.hidden = to === entries.length;
    later.textContent = paging.isPrinting ? `${left} more are not printed` : `Show more (${left} left)`;
  }

  function reveal(position) {
    if (position < from - step || position > to + step) {
      list.replaceChildren();
      [from, to] = [position, position];
    }
    if (position <= from || position >= to - 1) extend(position - Math.ceil(step / 2), position + step);
    return rowAt(position);
  }

  extend(0, paging.isPrinting ? printed : Math.max(step, paging.rows));
  const empty = entries.length === 0 && el("p.empty.note", "Nothing to show.");
  return { node: el("div.paged", earlier, list, later, empty), list, reveal, rowAt };
}
