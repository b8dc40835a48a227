"""How often the dialogs that triage puts first hold an angry or frustrated customer, on MAIA, for docs/report.md."""

import argparse
from collections.abc import Callable, Sequence
from itertools import product
from pathlib import Path
from statistics import fmean

import numpy as np
from bundled.maia import read_maia
from experiments import table, write_tables
from sklearn.metrics import average_precision_score

from hf_sern.report.shapes import Result
from hf_sern.report.triage import RANKING, Ranking, dialog_concern
from hf_sern.report.valence import negativity
from hf_sern.runtime.loading import load_engine

TOP = 20
UPSET = ("anger", "frustration")
LANGUAGES = {"English": True, "customer's language": False}
CANDIDATES = [Ranking(*values) for values in product((0.0, 0.5, 0.7, 0.85), (0.0, 0.25, 0.4), (0.0, 0.5, 1.0))]
Dialog = list[Result]
Urgency = Callable[[Dialog], float]
Labelled = tuple[list[Dialog], np.ndarray]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data_dir", type=Path, required=True, help="holds maia")
    parser.add_argument("--model", help="a checkpoint; by default the bundled model")
    parser.add_argument("--skip_test", action="store_true", help="only print the candidates, on validation")
    args = parser.parse_args()
    emotions = load_engine(args.model, "dialog-emotion")

    def labelled(split: str, english: bool) -> Labelled:
        chats = read_maia(args.data_dir / "maia", split, english)
        dialogs = []
        for chat in chats:
            # Speakers are numbered as they appear, so nothing says who the customer is.
            order = list(dict.fromkeys(line.speaker for line in chat))
            dialogs.append([{"speaker": str(order.index(line.speaker)), "text": line.text} for line in chat])
        upset = [any(line.speaker == "customer" and line.emotion in UPSET for line in chat) for chat in chats]
        return emotions(dialogs), np.array(upset)

    if args.skip_test:
        print(candidates([labelled("validation", english) for english in LANGUAGES.values()]))
        return
    rows = [
        [f"{split}, {language}", *figures(*labelled(split, english))]
        for split in ("validation", "test")
        for language, english in LANGUAGES.items()
    ]
    header = ["MAIA", "dialogs", "chance", f"top {TOP} by mean negativity", f"top {TOP} by triage", "best possible"]
    write_tables("report.md", {"triage": table(header, rows)})


def by_ranking(ranking: Ranking) -> Urgency:
    def urgency(dialog: Dialog) -> float:
        concern = dialog_concern(dialog, ranking)
        return -99.0 if concern is None else -concern.mood  # a dialog that the model cannot read comes last

    return urgency


def mean_negativity(dialog: Dialog) -> float:
    return fmean(negativity(result["scores"]) for result in dialog)


def top_share(urgencies: Sequence[float], upset: np.ndarray) -> float:
    return float(upset[np.argsort(np.negative(urgencies), kind="stable")[:TOP]].mean())


def figures(dialogs: list[Dialog], upset: np.ndarray) -> list[str]:
    shares = [top_share(list(map(urgency, dialogs)), upset) for urgency in (mean_negativity, by_ranking(RANKING))]
    return [str(len(dialogs)), *(f"{share:.0%}" for share in (upset.mean(), *shares, min(1, upset.sum() / TOP)))]


def candidates(languages: list[Labelled]) -> str:
    """Best first by average precision, which is steadier than the top 20 of so few dialogs."""
    named = {"mean negativity": mean_negativity} | {
        f"{ranking}{' (in use)' * (ranking == RANKING)}": by_ranking(ranking) for ranking in CANDIDATES
    }
    rows = []
    for name, urgency in named.items():
        scored = [(list(map(urgency, dialogs)), upset) for dialogs, upset in languages]
        precision = fmean(average_precision_score(upset, urgencies) for urgencies, upset in scored)
        rows.append([f"{precision:.3f}", *(f"{top_share(*pair):.0%}" for pair in scored), name])
    header = ["average precision", *(f"top {TOP}, {language}" for language in LANGUAGES), "ranking"]
    return f"{table(header, sorted(rows, reverse=True))}\nChance is {languages[0][1].mean():.0%}."


if __name__ == "__main__":
    main()
