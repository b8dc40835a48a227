// Which items the filters in the address let through.
import { state } from "./address.js";
import { heads, labelsOf } from "./data.js";
import { dayOf } from "./dates.js";
import { holdsAll, searchTerms } from "./search.js";

export const labelHeads = heads.filter((head) => head.kind !== "number");
export const filterKey = (head) => `is.${head.name}`;

const FILTER_KEYS = ["q", "speaker", "from", "to", "warned", ...labelHeads.map(filterKey)];

export const isFiltered = () => FILTER_KEYS.some((key) => key in state);
export const NO_FILTERS = Object.fromEntries([...FILTER_KEYS, "context"].map((key) => [key, null]));

export function matching(list) {
  const [terms, from, to] = [searchTerms(), dayOf(state.from), dayOf(state.to)];
  const tests = [
    "speaker" in state && ((item) => item.speaker === Number(state.speaker)),
    "warned" in state && ((item) => item.warning),
    from !== null && ((item) => item.day !== null && item.day >= from),
    to !== null && ((item) => item.day !== null && item.day <= to),
    ...labelHeads.map((head) => {
      const wanted = state[filterKey(head)];
      return wanted && ((item) => !item.warning && labelsOf(head, item).includes(wanted));
    }),
    terms.length && holdsAll(terms),
  ];
  return tests.filter(Boolean).reduce((kept, test) => kept.filter(test), list);
}
