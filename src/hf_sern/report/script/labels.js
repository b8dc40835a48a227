// How one item's answers are shown.
import { hasValence, heads, isAnswered, isDialogs, labelsOf, mainHead, measure, speakers, swatches } from "./data.js";
import { el } from "./dom.js";
import { capitalised, decimal, excerpt, percent } from "./format.js";
import { shareOf } from "./numbers.js";

export const namedHeads = heads.filter((head) => head !== mainHead);
export const colourOf = (label) => swatches.get(label)?.[0] ?? "grey";

export function headTitle(head) {
  if (head !== mainHead || head.kind === "number") return capitalised(head.name);
  return isDialogs && hasValence ? "Emotion" : "Label";
}

export function chip(label) {
  const code = swatches.get(label)?.[1];
  return el("span.chip", code && el(`b.code.${colourOf(label)}`, { "aria-hidden": "true" }, code), el("bdi", label));
}

export const speakerName = (item) => el("bdi.speaker", excerpt(speakers[item.speaker], 60));
export const warningOf = (item) => item.warning && el("span.warning", item.warning);

/** Colours an element from orange, for a low value, through none to blue. */
export function tint(value, scale = measure) {
  const lean = 2 * shareOf(value, scale) - 1;
  return { "--hue": lean < 0 ? "var(--low)" : "var(--high)", "--depth": Math.min(1, Math.abs(lean)).toFixed(2) };
}

export function levelBadge(value) {
  if (value === null || value === undefined) return el("span.level.none");
  return el("span.level", tint(value), { title: measure.name }, decimal(value, measure));
}

/** Whether a head's answer differs from the truth. A number is never exactly right, so it always does. */
export function isWrong(head, item) {
  const [answer, truth] = [head.answers[item.index], head.truths?.[item.index] ?? null];
  if (answer === null || truth === null) return false;
  if (head.kind !== "labels") return head.kind === "number" || answer !== truth;
  return answer.length !== new Set(truth).size || answer.some(([label]) => !truth.includes(label));
}

export function truthNote(head, item) {
  if (!isWrong(head, item)) return null;
  const truth = head.truths[item.index];
  if (head.kind === "number") return el("span.truth", `true: ${decimal(truth, head)}`);
  return el("span.truth", "✗ true: ", el("bdi", [truth].flat().join(", ") || "none"));
}

/** What a head said, as chips or a number. */
export function answerOf(head, item) {
  if (head.kind === "number") return el("b", decimal(head.answers[item.index], head));
  const labels = labelsOf(head, item);
  if (!labels.length) return el("span.note", "none");
  const shown = labels.map((label) => (head === mainHead ? chip(label) : el("bdi.tag", label)));
  return [shown, head.name === "label" && el("span.note", ` ${percent(item.score)}`)];
}

export function verdict(item, head = mainHead) {
  if (!isAnswered(item)) return el("span.verdict.note", "not labelled");
  return el("span.verdict", { class: item.warning && "doubtful" }, answerOf(head, item), truthNote(head, item));
}

/** The labels of the named heads, such as feelings. */
export function tags(item) {
  const labels = item.warning ? [] : namedHeads.filter((head) => head.kind !== "number");
  const shown = labels.flatMap((head) =>
    labelsOf(head, item).map((label) => el("bdi.tag", head.kind === "label" ? `${head.name}: ${label}` : label)),
  );
  return shown.length > 0 && el("span.tags", shown);
}

export const meter = (name, share, shown = percent(share)) =>
  el("div.meter", { "--share": share }, name, el("span", shown));

/** Everything that the model said about an item, as rows of meters. */
export function scoreMeters(item) {
  const row = ([label, score]) => meter(el("bdi", label), score);
  const answered = heads.filter((head) => head.answers[item.index] !== null);
  const numbers = answered.filter((head) => head.kind === "number");
  const lists = answered.filter((head) => head !== mainHead && head.kind === "labels");
  const section = (title, rows) => rows?.length > 0 && el("div.meters", el("h4", title), rows);
  return [
    item.scores && section(headTitle(mainHead), item.scores.map(row)),
    lists.map((head) => section(headTitle(head), head.answers[item.index].map(row))),
    section(
      "Scales",
      numbers.map((head) => {
        const value = head.answers[item.index];
        return meter(el("bdi", head.name), shareOf(value, head), decimal(value, head));
      }),
    ),
  ];
}
