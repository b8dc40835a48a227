"""The bundled dialog model's card, and what its weights are made from."""

import json
from pathlib import Path

from huggingface_hub import EvalResult

from hf_sern import SernForTokenClassification
from hf_sern.hub.card import CARD, card_text, table

from .figures import Results
from .languages import LANGUAGES
from .lines import EMOTIONS
from .teachers import MULTILINGUAL

_SOURCES = [
    ("MELD", "Poria et al. (2019)", "GPL-3.0", "declare-lab/MELD"),
    ("GoEmotions", "Demszky et al. (2020)", "CC BY 4.0", "google-research/google-research"),
    ("BRIGHTER", "Muhammad et al. (2025)", "CC BY 4.0", "emotion-analysis-project/SemEval2025-Task11"),
    ("XED", "Öhman et al. (2020)", "CC BY 4.0", "Helsinki-NLP/XED"),
    ("Topical-Chat", "Gopalakrishnan et al. (2019)", "CDLA-Sharing-1.0", "alexa/Topical-Chat"),
    ("BANKING77", "Casanueva et al. (2020)", "CC BY 4.0", "PolyAI-LDN/task-specific-datasets"),
    ("EmoBank", "Buechel and Hahn (2017)", "CC BY-SA 4.0", "JULIELab/EmoBank"),
    ("Real World Worry", "Kleinberg et al. (2020)", "GPL-3.0", "ben-aaron188/covid19worry"),
    ("Ecological essays", "SemEval-2026 Task 2", "CC0", "semeval2026task2/EmotionValArouTimeVariation2026"),
    ("wordfreq's word lists", "Speer (2022)", "CC BY-SA 4.0", "rspeer/wordfreq"),
]
_MODELS = {MULTILINGUAL: "Apache-2.0", "sentence-transformers/all-MiniLM-L6-v2": "Apache-2.0"}
_MODELS["FacebookAI/roberta-base"] = "MIT"  # these two made the released model, which is a teacher
ORIGINS = [
    dict(zip(("title", "credit", "licence", "url"), fields, strict=True))
    for fields in [
        *((*fields, f"https://github.com/{repository}") for *fields, repository in _SOURCES),
        ("model-written, model-labelled chats and diary entries", "hf_sern", "Apache-2.0", None),
        *((name, "see its card", licence, f"https://huggingface.co/{name}") for name, licence in _MODELS.items()),
    ]
]
FAILURES = [  # as the behaviour cases show them
    "Sarcasm is sometimes taken at its word, and polite frustration read as neutral.",
    'A plain account of a problem, such as "The app does not open", often counts as sadness, also outside '
    "support chats.",
    "A typo or a stretched word can give a wrong emotion.",
    "`feelings` learned mostly from English, and is measured only there. `arousal` is not measured on dialogs.",
]


def write_dialog_card(folder: Path, model: SernForTokenClassification, results: Results, split: str) -> None:
    """The figures are kept beside the card, for the docs."""
    (folder / f"{split}_results.json").write_text(json.dumps(results, indent=1), encoding="utf-8")
    (folder / CARD).write_text(dialog_card(model, results, split), encoding="utf-8")


def dialog_card(model: SernForTokenClassification, results: Results, split: str) -> str:
    per_label = [
        [label, *(f"{score:.3f}" for score in scores), f"{count:,.0f}"]
        for label, (*scores, count) in zip(EMOTIONS, results["per_label"], strict=True)
    ]
    run = [
        "## Results",
        f"On the {split} splits, for the one set of weights. MAIA and DailyDialog were never trained on.",
        table(["", split], [[name, f"{value:.3f}"] for name, value in results["headline"].items()]),
        table(["label (MELD)", "precision", "recall", "F1", "turns"], per_label),
        table(
            ["MELD", *EMOTIONS],
            [[f"true {name}", *row] for name, row in zip(EMOTIONS, results["confusion"], strict=True)],
        ),
        "## Languages",
        language_table(results),
        "hf_sern's docs/bundled.md says how each figure is measured, and how the model is made.",
    ]
    weighted_f1 = EvalResult(
        task_type="text-classification",
        task_name="dialog-emotion",
        dataset_type="meld",
        dataset_name="MELD",
        dataset_split=split,
        metric_type="f1",
        metric_name="Weighted F1",
        metric_value=round(results["headline"]["MELD, weighted F1"], 4),
    )
    title = f"SERN for emotion in dialogs, in {len(LANGUAGES)} languages"
    metadata = {"language": list(LANGUAGES), "base_model": MULTILINGUAL, "eval_results": [weighted_f1]}
    return card_text(model, title, "\n\n".join(run), FAILURES, **metadata)


def language_table(results: Results) -> str:
    def cell(found: list[float] | None) -> str:
        return "none" if found is None else f"{found[1]:.2f}, {found[2]:.2f} ({found[0]})"

    rows = [
        [
            language.name,
            " and ".join(f"{results['brighter'][name]:.2f}" for name in language.brighter) or "none",
            cell(results["agreement"].get(code)),
            cell(results["written"].get(code)),
        ]
        for code, language in LANGUAGES.items()
    ]
    both = "same label, r of valence (lines)"
    return table(["", "BRIGHTER: macro F1", f"against English: {both}", f"model-labelled chats: {both}"], rows)
