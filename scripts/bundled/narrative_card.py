"""The cards of the two narrative models."""

import json
from pathlib import Path
from typing import Any

from transformers import pipeline

from hf_sern.hub.card import CARD, card_text, table
from hf_sern.tasks import TASKS

from .languages import LANGUAGES
from .narrative_figures import mind_figures, narrative_outcomes, sentiment_figures
from .teachers import MULTILINGUAL

Figures = dict[str, dict[str, Any]]

ABOUT = {
    "narrative-sentiment": (
        "a narrative's sentiment",
        "The second table's cases are model-written and model-labelled.",
    ),
    "state-of-mind": ("state of mind over a diary", "They are on Ecological Essays, by SemEval-2026 Task 2's score."),
}
FAILURES = [
    "**It is no risk tool either.** A calm or a cheerful score does not mean that anyone is safe.",
    "It is measured on people's own narratives in English alone. For the other languages, see the dialog model's card.",
    "A loss that ends in relief can read as positive, and calm despair as neutral or mildly positive.",
    "Good news that is told without a feeling, such as a clear scan, can read as negative. Sarcasm is misread too.",
    "One feeling among thousands of plain sentences moves the score only a little.",
    "`arousal` is mostly how energetic a writer feels, and is much less accurate than `valence`.",
]


def narrative_results(pipe: Any, data_dir: Path, split: str) -> dict[str, Figures]:
    """Each table of figures, by its name in the docs."""
    if TASKS[pipe.task_name].reads_people:
        return {"state of mind": mind_figures(pipe, data_dir, split)}
    behaviour = {group: {"right": f"{sum(each)} of {len(each)}"} for group, each in narrative_outcomes(pipe).items()}
    return {"sentiment": sentiment_figures(pipe, data_dir, split), "behaviour": behaviour}


def write_narrative_card(folder: Path, task: str, data_dir: Path, split: str) -> None:
    """Scores the checkpoint through the default pipeline. The figures are also kept beside it."""
    pipe = pipeline(task, model=str(folder))
    results, (title, method) = narrative_results(pipe, data_dir, split), ABOUT[task]
    (folder / f"{split}_results.json").write_text(json.dumps(results, indent=1), encoding="utf-8")
    run = [
        "## Results",
        f"On the {split} splits, for the one set of weights. {method}",
        *map(figures_table, results.values()),
        "hf_sern's docs/narratives.md says how each figure is measured, and how the model is made.",
    ]
    metadata = {"language": list(LANGUAGES), "base_model": MULTILINGUAL}
    card = card_text(pipe.model, f"HAN for {title}", "\n\n".join(run), FAILURES, **metadata)
    (folder / CARD).write_text(card, encoding="utf-8")


def figures_table(figures: Figures) -> str:
    rows = [
        [name, *(f"{cell:.3f}" if isinstance(cell, float) else cell for cell in cells.values())]
        for name, cells in figures.items()
    ]
    return table(["", *next(iter(figures.values()))], rows)
