"""Regenerate the tables of docs/accuracy.md: SERN on pretrained encoders. Run it again to resume."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from build_bundled import teacher_folder
from experiments import argument_parser, mean_and_spread, planned, predictions, run_all, scores, table, write_tables

from hf_sern.training.recipe import Recipe

FOLDS = (2, 3, 4)
ON_FROZEN_TEACHER = {"encoder": None, "freeze": "encoder", "epochs": 20}
ABLATIONS: dict[str, dict[str, Any]] = {
    "all parts": {},
    "no speakers": {"speaker_aware": False},
    "no residual path": {"residual": False},
    "no history": {"dialog_encoder": "none", "attention_score": "none", "speaker_aware": False, "residual": False},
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


def weighted_f1(recipes: Sequence[Recipe], dialogs: str = "") -> str:
    """Of the dialogs with that in their id."""
    figures = []
    for run in map(predictions, recipes):
        chosen = [dialogs in name for name in run["case"]]
        figures.append(scores(run["predicted"][chosen], run["true"][chosen])["weighted_f1"])
    return mean_and_spread(figures)


def iemocap(work_dir: Path, data_dir: Path, jobs: int) -> str:
    def seeds(name: str, count: int) -> list[Recipe]:
        return [planned(work_dir, name, data_dir / "iemocap_tsv", seed=seed) for seed in range(count)]

    runs = {"`sern-iemocap`": seeds("sern-iemocap", 3), "`sern-iemocap-large`": seeds("sern-iemocap-large", 2)}
    run_all([recipe for recipes in runs.values() for recipe in recipes], jobs)
    rows = [
        [name, len(each), *(weighted_f1(each, part) for part in ("", "script", "impro"))] for name, each in runs.items()
    ]
    return table(["IEMOCAP", "Seeds", "Weighted F1", "scripted", "improvised"], rows)


def meld(work_dir: Path, data_dir: Path, jobs: int) -> str:
    from_teacher = {"init_from": teacher_folder(work_dir, data_dir), "encoder_learning_rate": 1e-5}
    runs = {
        "`sern-meld`": [planned(work_dir, "sern-meld", data_dir / "meld", seed=seed) for seed in range(3)],
        "the same from `sern-teacher`, with an encoder rate of 0.00001": [
            planned(work_dir, "sern-meld", data_dir / "meld", seed=seed, **from_teacher) for seed in range(2)
        ],
    }
    run_all([recipe for recipes in runs.values() for recipe in recipes], jobs)
    return table(
        ["MELD", "Seeds", "Weighted F1"], [[name, len(each), weighted_f1(each)] for name, each in runs.items()]
    )


def other_corpora(work_dir: Path, data_dir: Path, jobs: int) -> str:
    recipes = {name: planned(work_dir, f"sern-{name}", data_dir / name) for name in ("dailydialog", "emorynlp")}
    run_all(recipes.values(), jobs)
    rows = []
    for name, recipe in recipes.items():
        results = json.loads(Path(str(recipe.output_dir), "test_results.json").read_bytes())
        rows.append([f"`sern-{name}`", *(f"{results[f'test_{key}']:.3f}" for key in OTHER_METRICS)])
    return table(["", *OTHER_METRICS.values()], rows)


def ablation(work_dir: Path, data_dir: Path, jobs: int) -> str:
    start = ON_FROZEN_TEACHER | {"init_from": teacher_folder(work_dir, data_dir), "skip_test": True}
    variants = {
        name: [
            planned(work_dir, "sern-iemocap", data_dir / "iemocap_tsv", fold=fold, **start | changes) for fold in FOLDS
        ]
        for name, changes in ABLATIONS.items()
    }
    run_all([recipe for folds in variants.values() for recipe in folds], jobs)
    rows = [
        [name, *(weighted_f1([recipe]) for recipe in folds), weighted_f1(folds)] for name, folds in variants.items()
    ]
    return table(["", *(f"Session {fold}" for fold in FOLDS), "Mean"], rows)


if __name__ == "__main__":
    main()
