"""The parts of a model card that need no training run, and which weights a card is about."""

import hashlib
import json
import re
from collections.abc import Iterable, Sequence
from typing import Any

from huggingface_hub import ModelCardData

from ..models.engine_heads import NUMBER, ONE_LABEL, Head
from ..models.modeling_digest import rounded_digest
from ..tasks import TASKS, Task

CARD = "README.md"
PICTURE = "confusion_matrix.png"  # in the folders of release 0.2
RECIPE = "recipe.yaml"
# They describe one set of weights, and go only where those go.
RUN_FILES = (PICTURE, RECIPE, "validation_results.json", "test_results.json")

_STAMP = re.compile(r"<!-- hf_sern: this card is about the weights (\w+)\. Keep this line\. -->")
_USAGE = re.compile(r'^(pipe = pipeline\("[\w-]+").*\)', re.MULTILINE)


def card_text(
    model: Any, title: str | None = None, run: str | None = None, limits: Sequence[str] = (), **metadata: Any
) -> str:
    """A whole card. `run` holds the sections about a training run; without it, the card claims no results."""
    config, task = model.config, TASKS[model.pipeline_class.task_name]
    title = title or f"A model for {task.name}"
    origins = getattr(config, "origins", [])
    data = ModelCardData(
        library_name="transformers",
        pipeline_tag="other",
        tags=["hf_sern", task.name, "text-classification", "custom_code"],
        license="other",
        license_name="terms-of-the-training-data",
        inference=False,  # the Hub's widget knows only stock pipelines
        model_name=title if run else None,
        **metadata,
    )
    terms = [
        (f"[{each['title']}]({each['url']})" if each["url"] else each["title"], each["credit"], each["licence"])
        for each in origins
    ]
    if run is None:
        terms.append(("any data that they were trained on elsewhere", "its owner", "its owner's terms"))
    sections = [
        f"---\n{data.to_yaml()}\n---",
        f"<!-- hf_sern: this card is about the weights {stamp(model)}. Keep this line. -->",
        f"# {title}",
        f"This model {task.about}",
        f"It gives {_described(config.main_head)}. Parameters: {model.num_parameters():,}.",
        *(f"As {as_text(name)}, it gives {_described(head)}." for name, head in config.named_heads.items()),
        "## Use",
        f'```python\nimport hf_sern\nfrom transformers import pipeline\n\npipe = pipeline("{task.name}", model=".")\n'
        f"print(pipe({_example(task, config)}))\n```",
        "A saved or pushed copy also runs without hf_sern, as `pipeline(model=..., trust_remote_code=True)`. It then "
        f"needs {'torch and transformers' if task.reads_dialogs else 'torch, transformers and sentencex'}.",
        run or "## Results\n\nNo results were recorded for these weights. `hf-sern evaluate` scores them on your data.",
        "## Limits",
        "\n".join(f"- {limit}" for limit in [*_limits(task, config), *limits]),
        "## Terms of use",
        "The code is under Apache-2.0. That licence does not cover the weights, which are subject to the terms of all "
        "that they were made from:",
        table(["made from", "credit", "terms"], terms),
    ]
    return "\n\n".join(sections) + "\n"


def stamp(model: Any) -> str:
    """Ties a card to the weights and labels that it is about."""
    return hashlib.sha256(rounded_digest(model) + ascii(model.config.labels).encode()).hexdigest()[:16]


def stamp_of(card: str) -> str | None:
    """The weights that a card is about. None for a card that someone else wrote."""
    found = _STAMP.search(card)
    return found[1] if found else None


def pointed_at(card: str, model: str | None) -> str:
    """The card, with an example that loads `model`, or the task's bundled model."""
    return _USAGE.sub(lambda found: found[1] + (f', model="{model}")' if model else ")"), card)


def as_text(name: str) -> str:
    """A user's label, such that Markdown shows it as it is."""
    return re.sub(r"[^\w ]|_", lambda found: f"&#{ord(found[0])};" if found[0].isascii() else found[0], name)


def table(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> str:
    return "\n".join(f"| {' | '.join(map(str, row))} |" for row in [header, ["---"] * len(header), *rows])


def _described(head: Head) -> str:
    if head.problem_type == NUMBER:
        return "a number" + (f" from {head.bounds[0]:g} to {head.bounds[1]:g}" if head.bounds else "")
    return f"{'one' if head.problem_type == ONE_LABEL else 'any'} of the labels {', '.join(map(as_text, head.labels))}"


def _example(task: Task, config: Any) -> str:
    example: object = "I was nervous all week. Then the letter came, and we danced in the kitchen."
    if task.reads_dialogs:
        example = [{"speaker": "Ana", "text": "I got the job!"}, {"speaker": "Ben", "text": "No way, really?"}]
    elif task.reads_people:
        example = {**({"baseline": config.labels[0]} if config.needs_baseline else {}), "narratives": [example]}
    return json.dumps(example, ensure_ascii=False)


def _limits(task: Task, config: Any) -> list[str]:
    limits = [
        "It reads text alone and guesses how it would be labelled. It cannot know what anyone feels, so base no "
        "decision about a person on it.",
        "It is less accurate on text that differs from its training data in language, setting or style.",
    ]
    if not task.reads_dialogs:
        limits.insert(0, "**This is no diagnostic tool.** Do not use it to assess anyone's mental health.")
    elif config.remembered_turns:
        limits.append(f"A turn attends to the {config.remembered_turns} turns before it, and to none that follow.")
    if config.scripts:
        limits.append(f"Writing systems seen in training: {', '.join(config.scripts).title()}. Others get a warning.")
    if config.encoder_config is None:
        limits.append("It knows only the words of its training text. `tokenizer.json` lists them, names included.")
    return limits
