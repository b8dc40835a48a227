// The lines that say what the report holds, and what it cannot say.
import { dialogs, isAnswered, isDialogs, isExplained, isNamed, items, noun, speakers } from "./data.js";
import { longDay } from "./dates.js";
import { el, joined } from "./dom.js";
import { counted } from "./format.js";
import { extent } from "./numbers.js";

function amount() {
  const size = counted(items.length, noun);
  if (!isDialogs) return [speakers.length > 1 ? `${size} by ${counted(speakers.length, "person", "people")}` : size];
  if (!dialogs.length) return ["There are no results to show."];
  if (dialogs.length > 1) return [`${size} in ${counted(dialogs.length, "dialog")}`];
  const spoke = new Set(items.filter(isAnswered).map((item) => item.speaker));
  return [isNamed && el("bdi", dialogs[0].name), size, counted(spoke.size, "speaker")];
}

export function subtitle() {
  const days = new Set(extent(items.map((item) => item.day).filter((day) => day !== null)));
  const dates = !days.has(undefined) && [...days].map(longDay).join(" – ");
  const person = !isDialogs && speakers.length === 1 && speakers[0] && el("bdi", speakers[0]);
  return el("p.subtitle.note", joined([person, ...amount(), dates]));
}

export const attentionNote = () =>
  isExplained ? " Attention shows where the model looked, which need not be why it decided." : "";
