// Searching the text, whatever its case and accents.
import { state } from "./address.js";
import { items, speakers } from "./data.js";
import { el } from "./dom.js";
import { excerpt } from "./format.js";

// Latin, Greek and Cyrillic accents, Hebrew points and Arabic vowels. Indic vowel signs are letters, and stay.
const OPTIONAL_MARKS = /[\u0300-\u036f\u0591-\u05c7\u064b-\u065f]/g;
const SAME_AS = { ß: "ss", ς: "σ", ı: "i", "’": "'" };

const fold = (text) =>
  text
    .normalize("NFKD")
    .toLowerCase()
    .replace(OPTIONAL_MARKS, "")
    .replace(/[ßςı’]/g, (letter) => SAME_AS[letter]);

const haystacks = [];

/** An item is found by its text, its speaker, its id and the name of its dialog. */
function indexUpTo(count) {
  for (const item of items.slice(haystacks.length, count)) {
    haystacks.push(fold([item.text, speakers[item.speaker], item.dialog?.name, item.name, item.id].join("\n")));
  }
}

/** A little at a time while the reader looks at the page, so that the first search is as quick as the next. */
export function prepareSearch() {
  indexUpTo(haystacks.length + 2000);
  if (haystacks.length < items.length) setTimeout(prepareSearch);
}

/** Words, and phrases in quotation marks: an item must hold them all. */
export function searchTerms() {
  const terms = fold(state.q ?? "").matchAll(/["“„]([^"“”]*)["“”]?|\S+/g);
  return [...terms].map(([word, phrase]) => phrase ?? word).filter(Boolean);
}

export function holdsAll(terms) {
  indexUpTo(items.length);
  return (item) => terms.every((term) => haystacks[item.index].includes(term));
}

/** Folding changes lengths, so each folded letter remembers where in the text it came from. */
function foldWithOrigins(text) {
  let [folded, offset] = ["", 0];
  const origins = [];
  for (const letter of text) {
    folded += letter < "\x80" ? letter.toLowerCase() : fold(letter);
    while (origins.length < folded.length) origins.push(offset);
    offset += letter.length;
  }
  return { folded, origins };
}

function foundRanges(text) {
  // One Latin letter is found everywhere, and marking it would only slow the start of typing.
  const terms = searchTerms().filter((term) => !/^[a-z]$/.test(term));
  if (!terms.length) return [];
  const { folded, origins } = foldWithOrigins(text);
  const ranges = [];
  for (const term of terms) {
    for (let at = folded.indexOf(term); at >= 0; at = folded.indexOf(term, at + term.length)) {
      ranges.push([origins[at], origins[at + term.length] ?? text.length]);
    }
  }
  return ranges.sort((a, b) => a[0] - b[0]);
}

/** The text, with what the search found marked. */
export function highlighted(text) {
  const parts = [];
  let cursor = 0;
  for (const [start, end] of foundRanges(text)) {
    if (end <= cursor) continue;
    parts.push(text.slice(cursor, start), el("mark.found", text.slice(Math.max(start, cursor), end)));
    cursor = end;
  }
  return [...parts, text.slice(cursor)];
}

/** A short quotation that holds the first thing found. */
export function quoted(text, length) {
  const found = foundRanges(text)[0]?.[0] ?? 0;
  const start = found > length / 2 ? text.lastIndexOf(" ", found - 30) + 1 || found : 0;
  return highlighted((start ? "…" : "") + excerpt(text.slice(start), length));
}
