"""MAIA (Mendonça et al., 2023): real support chats. They are for measuring: no model that ships learns from them."""

import json
from pathlib import Path
from typing import NamedTuple

PARTS = {"validation": ["de_client_02"], "test": ["pt_br_client_04", "pt_pt_client_03"]}
UNHAPPY = ("disappointment", "frustration", "anger", "anxiety")


class Sentence(NamedTuple):
    speaker: str  # customer or agent
    text: str
    emotion: str | None

    @property
    def is_unhappy(self) -> bool:
        return self.speaker == "customer" and self.emotion in UNHAPPY


def read_maia(folder: Path, split: str, english: bool) -> list[list[Sentence]]:
    """Each chat, a sentence a turn, all in English or all in the customer's language."""
    emotions = (folder / "labels.txt").read_text(encoding="utf-8").split()

    def sentences(turn: dict) -> list[Sentence]:
        is_customer = turn["floor"] == "inbound"
        texts = turn["text_mt" if is_customer == english else "text_src"]
        return [
            Sentence("customer" if is_customer else "agent", text, None if number is None else emotions[number])
            for text, number in zip(texts, turn["Emotion"], strict=True)
        ]

    return [
        [sentence for turn in chat["turns"] for sentence in sentences(turn)]
        for part in PARTS[split]
        for chat in json.loads((folder / f"{part}_a.json").read_bytes())
    ]
