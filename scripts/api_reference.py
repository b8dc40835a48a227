"""Write docs/api.md from the docstrings of the public names."""

import inspect
import re
from collections.abc import Iterator
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

PAGE = Path(__file__).parents[1] / "docs/api.md"
PREAMBLE = """import pandas as pd
from transformers import pipeline

import hf_sern

emotions = pipeline("dialog-emotion")"""
# A name after a class, with a dot before it, is one of its methods.
PUBLIC = {
    "Pipelines": {
        "hf_sern.models.pipeline_dialog": "DialogEmotionPipeline .conversation .advance .annotate .push_to_hub",
        "hf_sern.models.engine_dialog": "Conversation .add .to_bytes",
        "hf_sern.models.pipeline_narrative": "NarrativeSentimentPipeline StateOfMindPipeline",
        "hf_sern.runtime.loading": "load_engine",
    },
    "Files and reports": {"hf_sern": "read report", "hf_sern.report.triage": "worst"},
    "Configs": {
        "hf_sern.models.configuration_base": "TextModelConfig",
        "hf_sern.models.engine_heads": "Head",
        "hf_sern": "SernConfig HanConfig HanStateOfMindConfig",
    },
    "Models": {
        "hf_sern": "SernModel .forward .standardise_on SernForTokenClassification .forward HanModel .forward "
        ".standardise_on HanForSequenceClassification .forward HanStateOfMindModel .forward HanForStateOfMind .forward",
    },
    "Tokenizers": {
        "hf_sern": "SernTokenizer .from_texts .encode_dialog .encode_dialogs HanTokenizer .__call__ .encode_narrative "
        ".encode_person collate",
    },
    "Training": {
        "hf_sern.corpora": "load_dialogs load_narratives label_names",
        "hf_sern.training.recipe": "load_recipe",
        "hf_sern.training.run": "train",
        "hf_sern.training.metrics": "EmotionMetrics",
        "hf_sern.training.cards": "write_card",
        "hf_sern": "TrainingArguments",
    },
}


def entries(section: str) -> Iterator[tuple[str, str, Any]]:
    """The module to import from, the name, and the class or function."""
    for module, names in PUBLIC[section].items():
        owner = ""
        for name in names.split():
            name, owner = (owner + name, owner) if name.startswith(".") else (name, name)
            found = resolve_name(f"{module}:{name}")
            yield module, name, resolve_name("hf_sern.report.page:report") if inspect.ismodule(found) else found


def reference() -> str:
    parts = [
        "# API reference",
        "`scripts/api_reference.py` writes this page from the docstrings. The tests run its examples, in a folder that "
        "has `examples/`, after these lines and the imports that the entries show:",
        f"```python\n{PREAMBLE}\n```",
    ]
    for section in PUBLIC:
        parts.append(f"## {section}")
        for module, name, found in entries(section):
            lines = [] if "." in name else [f"from {module} import {name}"]
            if not inspect.isclass(found):
                lines.append(name.rpartition(".")[2] + _signature(found))
            parts += [f"{'####' if '.' in name else '###'} `{name}`", "```py\n{}\n```".format("\n".join(lines))]
            parts += map(_markdown, re.split(r"\n\n(?=\S)", inspect.cleandoc(found.__doc__)))
    return "\n\n".join(parts) + "\n"


def parameters(function: Any) -> list[inspect.Parameter]:
    return [each for name, each in inspect.signature(function).parameters.items() if name not in ("self", "_")]


def _signature(function: Any) -> str:
    return str(inspect.Signature([each.replace(annotation=each.empty) for each in parameters(function)]))


def _markdown(paragraph: str) -> str:
    title, _, body = paragraph.partition("\n")
    if paragraph.startswith(">>>"):
        return f"```pycon\n{paragraph}\n```"
    if title == "Args:":
        items = re.findall(r"^    ([^\s:][^:]*): (.*(?:\n     .*)*)", body, re.MULTILINE)
        return "\n".join(f"- `{names.replace(', ', '`, `')}`: {' '.join(text.split())}" for names, text in items)
    if title in ("Returns:", "Raises:"):
        return f"**{title}** {' '.join(body.split())}"
    return paragraph


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")
