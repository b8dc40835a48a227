"""The dialogs that SERN's top learns from. Single lines are among them, so that a first turn is read well too."""

import random
from collections import defaultdict
from math import isnan
from pathlib import Path

import numpy as np
import torch

from . import published, written
from .dictionary import dictionaries, word_for_word
from .lines import SENTENCE_END, Chat, Line, flat
from .mix import TOPICAL_CHATS, Source, long_turns
from .teachers import released_model
from .typing_noise import as_typed

# How many single lines each of the encoder's sources gives.
SINGLES = {"goemotions": 30_000, "goemotions translated": 2000, "brighter": 10_000, "meld": 4000, "pairs": 2000}
SINGLES |= {"chats": 4000, "plain chats": 2000, "diaries": 1000, "essays": 400, "symbols": 2000, "long turns": 400}
SINGLES |= {"banking": 2000, "banking translated": 1000, "instructions translated": 500}
SINGLES |= {"support": 4000, "remarks": 5000}
CHAINED = 5


def training_dialogs(
    lines: dict[str, list[Line]], sources: dict[str, Source], data_dir: Path, work_dir: Path
) -> dict[str, list[Chat]]:
    rng, words = random.Random(0), dictionaries(work_dir)
    chats = [chat for chat in _regrouped(lines["chats"], written.rated_chats()) if len(chat) > 1]
    plain = _regrouped(lines["plain chats"], written.plain_chats())
    support = _regrouped(lines["support"], written.support_chats())
    meld = [_in_context(scene, work_dir) for scene in _with_teacher(lines["meld"], published.meld(data_dir, "train"))]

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

    long_turn = long_turns(lines["chats"], most=16)
    return {f"single {name}": [[sources[name].draw(rng)] for _ in range(count)] for name, count in SINGLES.items()} | {
        "comments": [[line] for line in lines["goemotions"]],
        "meld": meld + [thinned(scene) for scene in meld],
        "chats": chats + [_by_sentence(chat) for chat in chats],
        "drawn-out chats": [drawn_out(chat) for chat in chats if chat[0].speaker in "CS"],
        "translated chats": [translated(chat) for chat in chats if chat[0].language == "en"],
        "support": support + [typed(chat) for chat in support],
        "translated support": [translated(chat) for chat in support if chat[0].language == "en"],
        "plain chats": plain + [typed(chat) for chat in plain[::2]],
        "topical": _regrouped(lines["topical"], published.topical_chat(data_dir)[:TOPICAL_CHATS])[:100],
        "chained": _chained(meld, rng) + _chained(chats + plain, rng),
        "very long turns": [[long_turn(rng)] for _ in range(500)],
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


def _with_teacher(taught: list[Line], scenes: list[Chat]) -> list[Chat]:
    """The taught lines, with the annotators' labels again."""
    lines = [line._replace(emotion=own.emotion) for line, own in zip(taught, flat(scenes), strict=True)]
    return _regrouped(lines, scenes)


@torch.inference_mode()
def _in_context(scene: Chat, work_dir: Path, trust: float = 0.5) -> Chat:
    """With the released model's scores for the whole scene mixed in."""
    speakers = [line.speaker for line in scene]
    ids = torch.tensor([[speakers.index(speaker) for speaker in speakers]])
    vectors = torch.from_numpy(np.array([[line.released for line in scene]], np.float32))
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
