"""The dialogs that SERN's top learns from. Single lines are among them, so that a first turn is read well too."""

import random
from collections import defaultdict
from math import isnan
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch

from . import draws, published, written
from .dictionary import dictionaries, word_for_word
from .lines import Chat, Line, flat
from .mix import SENTENCE_END, Corpora
from .released import released_model, released_vectors
from .typing_noise import as_typed

# How many single lines each corpus gives.
SINGLES = {"goemotions": 12_000, "brighter": 8000, "meld": 4000, "pairs": 5000, "chats": 5000, "plain chats": 2000}
SINGLES |= {"diaries": 1000, "essays": 400, "banking": 2000, "sentences": 3000, "words": 1000}
CHAINED, TOPICAL_CHATS = 5, 100


class Dialogs(NamedTuple):
    chats: list[Chat]
    trust: float  # the share of the encoder's own heads in their labels


def training_dialogs(lines: Corpora, data_dir: Path, work_dir: Path) -> dict[str, Dialogs]:
    rng, words = random.Random(0), dictionaries(work_dir)
    chats = [chat for chat in _regrouped(lines["chats"], written.rated_chats()) if len(chat) > 1]
    plain = _regrouped(lines["plain chats"], written.plain_chats())
    known = released_vectors(work_dir, (line.text for line in lines["meld"]))
    meld = [
        _in_context(scene, known, work_dir) for scene in _regrouped(lines["meld"], published.meld(data_dir, "train"))
    ]

    def typed(chat: Chat) -> Chat:
        return [line._replace(text=as_typed(line.text, line.label, rng)) for line in chat]

    def translated(chat: Chat) -> Chat:
        language = rng.choice(list(words))
        return [line._replace(text=word_for_word(line.text, words[language], language, rng)) for line in chat]

    def thinned(chat: Chat) -> Chat:
        """The encoder knows its own training text too well to need any history there."""
        kept = ([word for word in line.text.split() if rng.random() > 0.25] for line in chat)
        return [line._replace(text=" ".join(each) or line.text) for line, each in zip(chat, kept, strict=True)]

    plain_lines = defaultdict(list)
    for line in lines["chats"] + lines["instructions"] * 4:
        if line.label == "neutral" and abs(line.valence) < 0.15:
            plain_lines[line.language, line.speaker].append(line)

    def drawn_out(chat: Chat) -> Chat:
        """Real support chats are long, and mostly instructions and details, which stay neutral."""
        longer = []
        for line in chat:
            longer.append(line)
            if pool := plain_lines[line.language, line.speaker]:
                longer += rng.choices(pool, k=rng.choice([0, 1, 2, 5] if line.speaker == "S" else [0, 0, 1, 2]))
        return longer

    def singles(draw: draws.Draw, count: int, trust: float) -> Dialogs:
        return Dialogs([[draw(rng)] for _ in range(count)], trust)

    found = {f"single {name}": singles(draws.typed(lines[name], 0.15), count, 1) for name, count in SINGLES.items()}
    return found | {
        "symbols": singles(draws.symbols(lines["chats"]), 1500, 0.5),
        "very long turns": singles(draws.long_turns(lines["chats"], 16, 1500), 800, 0),
        "meld": Dialogs(meld + [thinned(scene) for scene in meld], 0),
        "chats": Dialogs(chats + [_by_sentence(chat) for chat in chats], 0.3),
        "drawn-out chats": Dialogs([drawn_out(chat) for chat in chats if chat[0].speaker in "CS"], 0.3),
        "translated chats": Dialogs([translated(chat) for chat in chats if chat[0].language == "en"], 0.3),
        "plain chats": Dialogs(plain + [typed(chat) for chat in plain[::2]], 0.2),
        "topical": Dialogs(published.topical_chat(data_dir)[:TOPICAL_CHATS], 1),
        "chained": Dialogs(_chained(meld, rng) + _chained(chats + plain, rng), 0.2),
    }


def with_mood(chat: Chat, carried: float) -> Chat:
    """Valence takes in the share `carried` of the speaker's valence so far: a plain "ok" does not end a bad mood."""
    moods: dict[str, float] = {}
    blended = []
    for line in chat:
        if not isnan(line.valence):
            moods[line.speaker] = line.valence + carried * (moods.get(line.speaker, line.valence) - line.valence)
        blended.append(line._replace(valence=moods.get(line.speaker, line.valence)))
    return blended


def _regrouped(lines: list[Line], chats: list[Chat]) -> list[Chat]:
    """`lines` cut where `chats` are."""
    remaining = iter(lines)
    return [[next(remaining) for _ in chat] for chat in chats]


@torch.inference_mode()
def _in_context(scene: Chat, known: dict[str, np.ndarray], work_dir: Path, trust: float = 0.5) -> Chat:
    """With the released model's scores for the whole scene mixed in."""
    speakers = [line.speaker for line in scene]
    ids = torch.tensor([[speakers.index(speaker) for speaker in speakers]])
    vectors = torch.from_numpy(np.array([[known[line.text] for line in scene]], np.float32))
    logits = released_model(work_dir)(text_vectors=vectors, text_lengths=torch.ones_like(ids), speaker_ids=ids).logits
    return [
        line._replace(emotion=trust * scores + (1 - trust) * np.asarray(line.emotion))
        for line, scores in zip(scene, logits[0].softmax(-1).numpy(), strict=True)
    ]


def _by_sentence(chat: Chat) -> Chat:
    """As people send a message in several parts."""
    return [line._replace(text=part) for line in chat for part in SENTENCE_END.split(line.text)]


def _chained(chats: list[Chat], rng: random.Random) -> list[Chat]:
    """Long dialogs, with changes of subject."""
    chats = rng.sample(chats, len(chats) // 2)
    return [flat(chats[at : at + CHAINED]) for at in range(0, len(chats), CHAINED)]
