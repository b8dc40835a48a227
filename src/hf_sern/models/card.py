"""The parts of a model card that need no training run, and which weights a card is about."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from huggingface_hub import ModelCardData

CARD = "README.md"
PICTURE = "confusion_matrix.png"
RECIPE = "recipe.yaml"
# They describe one set of weights, and go only where those go.
RUN_FILES = (PICTURE, RECIPE, "validation_results.json", "test_results.json")

ABOUT = {
    "dialog-emotion": "labels each turn of a dialog from that turn and the ones before it. It is a SERN, after "
    'Partaourides et al. (2019), "A Self-Attentive Emotion Recognition Network".',
    "narrative-sentiment": "labels a whole narrative, reading words into sentences and sentences into a story. It is a "
    "hierarchical attention network (HAN), after Stappen et al. (2019).",
    "state-of-mind": "labels a person's state after each of their narratives, given their state before the first. It "
    "is a hierarchical attention network (HAN), after Stappen et al. (2019).",
}
_STAMP = re.compile(r"<!-- hf_sern: this card is about the weights (\w+)\. Keep this line\. -->")
_USAGE = re.compile(r'^(pipe = pipeline\("[\w-]+").*\)', re.MULTILINE)


def card_text(
    model: Any, title: str | None = None, run: str | None = None, limits: Sequence[str] = (), **metadata: Any
) -> str:
    """A whole card. `run` holds the sections about a training run; without it, the card claims no results."""
    config, task = model.config, model.pipeline_class.task_name
    title = title or f"A model for {task}"
    origins = getattr(config, "origins", [])
    data = ModelCardData(
        library_name="transformers",
        pipeline_tag="text-classification",
        tags=["hf_sern", task, "custom_code"],
        license="other",
        license_name="terms-of-the-training-data",
        inference=False,  # the Hub's widget would run the stock pipeline of that tag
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
        f"<!-- hf_sern: this card is about the weights {model.stamp()}. Keep this line. -->",
        f"# {title}",
        f"This model {ABOUT[task]}",
        f"Labels: {', '.join(map(as_text, config.labels))}. Parameters: {model.num_parameters():,}.",
        "## Use",
        f'```python\nimport hf_sern\nfrom transformers import pipeline\n\npipe = pipeline("{task}", model=".")\n'
        f"print(pipe({_example(task, config.labels)}))\n```",
        "A saved or pushed copy also runs without hf_sern, as `pipeline(model=..., trust_remote_code=True)`. It then "
        f"needs {'torch and transformers' if task == 'dialog-emotion' else 'torch, transformers and sentencex'}.",
        run or "## Results\n\nNo results were recorded for these weights. `hf-sern evaluate` scores them on your data.",
        "## Limits",
        "\n".join(f"- {limit}" for limit in [*_limits(task, config), *limits]),
        "## Terms of use",
        "The code is under Apache-2.0. That licence does not cover the weights, which are subject to the terms of all "
        "that they were made from:",
        table(["made from", "credit", "terms"], terms),
    ]
    return "\n\n".join(sections) + "\n"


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


def _example(task: str, labels: Sequence[str]) -> str:
    story = "I was nervous all week. Then the letter came, and we danced in the kitchen."
    examples: Mapping[str, Any] = {
        "dialog-emotion": [{"speaker": "Ana", "text": "I got the job!"}, {"speaker": "Ben", "text": "No way, really?"}],
        "narrative-sentiment": story,
        "state-of-mind": {"baseline": labels[0], "narratives": [story]},
    }
    return json.dumps(examples[task], ensure_ascii=False)


def _limits(task: str, config: Any) -> list[str]:
    limits = [
        "It reads text alone and guesses how it would be labelled. It cannot know what anyone feels, so base no "
        "decision about a person on it.",
        "It is less accurate on text that differs from its training data in language, setting or style.",
    ]
    if task != "dialog-emotion":
        limits.insert(0, "**This is no diagnostic tool.** Do not use it to assess anyone's mental health.")
    elif config.remembered_turns:
        limits.append(f"A turn attends to the {config.remembered_turns} turns before it, and to none that follow.")
    if config.scripts:
        limits.append(f"Writing systems seen in training: {', '.join(config.scripts).title()}. Others get a warning.")
    if config.encoder_config is None:
        limits.append("It knows only the words of its training text. `tokenizer.json` lists them, names included.")
    return limits
