"""One record for each task. Nothing else compares task names, and nothing here imports PyTorch until it is asked to."""

from dataclasses import dataclass
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

PRETRAINED = Path(__file__).parent / "pretrained"


@dataclass(frozen=True)
class Task:
    name: str
    short_name: str  # for --task
    model_type: str
    architecture: str
    about: str  # for a card, after "This model"
    engine: str  # these four name classes in `models`
    body: str
    model: str
    tokenizer: str
    reads_dialogs: bool = False
    reads_people: bool = False  # their narratives in order, where sentiment reads each alone

    @property
    def bundled(self) -> Path | None:
        return folder if ((folder := PRETRAINED / self.name) / "config.json").is_file() else None

    @property
    def engine_class(self) -> Any:
        return _resolve(self.engine)

    @property
    def body_class(self) -> Any:
        return _resolve(self.body)

    @property
    def model_class(self) -> Any:
        return _resolve(self.model)

    @property
    def tokenizer_class(self) -> Any:
        return _resolve(self.tokenizer)


def _resolve(name: str) -> Any:
    return resolve_name(f"hf_sern.models.{name}")


_HAN = "hierarchical attention network (HAN), after Stappen et al. (2019)."
DIALOG_EMOTION = Task(
    "dialog-emotion",
    "dialog",
    "sern",
    "SERN",
    "labels each turn of a dialog from that turn and the ones before it. It is a SERN, after Partaourides et al. "
    '(2019), "A Self-Attentive Emotion Recognition Network".',
    "engine_dialog:DialogEngine",
    "modeling_sern:SernModel",
    "modeling_sern:SernForTokenClassification",
    "tokenization_sern:SernTokenizer",
    reads_dialogs=True,
)
NARRATIVE_SENTIMENT = Task(
    "narrative-sentiment",
    "narrative",
    "han",
    "HAN",
    f"labels a whole narrative, reading words into sentences and sentences into a story. It is a {_HAN}",
    "engine_narrative:NarrativeEngine",
    "modeling_han:HanModel",
    "modeling_han:HanForSequenceClassification",
    "tokenization_han:HanTokenizer",
)
STATE_OF_MIND = Task(
    "state-of-mind",
    "mind",
    "han-state-of-mind",
    "HAN",
    f"labels a person's state after each of their narratives, from that one and those before it. It is a {_HAN}",
    "engine_narrative:StateOfMindEngine",
    "modeling_han_mind:HanStateOfMindModel",
    "modeling_han_mind:HanForStateOfMind",
    "tokenization_han:HanTokenizer",
    reads_people=True,
)
TASKS = {task.name: task for task in (DIALOG_EMOTION, NARRATIVE_SENTIMENT, STATE_OF_MIND)}


def task_of(model_type: object, model: object) -> Task:
    """The task of the checkpoint `model`, from the `model_type` in its config."""
    for task in TASKS.values():
        if task.model_type == model_type:
            return task
    raise ValueError(f"{model} is no hf_sern model: its model_type is {model_type!r}.")
