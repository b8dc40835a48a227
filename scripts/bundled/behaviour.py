"""Runs the behaviour cases in tests/bundled, which are kept out of all training text."""

from pathlib import Path
from typing import Any

import yaml

from .lines import NEGATIVE

CASES = Path(__file__).parents[2] / "tests" / "bundled"


def cases(name: str) -> dict[str, Any]:
    return yaml.safe_load((CASES / f"{name}_cases.yaml").read_bytes())


def dialog_outcomes(emotions: Any) -> dict[str, list[bool]]:
    """Whether each case of each group came out right."""

    def is_right(dialog: list[str], labels: list[str]) -> bool:
        return emotions(dialog)[-1]["label"] in labels

    def reads_differently(reply: str, good_news: list[str], bad_news: list[str]) -> bool:
        good, bad = (emotions([*news, reply])[-1]["scores"] for news in (good_news, bad_news))
        return good["joy"] > bad["joy"] and sum(bad[label] - good[label] for label in NEGATIVE) > 0.1

    outcomes = {
        group: [reads_differently(*case) if group == "context" else is_right(*case) for case in each]
        for group, each in cases("dialog").items()
    }
    outcomes["one furious sentence after ten"] = [
        is_right([f"{each['plain']} {sentence}"], list(NEGATIVE))
        for each in cases("long_turn").values()
        for sentence in each["furious"]
    ]
    return outcomes
