// The results, as content.py stored them. An item is a turn or a narrative.
import { dayOf } from "./dates.js";

const content = JSON.parse(document.getElementById("content").textContent);

export const { isDialogs, isNamed, isSequence, heads, speakers, measure } = content;
export const swatches = new Map(content.swatches);
export const hasValence = measure?.name === "valence";
export const isExplained = "attended" in content.columns || "sentences" in content.columns;
export const noun = isDialogs ? "turn" : "narrative";

const cellAt = (name, index) => content.columns[name]?.[index] ?? null;

export const items = Array.from({ length: content.size }, (_, index) => ({
  index,
  dialog: null,
  turn: index,
  text: cellAt("text", index) ?? "",
  name: cellAt("name", index),
  id: cellAt("id", index),
  speaker: cellAt("speaker", index),
  time: cellAt("time", index),
  day: dayOf(cellAt("time", index)),
  label: cellAt("label", index),
  score: cellAt("score", index),
  scores: cellAt("scores", index),
  level: cellAt("level", index),
  warning: cellAt("warning", index),
  attended: cellAt("attended", index),
  turnedFrom: cellAt("turnedFrom", index),
  sentences: cellAt("sentences", index),
}));

let firstTurn = 0;
export const dialogs = content.dialogs.map(({ name, size, concerns, ringed }, index) => {
  const turns = items.slice(firstTurn, firstTurn + size);
  firstTurn += size;
  const dialog = {
    index,
    name,
    turns,
    ringed: ringed.map((turn) => turns[turn]),
    concerns: concerns.map(([mood, ending, turn]) => ({ mood, ending, reason: turns[turn] })),
  };
  turns.forEach((item, turn) => {
    item.dialog = dialog;
    item.turn = turn;
  });
  return dialog;
});

/** The item that an address names, if there is one. */
export const itemAt = (index) => items[Number(index)];

export const isDated = items.some((item) => item.day !== null);
export const judgedHeads = heads.filter((head) => head.truths);
export const mainHead = heads.find((head) => ["labels", "label", "value"].includes(head.name));
export const isAnswered = (item) => (mainHead?.answers[item.index] ?? null) !== null;

/** The labels that a head gave an item, whether it gives one or several. */
export function labelsOf(head, item) {
  const answer = head.answers[item.index];
  if (answer === null) return [];
  return head.kind === "label" ? [answer] : answer.map(([label]) => label);
}

/** A valence is low in the lowest third of its scale. */
export const lowLevel = hasValence ? measure.low + (measure.high - measure.low) / 3 : Number.NEGATIVE_INFINITY;
