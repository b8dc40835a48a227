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

let haystacks;

/** An item is found by its text, its speaker, its id and the name of its dialog. */
export function prepareSearch() {
  haystacks ??= items.map((item) =>
    fold([item.text, speakers[item.speaker], item.dialog?.name, item.name, item.id].join("\n")),
  );
}

/** Words, and phrases in quotation marks: an item must hold them all. */
export function searchTerms() {
  const terms = fold(state.q ?? "").matchAll(/["“„]([^"“”]*)["“”]?|\S+/g);
  return [...terms].map(([word, phrase]) => phrase ?? word).filter(Boolean);
}

export function holdsAll(terms) {
  prepareSearch();
  return (item) => terms.every((term) => haystacks[item.index].includes(term));
}

function foundRanges(text) {
  const terms = searchTerms();
  if (!terms.length) return [];
  // Folding changes lengths, so each folded letter remembers where it came from.
  let [folded, offset] = ["", 0];
  const origins = [];
  for (const letter of text) {
    const plain = letter < "\x80" ? letter.toLowerCase() : fold(letter);
    folded += plain;
    origins.push(...Array(plain.length).fill(offset));
    offset += letter.length;
  }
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
