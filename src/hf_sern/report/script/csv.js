// The rows of a view, as a file that a spreadsheet opens safely.
import { heads, isDialogs, labelsOf, measure, speakers } from "./data.js";
import { el } from "./dom.js";

// A spreadsheet would run such a cell as a formula.
const FORMULA = /^(?:[\t\r]|\s*[=+\-@＝＋－＠])/;

function csvCell(value) {
  if (typeof value === "number") return String(Number(value.toFixed(6)));
  const text = value ?? "";
  return `"${FORMULA.test(text) ? "'" : ""}${text.replaceAll('"', '""')}"`;
}

/** `columns` are `[title, value of an entry]`, or falsy. Those that are empty throughout are left out. */
function tableOf(entries, columns) {
  const hasValues = ([, value]) => !entries.length || entries.some((entry) => (value(entry) ?? "") !== "");
  const kept = columns.filter(Boolean).filter(hasValues);
  return [kept.map(([title]) => title), ...entries.map((entry) => kept.map(([, value]) => value(entry)))];
}

function headColumns(head) {
  const answer = (item) => (head.kind === "labels" ? labelsOf(head, item).join("; ") : head.answers[item.index]);
  const truth = (item) => (head.kind === "labels" ? head.truths[item.index]?.join("; ") : head.truths[item.index]);
  return [
    [head.name, answer],
    head.name === "label" && ["score", (item) => item.score],
    head.truths && [`true_${head.name}`, truth],
  ];
}

const ITEM_COLUMNS = [
  isDialogs ? ["turn", (item) => item.turn + 1] : ["name", (item) => item.name],
  ["id", (item) => item.id],
  [isDialogs ? "speaker" : "person", (item) => speakers[item.speaker]],
  ["time", (item) => item.time],
  ["text", (item) => item.text],
  ...heads.flatMap(headColumns),
  measure && !heads.some((head) => head.name === measure.name) && [measure.name, (item) => item.level],
  ["warning", (item) => item.warning],
].filter(Boolean);

export const itemTable = (list) =>
  tableOf(list, [isDialogs && ["dialog", (item) => item.dialog.name], ...ITEM_COLUMNS]);

export const dialogTable = (entries) =>
  tableOf(entries, [
    ["dialog", ({ dialog }) => dialog.name],
    ["turns", ({ dialog }) => dialog.turns.length],
    ["mood", ({ concern }) => concern?.mood],
    ["lowest", ({ concern }) => concern?.reason.level],
    ["ending", ({ concern }) => concern?.ending],
    ...ITEM_COLUMNS.map(([title, value]) => [title, ({ quote }) => quote && value(quote)]),
  ]);

export const peopleTable = (people) =>
  tableOf(people, [
    ["person", (person) => person.name],
    ["narratives", (person) => person.entries.length],
    ["mean", (person) => person.level],
    ["lowest", (person) => person.lowest?.level],
    ["text", (person) => person.lowest?.text],
  ]);

export function saveCsv(table) {
  // The byte order mark tells Excel that this is UTF-8.
  const rows = table.map((row) => `${row.map(csvCell).join(",")}\r\n`);
  const href = URL.createObjectURL(new Blob(["\ufeff", ...rows], { type: "text/csv" }));
  el("a", { href, download: `${document.title.slice(0, 80)}.csv` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
