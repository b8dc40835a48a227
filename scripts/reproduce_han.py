"""Regenerate the tables of docs/han-paper.md on the public stand-ins for USoMS. Run it again to resume."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np
from baselines import copied_baseline, svm_predictions
from experiments import argument_parser, mean_and_spread, planned, predictions, run_all, scores, table, write_tables

from hf_sern.corpora import SPLITS
from hf_sern.corpora.documents import all_labels, load_documents
from hf_sern.training.recipe import Recipe

SEEDS, FOLDS, TARGETS = range(3), range(5), ("empathy", "distress")
ENCODERS = {"fc": "FC", "gru": "GRU", "bigru": "BiGRU"}
PAPER_TABLE_1 = {"fc": ("0.814", "0.852"), "gru": ("0.865", "0.885"), "bigru": ("0.878", "0.910")}
TABLE_2 = {"AttFC-SEA": ("fc", "SEA"), "AttGRU-SEA": ("gru", "SEA"), "AttBiGRU-SE": ("bigru", "SE")}
BOOTSTRAP_SAMPLES = 5000

Predictions = dict[str, np.ndarray]


def main() -> None:
    parser = argument_parser(__doc__, "holds movie_reviews, empathic_reactions and brighter_de")
    parts = {"table 1": table_1, "sentiment": sentiment, "state of mind": state_of_mind}
    parser.add_argument("--tables", nargs="+", choices=list(parts), default=list(parts))
    arguments = parser.parse_args()
    for name in arguments.tables:
        write_tables("han-paper.md", {name: parts[name](arguments.work_dir, arguments.data_dir, arguments.jobs)})


def uar(run: Predictions) -> float:
    return scores(run["predicted"], run["true"])["uar"]


def summary(recipes: Sequence[Recipe]) -> str:
    return mean_and_spread([uar(predictions(recipe)) for recipe in recipes])


def table_1(work_dir: Path, data_dir: Path, jobs: int) -> str:
    plan = partial(planned, work_dir, "han-reviews-paper", data_dir / "movie_reviews")
    cells = {
        (encoder, pooling): [
            plan(
                word_encoder=encoder,
                sentence_encoder=encoder,
                word_pooling=pooling,
                sentence_pooling=pooling,
                seed=seed,
            )
            for seed in (SEEDS if (encoder, pooling) == ("bigru", "attention") else [0])
        ]
        for encoder in reversed(ENCODERS)
        for pooling in ("attention", "last")
    }
    run_all([recipe for recipes in cells.values() for recipe in recipes], jobs)
    rows = [
        [
            name,
            summary(cells[encoder, "last"]),
            summary(cells[encoder, "attention"]),
            " / ".join(PAPER_TABLE_1[encoder]),
        ]
        for encoder, name in ENCODERS.items()
    ]
    return table(["Encoder", "Without attention", "With attention", "Paper on USoMS: without / with"], rows)


def sentiment(work_dir: Path, data_dir: Path, jobs: int) -> str:
    runs = {
        "Movie reviews, `han-reviews`": [
            planned(work_dir, "han-reviews", data_dir / "movie_reviews", seed=seed) for seed in SEEDS
        ],
        "German comments, `han-german`": [
            planned(work_dir, "han-german", data_dir / "brighter_de", seed=seed) for seed in SEEDS
        ],
    }
    for seed in SEEDS:  # the first seed leaves the frozen encoder's vectors for the others
        run_all([recipes[seed] for recipes in runs.values()], jobs)
    rows = []
    for name, recipes in runs.items():
        documents, heads = load_documents(
            recipes[0].task, recipes[0].corpus, recipes[0].data_dir, SPLITS, **recipes[0].data
        )
        labels = heads["label"].labels
        predicted = svm_predictions(documents["train"], documents["validation"], documents["test"], labels, True)
        svm = {"predicted": predicted, "true": all_labels(documents["test"], labels)}
        rows.append([name, f"{uar(svm):.3f}", summary(recipes)])
    return table(["Corpus and recipe", "TF-IDF SVM", "HAN"], rows)


def state_of_mind(work_dir: Path, data_dir: Path, jobs: int) -> str:
    corpus = data_dir / "empathic_reactions"
    variants: dict[str, tuple[str, dict[str, object]]] = {
        name + ("" if layer else ", no sequence layer"): (
            "han-empathy-paper",
            {"word_encoder": encoder, "sentence_encoder": encoder, "sharing": sharing, "sequence_layer": layer},
        )
        for layer in (True, False)
        for name, (encoder, sharing) in TABLE_2.items()
    }
    variants["`han-empathy`"] = "han-empathy", {}
    recipes = {
        (name, target): [planned(work_dir, recipe, corpus, **overrides, target=target, fold=fold) for fold in FOLDS]
        for name, (recipe, overrides) in variants.items()
        for target in TARGETS
    }
    run_all([recipe for folds in recipes.values() for recipe in folds], jobs)
    results = {target: baselines(corpus, target) for target in TARGETS}
    for (name, target), folds in recipes.items():
        results[target][name] = pooled([predictions(recipe) for recipe in folds])
    rows = [
        [
            name,
            *(
                cell
                for each in results.values()
                for cell in (f"{uar(each[name]):.3f}", gain(each[name], each["Copy y0"]))
            ),
        ]
        for name in results[TARGETS[0]]
    ]
    return table(["", "Empathy", "gain over copying y0", "Distress", "gain over copying y0"], rows)


def baselines(corpus: Path, target: str) -> dict[str, Predictions]:
    folds: dict[str, list[Predictions]] = {}
    for fold in FOLDS:
        documents, heads = load_documents(
            "state-of-mind", "empathic_reactions", corpus, SPLITS, target=target, fold=fold
        )
        labels = heads["label"].labels
        svm = partial(
            svm_predictions, documents["train"], documents["validation"], documents["test"], labels, balanced=True
        )
        truth = {
            "document": np.array([document.name for document in documents["test"] for _ in document.ids]),
            "true": all_labels(documents["test"], labels),
        }
        guesses = {
            "Copy y0": copied_baseline(documents["test"], labels),
            "TF-IDF SVM": svm(),
            "y0 + TF-IDF SVM": svm(with_baseline=True),
        }
        for name, predicted in guesses.items():
            folds.setdefault(name, []).append({**truth, "predicted": predicted})
    return {name: pooled(runs) for name, runs in folds.items()}


def pooled(folds: list[Predictions]) -> Predictions:
    return {key: np.concatenate([fold[key] for fold in folds]) for key in folds[0]}


def gain(run: Predictions, reference: Predictions) -> str:
    """The difference in UAR, with its 95% interval from resampling people."""
    if run is reference:
        return ""
    people, person = np.unique(run["document"], return_inverse=True)
    draws = np.random.default_rng(0).multinomial(len(people), np.full(len(people), 1 / len(people)), BOOTSTRAP_SAMPLES)
    weights, true = draws[:, person], run["true"]
    lead = (run["predicted"] == true).astype(float) - (reference["predicted"] == true)
    gains = np.mean([weights @ (lead * (true == c)) / (weights @ (true == c)) for c in np.unique(true)], 0)
    low, high = np.percentile(gains, [2.5, 97.5])
    return f"{uar(run) - uar(reference):+.3f} ({low:+.3f} to {high:+.3f})"


if __name__ == "__main__":
    main()
