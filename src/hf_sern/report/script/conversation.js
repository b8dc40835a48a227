// The turns of a dialog. Pointing at one previews it; a click or the arrow keys select it, and then it stays.
import { go } from "./address.js";
import { isAnswered, itemAt, measure, speakers } from "./data.js";
import { clockOf, namedDay } from "./dates.js";
import { el } from "./dom.js";
import { percent, whole } from "./format.js";
import { inspection } from "./inspector.js";
import { levelBadge, speakerName, tags, verdict, warningOf } from "./labels.js";
import { extent } from "./numbers.js";
import { paged } from "./paged.js";
import { highlighted } from "./search.js";

function turnRow(item, previous, isFaded) {
  return el(
    "li.turn",
    { tabindex: -1, "data-index": item.index, class: isFaded && "faded" },
    { class: !isAnswered(item) && "unlabelled" },
    item.day !== null && item.day !== previous?.day && el("span.day.note", namedDay(item.day)),
    el("span.number.note", whole(item.turn + 1)),
    el("span.who", speakerName(item), el("span.note", clockOf(item))),
    el("div.said", el("p.text", { dir: "auto" }, highlighted(item.text)), tags(item), warningOf(item)),
    el(
      "div.answer",
      verdict(item),
      item.turnedFrom !== null && el("span.turned.note", "↳ from ", el("bdi", item.turnedFrom)),
    ),
    measure && levelBadge(item.level),
  );
}

function neighbour(turns, position, key) {
  const sameSpeaker = (item) => item.speaker === turns[position].speaker;
  const moves = {
    ArrowUp: () => turns[position - 1],
    ArrowDown: () => turns[position + 1],
    ArrowLeft: () => turns.slice(0, position).findLast(sameSpeaker),
    ArrowRight: () => turns.slice(position + 1).find(sameSpeaker),
    Home: () => turns[0],
    End: () => turns.at(-1),
  };
  return moves[key] && (moves[key]() ?? turns[position]);
}

/** Turns outside the set `matches` are faded. `change(item)` gives the address of any turn of the dialog. */
export function conversation(turns, matches, change, printed) {
  const draw = (item, position) => turnRow(item, turns[position - 1], !matches.has(item));
  const { node, list, reveal, rowAt } = paged("ol.turns", turns, draw, { step: 100, printed });
  const inspector = el("aside.card.inspector", { "aria-label": "The selected turn" }, inspection());
  const turnUnder = (target) => itemAt(target.closest(".turn")?.dataset.index);
  let [selected, inspected] = [undefined, undefined];

  function inspect(item) {
    if (item === inspected) return;
    inspected = item;
    inspector.replaceChildren(inspection(item, change));
    for (const number of list.querySelectorAll("[data-weight]")) {
      delete number.dataset.weight;
      number.parentElement.style.removeProperty("--shade");
    }
    for (const [turn, weight] of item?.attended ?? []) {
      const row = turn !== item.turn && rowAt(turns.indexOf(item.dialog.turns[turn]));
      if (!row) continue;
      row.style.setProperty("--shade", weight / item.attended[0][1]);
      row.querySelector(".number").dataset.weight = percent(weight);
    }
  }

  /** `block` says where to scroll the turn, if at all. */
  function select(item, block) {
    const position = turns.indexOf(item);
    selected = turns[position];
    list.querySelector(".selected")?.classList.remove("selected");
    inspector.classList.toggle("kept", position >= 0);
    const row = selected && reveal(position);
    inspect(selected);
    if (!row) return;
    // The conversation is one tab stop, however long it is.
    list.querySelector('[tabindex="0"]')?.setAttribute("tabindex", -1);
    row.tabIndex = 0;
    row.classList.add("selected");
    row.focus({ preventScroll: true });
    if (block) row.scrollIntoView({ block });
  }

  const keep = (item) => go({ at: item?.index }, { replace: true });
  list.addEventListener("pointermove", ({ target }) => !selected && inspect(turnUnder(target)));
  list.addEventListener("focusin", ({ target }) => !selected && inspect(turnUnder(target)));
  list.addEventListener("click", ({ target }) => keep(turnUnder(target)));
  list.addEventListener("keydown", (event) => {
    if (event.altKey || event.metaKey) return; // the browser's own Back and Forward
    const item = turnUnder(event.target);
    const next = event.key === "Enter" ? item : neighbour(turns, turns.indexOf(item), event.key);
    if (!next && event.key !== "Escape") return;
    event.preventDefault();
    keep(next);
  });
  const close = { type: "button", "aria-label": "Let go of the turn", click: () => keep() };
  list.firstElementChild?.setAttribute("tabindex", 0);
  list.style.setProperty("--name", extent(turns.map((item) => speakers[item.speaker].length))[1] ?? 0);
  const side = el("div.side", inspector, el("button.close", close, "×"));
  return { node: el("div.conversation", el("div.card", node), side), select };
}
