// The panel that says all that is known about one turn.
import { link } from "./address.js";
import { isAnswered, isExplained, speakers } from "./data.js";
import { whenOf } from "./dates.js";
import { el } from "./dom.js";
import { excerpt, whole } from "./format.js";
import { meter, scoreMeters, speakerName } from "./labels.js";

function attendedMeter(item, [turn, weight], change) {
  const earlier = item.dialog.turns[turn];
  if (earlier === item) return meter(el("span", "This turn itself"), weight);
  const who = el("bdi", excerpt(speakers[earlier.speaker], 30));
  return meter(
    link(change(earlier), `${whole(turn + 1)} · `, who, ": ", el("bdi", excerpt(earlier.text, 120))),
    weight,
  );
}

export function inspection(item, change) {
  if (!item) {
    const attention = isExplained ? " and the earlier turns that it attended to" : "";
    return el(
      "div.hint.note",
      el("p", `Point at a turn to see its scores${attention}. Click to keep it.`),
      el("p", el("kbd", "↑"), el("kbd", "↓"), " previous or next turn"),
      el("p", el("kbd", "←"), el("kbd", "→"), " the same speaker’s"),
      el("p", el("kbd", "Esc"), " let go"),
    );
  }
  return el(
    "div",
    el("h3", `Turn ${whole(item.turn + 1)} · `, speakerName(item)),
    el("p.note", whenOf(item)),
    isAnswered(item) ? scoreMeters(item) : el("p.note", "The model does not read this message."),
    item.attended?.length > 0 &&
      el(
        "div.meters.attended",
        el("h4", "Attended to"),
        item.attended.map((entry) => attendedMeter(item, entry, change)),
      ),
  );
}
