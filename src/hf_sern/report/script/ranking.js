// The dialogs that hold matching turns, in the chosen order. triage.py worked out each speaker's concern.
import { state } from "./address.js";
import { dialogs, hasValence, isDated, measure } from "./data.js";
import { isFiltered } from "./filters.js";
import { grouped, least } from "./numbers.js";
import { AS_GIVEN, ordered, timeKey } from "./sorting.js";

/** The speaker who fared worst, or the one that the filter names. */
export const concernOf = (dialog) =>
  dialog.concerns.find(({ reason }) => !("speaker" in state) || reason.speaker === Number(state.speaker));

function entryOf(dialog, matches) {
  const concern = concernOf(dialog);
  const lowest = () => least(matches, (item) => item.level ?? Number.POSITIVE_INFINITY);
  const quote = matches.includes(concern?.reason) ? concern.reason : lowest();
  return { dialog, matches, concern, quote, dated: matches.find((item) => item.day !== null) };
}

export function rankedDialogs(matches) {
  const byDialog = grouped(matches, (item) => item.dialog);
  const listed = isFiltered() ? [...byDialog.keys()] : dialogs;
  return ordered(
    listed.map((dialog) => entryOf(dialog, byDialog.get(dialog) ?? [])),
    [
      hasValence && ["attention", "Needs attention", ({ concern }) => concern?.mood],
      hasValence && ["lowest", "Lowest turn", ({ concern }) => concern?.reason.level],
      hasValence && ["ending", "Worst ending", ({ concern }) => concern?.ending],
      hasValence && ["best", "Went best", ({ concern }) => concern?.mood, -1],
      AS_GIVEN,
      measure && !hasValence && ["lowest", "Lowest value", ({ quote }) => quote?.level],
      isDated && ["newest", "Newest", ({ dated }) => timeKey(dated), -1],
      isDated && ["oldest", "Oldest", ({ dated }) => timeKey(dated)],
      ["longest", "Longest", ({ dialog }) => dialog.turns.length, -1],
    ],
  );
}
