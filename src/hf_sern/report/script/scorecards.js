// How well one head did: a confusion matrix, a table of labels, or a scatter plot. Each cell opens its results.
import { choiceLink, go, state } from "./address.js";
import { lines, thinned } from "./curves.js";
import { labelsOf, mainHead } from "./data.js";
import { card, el } from "./dom.js";
import { decimal, excerpt, percent, tick, whole } from "./format.js";
import { chip } from "./labels.js";
import { correlation, grouped, mean, shareOf, tally } from "./numbers.js";
import { placed, plot, xAxis } from "./plot.js";
import { inContext } from "./results.js";

const MATRIX_LABELS = 40;

const labelName = (head, label) => (head === mainHead ? chip(label) : el("bdi", label));
const columnHeads = (titles) => titles.map((title) => el("th", { scope: "col" }, el("bdi", title)));
const scrolling = (head, body) =>
  el("div.scroll", el("table.matrix", el("thead", el("tr", el("td"), head)), el("tbody", body)));

function cell(count, total, truth, said) {
  const isCurrent = (state.truth ?? null) === truth && (state.said ?? null) === said;
  const change = isCurrent ? { truth: null, said: null } : { truth, said };
  const key = { "data-key": JSON.stringify([truth, said]) };
  return el(
    "td.cell",
    { "--shade": count / (total || 1), class: truth === said && "right" },
    count ? choiceLink(change, isCurrent, key, whole(count)) : el("span.note", "0"),
  );
}

export function confusionMatrix(head, judged) {
  const [truthOf, saidOf] = [(item) => head.truths[item.index], (item) => head.answers[item.index]];
  const uses = tally([...judged.map(truthOf), ...judged.map(saidOf)]).map(([label]) => label);
  const labels = uses.slice(0, MATRIX_LABELS).sort();
  const rows = new Map([...grouped(judged, truthOf)].map(([truth, own]) => [truth, new Map(tally(own.map(saidOf)))]));
  const [support, predicted] = [truthOf, saidOf].map((key) => new Map(tally(judged.map(key))));
  const count = (truth, said) => rows.get(truth)?.get(said) ?? 0;
  const share = (label, totals) => el("td.note", percent(count(label, label) / totals.get(label)));
  const row = (truth) =>
    el(
      "tr",
      el("th", { scope: "row" }, labelName(head, truth)),
      labels.map((said) => cell(count(truth, said), support.get(truth), truth, said)),
      share(truth, support),
    );
  const precision = el(
    "tr",
    el("th.note", { scope: "row" }, "precision"),
    labels.map((label) => share(label, predicted)),
  );
  const right = judged.filter((item) => truthOf(item) === saidOf(item)).length;
  const notes = [
    `${whole(right)} of ${whole(judged.length)} right (${((100 * right) / judged.length).toFixed(1)}%).`,
    "Rows are true labels, and columns predictions.",
    uses.length > labels.length ? `Only the ${labels.length} commonest of ${whole(uses.length)} labels are shown.` : "",
  ];
  const table = scrolling(columnHeads([...labels, "recall"]), [labels.map(row), precision]);
  return card("Confusion matrix", el("span.note", notes.join(" ")), table);
}

export function labelTable(head, judged) {
  const [truthsOf, saidOf] = [(item) => [...new Set(head.truths[item.index])], (item) => labelsOf(head, item)];
  const bothOf = (item) => saidOf(item).filter((label) => truthsOf(item).includes(label));
  const [support, predicted, hits] = [truthsOf, saidOf, bothOf].map((key) => new Map(tally(judged.flatMap(key))));
  const scored = [...new Set([...support.keys(), ...predicted.keys()])].map((label) => {
    const [truths, said, right] = [support, predicted, hits].map((counts) => counts.get(label) ?? 0);
    return { label, truths, said, right, f1: (2 * right) / (truths + said) };
  });
  const row = ({ label, truths, said, right, f1 }) =>
    el(
      "tr",
      el("th", { scope: "row" }, labelName(head, label)),
      cell(right, truths, label, label),
      cell(truths - right, truths, label, null),
      cell(said - right, said, null, label),
      [percent(right / said), percent(right / truths), decimal(f1)].map((text) => el("td.note", text)),
    );
  const titles = columnHeads(["found", "missed", "false", "precision", "recall", "F1"]);
  const macro = `Macro F1 ${decimal(mean(scored.map(({ f1 }) => f1)))} over the labels that occur.`;
  return card("Each label", el("span.note", macro), scrolling(titles, scored.map(row)));
}

export function scatter(head, judged) {
  const [truths, answers] = [head.truths, head.answers].map((column) => judged.map((item) => column[item.index]));
  const points = judged.map((item, n) => ({ x: shareOf(truths[n], head), y: answers[n], item }));
  points.sort((a, b) => a.x - b.x || a.y - b.y);
  const every = Math.ceil(points.length / 1500);
  const drawn = new Set([...points.filter((_, n) => n % every === 0), ...thinned(points, 100)]);
  const ends = [head.low, head.high].map((y, x) => ({ x, y }));
  const chart = plot({
    title: "Predicted against true",
    scale: head,
    points,
    layers: [lines([ends], head), [...drawn].map((point) => el("i.dot", placed(point, head)))],
    pick: (point) => go(inContext(point.item)),
    describe: ({ y, item }) => [
      el("b", `${decimal(y, head)}, true ${decimal(head.truths[item.index], head)}`),
      el("p", { dir: "auto" }, excerpt(item.text, 140)),
    ],
  });
  const error = mean(truths.map((truth, n) => Math.abs(truth - answers[n])));
  const figures = `Mean absolute error ${decimal(error)} · Pearson’s r ${decimal(correlation(truths, answers))}`;
  const axis = xAxis([...ends.map(({ x, y }) => [x, tick(y)]), [0.5, "true"]]);
  return card("Predicted against true", el("span.note", figures), el("div.scatter", chart, axis));
}
