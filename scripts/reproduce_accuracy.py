"""Regenerate the tables of docs/accuracy.md: SERN on pretrained encoders. Run it again to resume."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from experiments import (
    argument_parser,
    machine,
    mean_and_spread,
    planned,
    predictions,
    run_all,
    scores,
    table,
    write_tables,
)

from hf_sern.training.recipe import Recipe

FOLDS = (1, 2, 3, 4)
GRU_LAYERS = {"dialog_encoder": "gru", "attention_score": "general", "interaction_size": None, "turn_dropout": 0}
ABLATIONS: dict[str, dict[str, Any]] = {
    "all parts": {},
    "not standardised": {"standardise": False},
    "a GRU and learned attention": GRU_LAYERS,
    "the same, not standardised": GRU_LAYERS | {"standardise": False},
    "no speakers": {"speaker_aware": False},
    "no residual path": {"residual": False},
    "no interaction layer": {"interaction_size": None},
    "no turn dropout": {"turn_dropout": 0},
    "no history": {"window": 0},
}
METRICS = {"weighted_f1": "Weighted F1", "accuracy": "Accuracy", "macro_f1": "Macro F1"}


def main() -> None:
    parser = argument_parser(__doc__, "holds iemocap_tsv, meld and emorynlp")
    parts: dict[str, Callable[[Path, Path, int], str]] = {
        "iemocap": iemocap,
        "meld": partial(one_recipe, "MELD", "sern-meld", 3, "accuracy"),
        "meld large": partial(one_recipe, "MELD", "sern-meld-large", 1, "accuracy"),
        "emorynlp": partial(one_recipe, "EmoryNLP", "sern-emorynlp", 1, "macro_f1"),
        "ablation": ablation,
    }
    parser.add_argument("--tables", nargs="+", choices=list(parts), default=list(parts))
    arguments = parser.parse_args()
    for name in arguments.tables:
        write_tables("accuracy.md", {name: parts[name](arguments.work_dir, arguments.data_dir, arguments.jobs)})


def figure(recipes: Sequence[Recipe], dialogs: str = "", metric: str = "weighted_f1") -> str:
    """Of the dialogs with that in their id."""
    figures = []
    for run in map(predictions, recipes):
        chosen = [dialogs in name for name in run["document"]]
        figures.append(scores(run["predicted"][chosen], run["true"][chosen])[metric])
    return mean_and_spread(figures)


def seeded_runs(work_dir: Path, data_dir: Path, name: str, count: int, **changes: Any) -> list[Recipe]:
    return [planned(work_dir, name, data_dir, seed=seed, **changes) for seed in range(count)]


def iemocap(work_dir: Path, data_dir: Path, jobs: int) -> str:
    seeds = partial(seeded_runs, work_dir, data_dir / "iemocap_tsv")
    runs = {"`sern-iemocap`": seeds("sern-iemocap", 3), "`sern-iemocap-large`": seeds("sern-iemocap-large", 2)}
    run_all([recipe for recipes in runs.values() for recipe in recipes], jobs)
    rows = [[name, len(each), *(figure(each, part) for part in ("", "script", "impro"))] for name, each in runs.items()]
    return table(["IEMOCAP", "Seeds", "Weighted F1", "scripted", "improvised"], rows)


def one_recipe(corpus: str, name: str, seeds: int, metric: str, work_dir: Path, data_dir: Path, jobs: int) -> str:
    runs = seeded_runs(work_dir, data_dir / corpus.lower(), name, seeds)
    run_all(runs, jobs)
    row = [f"`{name}`", seeds, figure(runs), figure(runs, metric=metric)]
    header = [corpus, "Seeds", METRICS["weighted_f1"], METRICS[metric]]
    return f"{table(header, [row])}\n\nOne thread a run, on a machine with {machine()}."


def ablation(work_dir: Path, data_dir: Path, jobs: int) -> str:
    plan = partial(planned, work_dir, "sern-iemocap-large", data_dir / "iemocap_tsv", skip_test=True)
    variants = {name: [plan(fold=fold, **changes) for fold in FOLDS] for name, changes in ABLATIONS.items()}
    run_all([recipe for folds in variants.values() for recipe in folds], jobs)
    rows = [[name, *(figure([recipe]) for recipe in folds), figure(folds)] for name, folds in variants.items()]
    return table(["", *(f"Session {fold}" for fold in FOLDS), "Mean"], rows)


if __name__ == "__main__":
    main()
