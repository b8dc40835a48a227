"""Regenerate the tables of docs/accuracy.md: SERN on pretrained encoders. Run it again to resume."""

import json
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

from experiments import argument_parser, mean_and_spread, planned, predictions, run_all, scores, table, write_tables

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
OTHER_METRICS = {
    "weighted_f1": "Weighted F1",
    "macro_f1": "Macro F1",
    "micro_f1_without_neutral": "Micro F1, no neutral",
}


def main() -> None:
    parser = argument_parser(__doc__, "holds iemocap_tsv, dailydialog, emorynlp and the emotion mix")
    parts = {"meld": meld, "iemocap": iemocap, "other corpora": other_corpora, "ablation": ablation}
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


def meld(work_dir: Path, data_dir: Path, jobs: int) -> str:
    seeds = partial(seeded_runs, work_dir, data_dir / "meld")
    large = planned(work_dir, "sern-meld-teacher", data_dir / "meld")
    run_all([large], jobs=1)
    teacher = Path(str(large.output_dir))
    runs = {
        ("`sern-meld`", "24M"): seeds("sern-meld", 3),
        ("`sern-meld-distilled`", "24M"): seeds("sern-meld-distilled", 3, teacher=teacher),
        ("`sern-meld-large`", "125M"): seeds("sern-meld-large", 1),
    }
    run_all([recipe for recipes in runs.values() for recipe in recipes], jobs)
    rows = [[*name, len(each), figure(each), figure(each, metric="accuracy")] for name, each in runs.items()]
    return table(["MELD", "Parameters", "Seeds", "Weighted F1", "Accuracy"], rows)


def other_corpora(work_dir: Path, data_dir: Path, jobs: int) -> str:
    recipes = {name: planned(work_dir, f"sern-{name}", data_dir / name) for name in ("dailydialog", "emorynlp")}
    run_all(recipes.values(), jobs)
    rows = []
    for name, recipe in recipes.items():
        results = json.loads(Path(str(recipe.output_dir), "test_results.json").read_bytes())
        rows.append([f"`sern-{name}`", *(f"{results[f'test_{key}']:.3f}" for key in OTHER_METRICS)])
    return table(["", *OTHER_METRICS.values()], rows)


def ablation(work_dir: Path, data_dir: Path, jobs: int) -> str:
    plan = partial(planned, work_dir, "sern-iemocap-large", data_dir / "iemocap_tsv", skip_test=True)
    variants = {name: [plan(fold=fold, **changes) for fold in FOLDS] for name, changes in ABLATIONS.items()}
    run_all([recipe for folds in variants.values() for recipe in folds], jobs)
    rows = [[name, *(figure([recipe]) for recipe in folds), figure(folds)] for name, folds in variants.items()]
    return table(["", *(f"Session {fold}" for fold in FOLDS), "Mean"], rows)


if __name__ == "__main__":
    main()
