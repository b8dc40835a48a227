"""What the teacher and the encoder learn from: each source's lines, its share, and how far its labels are trusted."""

import random
import re
from pathlib import Path

from . import published, written
from .batches import Source
from .dictionary import Dictionary, common_words
from .draws import long_turns, symbols, translated, typed
from .languages import LANGUAGES, UNSPACED
from .lines import TROUBLED, Line, flat, with_affect

Corpora = dict[str, list[Line]]

SYMPATHY = re.compile(r"\b(sorry|apolog)", re.IGNORECASE)
SENTENCE_END = re.compile(r"(?<=[.!?؟।]) +(?=\w)|(?<=[。！？])(?=\w)")
# The teacher's share in the labels that the encoder gets; all of them for other corpora. MELD's own are kept for the
# top, which would learn nothing of history from an encoder that knew them by heart.
TRUST = {"goemotions": 0.6, "brighter": 0.6, "chats": 0.4, "instructions": 0.3, "plain chats": 0.6, "essays": 0.6}
TRUST |= {"diaries": 0.5}


def corpora(data_dir: Path, work_dir: Path) -> Corpora:
    codes = [code for each in LANGUAGES.values() for code in each.brighter]
    chats = written.rated_chats()
    found = {
        "goemotions": published.goemotions(data_dir, "train"),
        "meld": flat(published.meld(data_dir, "train")),
        "xed": published.xed(data_dir),
        "topical": flat(published.topical_chat(data_dir)),
        "plain chats": flat(written.plain_chats()),
        "chats": [_with_trouble(line) for line in flat(chats)],
        "instructions": flat(chat for chat in chats if {line.speaker for line in chat} == {"S"}),
        "brighter": [line for code in codes for line in published.brighter(data_dir, "train", code)],
        "banking": published.banking77(data_dir),
        "essays": published.ecological_essays(data_dir),
        "worry": published.real_world_worry(data_dir),
        "emobank": published.emobank(data_dir),
        "diaries": written.rated_diaries() + written.plain_diaries(),
        "words": [Line(word, language) for language, words in common_words(work_dir).items() for word in words],
    }
    subtitles = {published.letters(line.text): line.emotion for line in found["xed"]}
    pairs = [line for line in published.xed_pairs(data_dir) if _is_aligned(line)]
    found["pairs"] = [line._replace(emotion=subtitles.get(published.letters(str(line.original)))) for line in pairs]
    found["narrative sentences"] = _sentences(found["essays"] + found["worry"] + found["diaries"])
    found["sentences"] = _sentences(found["chats"] + found["brighter"])
    found["feeling words"] = _feeling_words(found["essays"])
    found["worry"] += [line for line in found["worry"] if line.valence > 0]  # they are few
    for name in ("goemotions", "meld", "xed", "pairs"):
        found[name] = [_with_sympathy(line) for line in found[name]]
    return {name: [with_affect(line) for line in lines] for name, lines in found.items()}


def teacher_mix(lines: Corpora, words: dict[str, Dictionary]) -> dict[str, Source]:
    def epochs(name: str, count: float, **weights: float) -> tuple[str, Source]:
        return name, Source(typed(lines[name], 0.35 if "chats" in name else 0.1), len(lines[name]) * count, **weights)

    chats = lines["chats"] + lines["plain chats"]
    return dict(
        [
            epochs("goemotions", 2.6, affect=0.4),
            epochs("meld", 3, affect=0.1),
            epochs("xed", 0.4, emotion=0.6, affect=0.1),
            epochs("pairs", 0.1, emotion=0.5, affect=0.1),
            epochs("brighter", 3, emotion=1.3, affect=0.3),
            epochs("topical", 0.25, emotion=0.7, affect=0.2),
            epochs("chats", 3, affect=2, feelings=0.6),
            epochs("instructions", 2, affect=2),
            epochs("plain chats", 1.5, affect=0.3),
            epochs("banking", 0.7, emotion=0.6),
            epochs("essays", 4, affect=2, self_rated=4),
            epochs("worry", 2, affect=3),
            epochs("emobank", 0.7),
            epochs("diaries", 2, affect=2),
        ]
    ) | {
        "goemotions translated": Source(translated(lines["goemotions"], words), 10_000, 0.7, 0.3),
        "chats translated": Source(translated(lines["chats"] + lines["banking"][::4], words), 8_000, affect=2),
        "long turns": Source(long_turns(chats), 5_000, affect=2),
        "symbols": Source(symbols(chats), 8_000, affect=0.5),
    }


def seeds(lines: Corpora, words: dict[str, Dictionary]) -> dict[str, Source]:
    """What the variations start from. Varying a word-for-word translation makes it more fluent."""
    shares = {"goemotions": 17, "meld": 8, "brighter": 18, "chats": 18, "plain chats": 3, "banking": 2, "pairs": 8}
    shares |= {"topical": 2, "essays": 2, "diaries": 2, "feeling words": 1, "narrative sentences": 6, "sentences": 6}
    talk = lines["chats"] * 4 + lines["banking"] + lines["goemotions"] + lines["narrative sentences"]
    found = {name: Source(typed(lines[name], 0), share) for name, share in shares.items()}
    return found | {"translated": Source(translated(talk, words), 9)}


def encoder_mix(lines: Corpora, words: dict[str, Dictionary]) -> dict[str, Source]:
    """`lines` are as the teacher left them, and have the variations among them."""
    shares = {"goemotions": 7, "meld": 2.5, "xed": 1.5, "pairs": 5.5, "brighter": 5, "topical": 1.5, "plain chats": 1.5}
    shares |= {"banking": 1.2, "worry": 0.2, "emobank": 0.6, "sentences": 3.5, "words": 6}
    shares |= {"variations": 42}
    chats, narratives = lines["chats"] + lines["plain chats"], lines["diaries"] + lines["narrative sentences"]
    support = lines["chats"] * 3 + lines["instructions"] * 3 + lines["banking"]
    return {name: Source(typed(lines[name], 0.15), share) for name, share in shares.items()} | {
        "chats": Source(typed(lines["chats"] + lines["instructions"], 0.5), 5, affect=2),
        "essays": Source(typed(lines["essays"], 0.1), 0.7, affect=2, self_rated=3),
        "feeling words": Source(typed(lines["feeling words"], 0.1), 1.5, self_rated=2),
        "narrative sentences": Source(typed(lines["narrative sentences"], 0.15), 3, self_rated=2),
        "diaries": Source(typed(lines["diaries"], 0.3), 1, affect=2),
        "support translated": Source(translated(support, words), 3, affect=2),
        "comments translated": Source(translated(lines["goemotions"] + lines["plain chats"], words), 4),
        "narratives translated": Source(translated(narratives + lines["essays"], words), 1.5, affect=2),
        "variations translated": Source(translated(lines["variations"], words), 4),
        "long turns": Source(long_turns(chats), 1, 2, 2),
        "symbols": Source(symbols(chats), 1.5, affect=0.5),
    }


def _is_aligned(pair: Line) -> bool:
    ratio = (len(pair.text) * (3 if pair.language in UNSPACED else 1) + 8) / (len(str(pair.original)) + 8)
    return 0.6 < ratio < 1.6


def _sentences(lines: list[Line]) -> list[Line]:
    """Of those lines that have several, without labels."""
    parts = ((SENTENCE_END.split(line.text), line.language) for line in lines)
    return [Line(text, language) for texts, language in parts if len(texts) > 1 for text in texts]


def _feeling_words(essays: list[Line], count: int = 30_000) -> list[Line]:
    """Half of the diarists' entries are a few words between commas. These are new lists, each from two of theirs."""
    rng = random.Random(0)
    lists = [words for line in essays for words in [line.text.split(",")] if all(len(w.split()) < 3 for w in words)]
    pools = (rng.choice(lists) + rng.choice(lists)[: rng.randint(0, 3)] for _ in range(count))
    return [Line(", ".join(word.strip() for word in rng.sample(pool, rng.randint(1, len(pool))))) for pool in pools]


def _with_sympathy(line: Line) -> Line:
    """The corpora's raters hear sadness in every apology, so such lines get a mild valence."""
    is_apology = line.label == "sadness" and SYMPATHY.search(line.original or line.text)
    return line._replace(valence=-0.15) if is_apology else line


def _with_trouble(line: Line) -> Line:
    is_troubled = line.speaker == "C" and line.label == "neutral" and line.valence <= -0.2
    return line._replace(emotion=TROUBLED, valence=line.valence - 0.1) if is_troubled else line
