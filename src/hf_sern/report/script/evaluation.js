// Results that carry the truth: one head's scorecard, and under it the errors of all its cells or of one.
import { choiceLink, link, state } from "./address.js";
import { itemTable } from "./csv.js";
import { judgedHeads, labelsOf } from "./data.js";
import { card, el } from "./dom.js";
import { counted, whole } from "./format.js";
import { headTitle, isWrong } from "./labels.js";
import { sortedBy } from "./numbers.js";
import { paged } from "./paged.js";
import { resultRow } from "./results.js";
import { confusionMatrix, labelTable, scatter } from "./scorecards.js";

const SCORECARDS = { label: confusionMatrix, labels: labelTable, number: scatter };

function isInCell(head, item) {
  const [truths, said] = [[head.truths[item.index]].flat(), labelsOf(head, item)];
  if (!("said" in state)) return truths.includes(state.truth) && !said.includes(state.truth);
  if (!("truth" in state)) return said.includes(state.said) && !truths.includes(state.said);
  return truths.includes(state.truth) && said.includes(state.said);
}

function cellTitle() {
  const [truth, said] = [el("bdi", state.truth), el("bdi", state.said)];
  if (state.truth === state.said) return [" rightly called ", said];
  if (!("said" in state)) return [" that missed ", truth];
  return "truth" in state ? [" ", truth, " taken for ", said] : [" wrongly called ", said];
}

/** How far off an answer is, or how sure the model was of it. */
function gravity(head, item) {
  const [answer, truth] = [head.answers[item.index], head.truths[item.index]];
  if (head.kind === "number") return Math.abs(answer - truth);
  if (head.kind === "label") return head.name === "label" ? item.score : 0;
  return Math.max(0, ...answer.filter(([label]) => !truth.includes(label)).map(([, score]) => score));
}

export function evaluationView(matches) {
  const head = judgedHeads.find(({ name }) => name === state.head) ?? judgedHeads[0];
  const judged = matches.filter((item) => head.truths[item.index] !== null && head.answers[item.index] !== null);
  const hasCell = head.kind !== "number" && ("truth" in state || "said" in state);
  const listed = judged.filter((item) => (hasCell ? isInCell(head, item) : isWrong(head, item)));
  const sorted = sortedBy(listed, (item) => gravity(head, item), -1);
  const choices = judgedHeads.map((each) =>
    choiceLink({ head: each.name, truth: null, said: null }, each === head, el("bdi", headTitle(each))),
  );
  const order = head.kind === "number" ? "Largest error first" : head.name === "label" && "Most confident first";
  const list = card(
    hasCell ? [whole(sorted.length), cellTitle()] : counted(sorted.length, head.kind === "number" ? "result" : "error"),
    hasCell ? link({ truth: null, said: null }, "All errors") : el("span.note", order),
    paged("ol.rows.errors", sorted, (item) => resultRow(item, head)).node,
  );
  return {
    node: [
      choices.length > 1 && el("nav.choices", { "aria-label": "Head" }, choices),
      el("div.evaluation", judged.length > 0 && SCORECARDS[head.kind](head, judged), list),
    ],
    inSight: hasCell && list.firstElementChild,
    table: () => itemTable(sorted),
  };
}
