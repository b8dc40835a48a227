// The search box, the filters and the CSV button. They are built once, so that typing never loses the focus.
import { go, state } from "./address.js";
import { isDated, isDialogs, items, labelsOf, speakers } from "./data.js";
import { el } from "./dom.js";
import { filterKey, isFiltered, labelHeads, NO_FILTERS } from "./filters.js";
import { excerpt } from "./format.js";
import { headTitle } from "./labels.js";
import { tally } from "./numbers.js";

const MENU_OPTIONS = 500; // the search finds rarer speakers by name

/** A new filter narrows the turns again, even if the whole conversation was showing. */
const filterBy = (key, value, options) => go({ [key]: value, context: null }, options);

function menu(key, title, values, nameOf = (value) => value) {
  const commonest = tally(values).slice(0, MENU_OPTIONS);
  const options = commonest.map(([value]) => new Option(excerpt(nameOf(value) || "(no name)", 40), value));
  options.sort((a, b) => a.text.localeCompare(b.text, "en", { numeric: true }));
  const change = ({ target }) => filterBy(key, target.value);
  return el("select", { name: key, "aria-label": title, change }, new Option(`${title}: all`, ""), options);
}

function dateField(key, title) {
  const change = ({ target }) => filterBy(key, target.value, { replace: key in state });
  return el("label.date", el("span.note", title), el("input", { type: "date", name: key, change }));
}

export function toolbar(saveCsv) {
  const search = el("input", {
    type: "search",
    name: "q",
    dir: "auto",
    placeholder: "Search",
    "aria-label": "Search",
    title: 'All the words, or a "whole phrase". Press / to come here.',
    input: () => filterBy("q", search.value, { replace: "q" in state }),
  });
  const clear = el("button", { type: "button", click: () => go(NO_FILTERS) }, "Clear");
  const node = el(
    "div.toolbar",
    { role: "search" },
    search,
    speakers.length > 1 &&
      menu(
        "speaker",
        isDialogs ? "Speaker" : "Person",
        items.map((item) => item.speaker),
        (speaker) => speakers[speaker],
      ),
    labelHeads.map((head) =>
      menu(
        filterKey(head),
        headTitle(head),
        items.flatMap((item) => labelsOf(head, item)),
      ),
    ),
    isDated && el("div.dates", dateField("from", "From"), dateField("to", "To")),
    clear,
    el("button", { type: "button", click: saveCsv, title: "Save the rows of this view" }, "Save CSV"),
  );
  addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target.matches("input, select")) return;
    event.preventDefault();
    search.focus();
  });

  function update() {
    for (const field of node.querySelectorAll("[name]")) {
      const value = state[field.name] ?? "";
      if (field.value !== value) field.value = value;
      field.classList.toggle("active", value !== "");
    }
    clear.disabled = !isFiltered();
  }
  return { node, update };
}

/** The filters in force, in words, for paper. */
export function filtersInWords() {
  const fields = [...document.querySelectorAll(".toolbar .active")];
  const words = (field) => `${field.ariaLabel ?? field.name}: ${field.selectedOptions?.[0]?.text ?? field.value}`;
  return fields.map(words).join(" · ");
}
