"""What the bundled dialog model and its teacher learn from. Validation and test are MELD's.

The teacher's part is small and labelled. The student's has far more text, much of which only the teacher labels.
"""

import gzip
import json
import random
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import ClassVar, NamedTuple

from .builder import Choices, DialogBuilder, Source
from .friends import Meld
from .reading import look_up, read_lines, visible_files
from .schema import Dialog, Turn
from .short_texts import read_goemotions, read_xed
from .typing_noise import SYMBOLS, as_typed, with_symbol

WRITTEN_CHATS = Path(__file__).with_name("written_chats")
# The writers' other labels are mostly about the trivia that they were given to talk about.
TOPICAL_CHAT = {"Neutral": "neutral", "Curious to dive deeper": "neutral"}
# For the teacher, who is slow: at most this many comments of one of GoEmotions' 28 kinds.
MOST_NEUTRAL, MOST_OF_OTHER_KINDS = 5000, 900
CHAINED = 6  # short dialogs are also strung together, so that the model meets long ones and changes of subject


class Line(NamedTuple):
    speaker: str
    text: str
    label: str | None


Chat = list[Line]


class EmotionMix(DialogBuilder):
    source = Source(
        title="a mix of MELD, GoEmotions, XED, Topical-Chat and model-written, model-labelled chats",
        credit="Poria et al. (2019), Demszky et al. (2020), Öhman et al. (2020), Gopalakrishnan et al. (2019)",
        licence="GPL-3.0 (MELD), CC BY 4.0 (GoEmotions, XED), CDLA-Sharing-1.0 (Topical-Chat), Apache-2.0 (the chats)",
        url=None,
    )
    layout = (
        "meld/{train,dev,test}_sent_emo.csv (github.com/declare-lab/MELD), goemotions/train.tsv, emotions.txt and "
        "ekman_mapping.json (github.com/google-research/google-research), xed/{en-annotated.tsv,neu_en.txt} "
        "(github.com/Helsinki-NLP/XED) and topical_chat/valid_rare.json.gz (github.com/alexa/Topical-Chat, gzipped)"
    )
    labels = Meld.labels
    choices: ClassVar[Choices] = DialogBuilder.choices | {"part": ("student", "teacher")}

    def files(self, split: str) -> list[Path]:
        return self._meld(split).files(split) + (self._other_files() if split == "train" else [])

    def read(self, split: str) -> list[Dialog]:
        meld = self._meld(split).read(split)
        if split != "train":
            return meld
        scenes = [[Line(turn["speaker"], turn["text"], turn["label"]) for turn in scene["turns"]] for scene in meld]
        return [
            Dialog(
                id=f"{source}_{index}",
                turns=[
                    Turn(id=f"{source}_{index}_{place}", speaker=speaker, text=text, label=label)
                    for place, (speaker, text, label) in enumerate(chat)
                ],
            )
            for source, chats in self._sources(scenes).items()
            for index, chat in enumerate(chats)
        ]

    def _meld(self, split: str) -> Meld:
        return Meld(self.find("meld"), splits=[split])

    def _other_files(self) -> list[Path]:
        names = ["goemotions/train.tsv", "goemotions/emotions.txt", "goemotions/ekman_mapping.json"]
        names += ["xed/en-annotated.tsv", "xed/neu_en.txt", "topical_chat/valid_rare.json.gz"]
        return [self.find(name) for name in names]

    def _sources(self, meld: list[Chat]) -> dict[str, list[Chat]]:
        files, rng, written = self._other_files(), random.Random(0), written_chats()
        comments = list(ekman_comments(*files[:3]))
        subtitles = [Line("A", text, None) for _, text, _ in read_xed(*files[3:5])]
        topical = list(_topical_chats(files[5]))
        if self.options["part"] == "teacher":
            return {
                "meld": meld * 2 + _typed(meld, rng, share=0.3),
                "goemotions": [[line] for line in _capped(comments)],
                "topical": topical[:70],
                "written": written + _typed(written, rng),
                "symbols": _symbol_chats(written + meld, 1500, rng),
                "questions": _questions(written, rng),
            }
        return {
            "meld": meld + _typed(meld, rng, share=0.3) + _chained(_thinned(meld, rng), rng),
            "meld_alone": [[line] for scene in meld for line in scene if rng.random() < 0.3],
            "goemotions": [[line] for _, line in comments],
            "xed": _in_dialogs(subtitles, rng),
            "topical": topical[:220],
            "written": written + _typed(written, rng) + _chained(_typed(written, rng), rng),
            "symbols": _symbol_chats(written + meld, 5000, rng),
            "questions": _questions(written + topical[220:300], rng),
        }


def written_chats() -> list[Chat]:
    """Model-written and model-labelled: `speaker|label|text` on each line, and a blank line after each chat."""
    chats: list[Chat] = []
    for path in visible_files(WRITTEN_CHATS, "*.txt"):
        previous = -1
        for number, line in read_lines(path):
            speaker, label, text = line.split("|", 2)
            if number != previous + 1:
                chats.append([])
            chats[-1].append(Line(speaker, text, look_up(label, {name: name for name in SYMBOLS}, "label", str(path))))
            previous = number
    return chats


def ekman_comments(comments: Path, emotions: Path, mapping: Path) -> Iterator[tuple[str, Line]]:
    """GoEmotions' comments with their first own kind. Only one with a single Ekman emotion has a label."""
    ekman = {kind: label for label, kinds in json.loads(mapping.read_bytes()).items() for kind in kinds}
    for text, kinds in read_goemotions(comments, emotions):
        labels = {ekman.get(kind, "neutral") for kind in kinds}
        yield kinds[0], Line("A", text, labels.pop() if len(labels) == 1 else None)


def _capped(comments: list[tuple[str, Line]]) -> Iterator[Line]:
    seen: Counter[str] = Counter()
    for kind, line in comments:
        seen[kind] += line.label is not None
        if line.label and seen[kind] <= (MOST_NEUTRAL if kind == "neutral" else MOST_OF_OTHER_KINDS):
            yield line


def _topical_chats(path: Path) -> Iterator[Chat]:
    for chat in json.loads(gzip.decompress(path.read_bytes())).values():
        yield [Line(turn["agent"], turn["message"], TOPICAL_CHAT.get(turn["sentiment"])) for turn in chat["content"]]


def _typed(chats: list[Chat], rng: random.Random, share: float = 1.0) -> list[Chat]:
    return [
        [line._replace(text=as_typed(line.text, line.label, rng)) if rng.random() < share else line for line in chat]
        for chat in chats
    ]


def _thinned(chats: list[Chat], rng: random.Random) -> list[Chat]:
    """With words left out, for the teacher to label anew."""

    def thin(text: str) -> str:
        return " ".join(word for word in text.split() if rng.random() > 0.2) or text

    return [[Line(line.speaker, thin(line.text), None) for line in chat] for chat in chats]


def _chained(chats: list[Chat], rng: random.Random) -> list[Chat]:
    chats = rng.sample(chats, len(chats))
    return [[line for chat in chats[at : at + CHAINED] for line in chat] for at in range(0, len(chats), CHAINED)]


def _in_dialogs(lines: list[Line], rng: random.Random, turns: int = 4) -> list[Chat]:
    lines = [line._replace(speaker=rng.choice("AB")) for line in rng.sample(lines, len(lines))]
    return [lines[at : at + turns] for at in range(0, len(lines), turns)]


def _symbol_chats(chats: list[Chat], count: int, rng: random.Random) -> list[Chat]:
    """Plain statements, or nothing at all, with an emoji or emoticon that gives the emotion."""
    plain = [line.text for chat in chats for line in chat if line.label == "neutral" and line.text.isascii()]
    plain = [text for text in plain if len(text) < 50 and "?" not in text]
    labels = rng.choices(list(SYMBOLS), [len(symbols.split()) + 15 for symbols in SYMBOLS.values()], k=count)
    lines = [Line("A", with_symbol(rng.choice(plain) * (rng.random() < 0.8), label, rng), label) for label in labels]
    return [[line] for line in lines[::2]] + _in_dialogs(lines[1::2], rng, turns=2)


def _questions(chats: list[Chat], rng: random.Random) -> list[Chat]:
    """Plain questions on their own. GoEmotions counts curiosity as surprise, and would teach that all of them are."""
    asked = [line for chat in chats for line in chat if line.label == "neutral" and line.text.strip().endswith("?")]
    return _typed([[line] for line in asked if len(line.text) < 100], rng, share=0.3)
