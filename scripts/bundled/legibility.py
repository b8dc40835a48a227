"""Fits and scores the bundled models' detector of unread languages, and writes it into checkpoints.

In scripts/: `python -m bundled.legibility DATA_DIR TOKENIZER_JSON OUTPUT_JSON` fills the tables of docs/languages.md.
"""

import argparse
import gettext
import io
import json
import random
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import wordfreq
from experiments import table, write_tables
from tokenizers import Tokenizer

from hf_sern.models.engine_base import encode_texts
from hf_sern.models.engine_legibility import DETECTOR, Legibility

from .languages import LANGUAGES, UNSPACED
from .legibility_fit import Examples, lexicon, with_thresholds
from .legibility_texts import (
    CHOOSE,
    OTHER_SCRIPTS,
    READ,
    REPORT,
    ROMANISED,
    Text,
    fitting_texts,
    real_texts,
    word_strings,
)

SCRIPTS = "ARABIC CJK CYRILLIC DEVANAGARI HIRAGANA IDEOGRAPHIC KATAKANA KATAKANA-HIRAGANA LATIN".split()  # noqa: SIM905
CASES = Path(__file__).with_name("legibility_cases.txt")
# Close relatives are held out together, so that neither gives the other away.
FOLDS = (
    ("cs", "sk", "fi", "bg", "mk", "fa", "swa", "afr"),
    ("da", "no", "is", "hu", "mar", "hau", "ibo", "yor", "fil"),
    ("sh", "sl", "vi", "ur", "tat", "ca", "lt", "lv", "som", "orm", "kin", "sun"),
)
UNSEEN_CATALOGUES = "az be cy eo et eu ga gl kk ky mg mn ms ne ps sq sr tg ug uz".split()  # noqa: SIM905
MOST = 1500  # texts of one language and source
LISTED = 60_000  # words of each language in the lexicon
HARD = ("slang", "typos", "names", "numbers", "code", "emoji", ROMANISED)  # the cases that must not be flagged
Key = Callable[[Text], str]


def _language(text: Text) -> str:
    return text.language


def fit_detector(data_dir: Path, tokenizer: Tokenizer) -> dict[str, Any]:
    """The value of the key `legibility`, for a model with this tokenizer."""
    real = real_texts(data_dir)
    return _fitted(_examples(real, tokenizer), real, tokenizer)


def write_detector(folder: Path, detector: dict[str, Any]) -> None:
    """Into a saved checkpoint, whose config should have SCRIPTS as its `scripts`."""
    path = Path(folder) / "tokenizer_config.json"
    path.write_text(json.dumps(json.loads(path.read_bytes()) | {DETECTOR: detector}, indent=1) + "\n", encoding="utf-8")


def flags(detector: dict[str, Any], tokenizer: Tokenizer, texts: Sequence[Text]) -> np.ndarray:
    """Whether each text loses its scores, as in an engine."""
    legibility = Legibility(SCRIPTS, tokenizer, {"unk_token": "[UNK]", DETECTOR: detector})
    plain = [text.text for text in texts]
    doubts = map(legibility.doubt, plain, (encoding.ids for encoding in encode_texts(tokenizer, plain)), strict=True)
    return np.array([bool(doubt and doubt.is_guess) for doubt in doubts])


def _held_out_rows(examples: Examples, real: list[Text], tokenizer: Tokenizer) -> list[list[str]]:
    """Each language is scored by a detector that was fitted without it."""
    texts, flagged = [], []
    for fold in FOLDS:
        own = _sample(text for text in real if text.language in fold and text.part != CHOOSE)
        for language in sorted(set(fold) - {text.language for text in own}):
            own += [Text(text, language, "wordfreq") for text in word_strings(language, MOST, random.Random(1))]
        texts += own
        flagged += list(flags(_fitted(examples, real, tokenizer, fold), tokenizer, own))
    pairs = list(zip(texts, flagged, strict=True))
    written = [pair for pair in pairs if pair[0].source != "wordfreq"]
    return [
        _row("Subtitles and posts, language held out", written),
        _row("The same, by words", written, _length),
        _row("Random words, language held out", [pair for pair in pairs if pair[0].source == "wordfreq"]),
    ]


def report(real: list[Text], tokenizer: Tokenizer, catalogues: Path) -> dict[str, Any]:
    """Writes the share of flagged texts of each kind into the docs, and returns the detector that has seen all."""
    examples, rng = _examples(real, tokenizer), random.Random(1)
    detector = _fitted(examples, real, tokenizer)

    def row(title: str, texts: Iterable[Text], key: Key = _language) -> list[str]:
        own = list(texts)
        return _row(title, list(zip(own, flags(detector, tokenizer, own), strict=True)), key)

    reported = _sample(text for text in real if text.part == REPORT and text.language not in OTHER_SCRIPTS)
    read = [text for text in reported if text.language in READ]
    lines = (line.split("|", 1) for line in CASES.read_text(encoding="utf-8").splitlines())
    cases = [Text(text, kind, "model-written") for kind, text in lines]
    messages = _sample(_catalogues(catalogues), 300)
    long = [_joined(group[:20], group[0].language) for group in _groups(reported, _source).values()]
    unread = [
        *_held_out_rows(examples, real, tokenizer),
        row("Software messages, never fitted on", (text for text in messages if text.language not in READ)),
        row("Model-written turns, never fitted on", (text for text in cases if text.language not in HARD), _length),
        row("Subtitles and posts, language fitted on", (text for text in reported if text.language not in READ)),
        row("Twenty of those in one text", (text for text in long if text.language not in READ), _length),
    ]
    wrongly = [
        row("English", (text for text in read if text.language == "en"), lambda text: text.source),
        row("The other languages", (text for text in read if text.language != "en")),
        row("The same, by words", (text for text in read if text.language != "en"), _length),
        row("Software messages", (text for text in messages if text.language in READ)),
        row("Two texts in one turn", (_joined(rng.sample(read, 2), "mixed") for _ in range(MOST)), _length),
        row("Twenty texts in one", (text for text in long if text.language in READ), _length),
        row("Model-written hard cases", (text for text in cases if text.language in HARD)),
    ]
    header = ["texts", "count", "flagged", "in detail"]
    write_tables("languages.md", {"unread": table(header, unread), "read": table(header, wrongly)})
    return detector


def _examples(real: list[Text], tokenizer: Tokenizer) -> Examples:
    lists = {name: wordfreq.get_frequency_dict(name, "small") for name in LANGUAGES if name not in UNSPACED}
    return Examples(fitting_texts(real, random.Random(0)), lists, tokenizer)


def _fitted(examples: Examples, real: list[Text], tokenizer: Tokenizer, without: Sequence[str] = ()) -> dict[str, Any]:
    choosing = _sample(text for text in real if text.part == CHOOSE and text.language in READ)
    return with_thresholds(examples.fit(without) | {"lexicon": _lexicon()}, tokenizer, choosing)


@cache
def _lexicon() -> str:
    return lexicon(word for name in LANGUAGES if name not in UNSPACED for word in wordfreq.top_n_list(name, LISTED))


def _source(text: Text) -> str:
    return f"{text.language} {text.source}"


def _length(text: Text) -> str:
    words = len(text.text.split())
    return "1–2 words" if words < 3 else "3–5 words" if words < 6 else "6 or more"


def _groups(texts: Iterable[Text], key: Key) -> dict[str, list[Text]]:
    groups = defaultdict(list)
    for text in texts:
        groups[key(text)].append(text)
    return groups


def _sample(texts: Iterable[Text], most: int = MOST) -> list[Text]:
    rng = random.Random(0)
    return [text for group in _groups(texts, _source).values() for text in rng.sample(group, min(len(group), most))]


def _joined(texts: Sequence[Text], language: str) -> Text:
    return Text(" ".join(text.text for text in texts), language, "joined")


def _catalogues(folder: Path) -> Iterator[Text]:
    """GLib's and GTK's translated messages of four or more words."""
    for language in (*UNSEEN_CATALOGUES, *LANGUAGES):
        for path in sorted(folder.glob(f"{language}/LC_MESSAGES/g[lt][ik]*.mo")):
            try:
                messages = vars(gettext.GNUTranslations(io.BytesIO(path.read_bytes())))["_catalog"]
            except IndexError, UnicodeError:
                print(f"Left out {path}, whose header is damaged.")
                continue
            for english, text in messages.items():
                if text != english and re.fullmatch(r"(?:[^\s%]+ ){3,}[^\s%]+", text):
                    yield Text(text, language, "gettext")


def _row(title: str, pairs: Sequence[tuple[Text, bool]], key: Key = _language) -> list[str]:
    groups = defaultdict(list)
    for text, flag in pairs:
        groups[key(text)].append(flag)
    share = np.mean([flag for _, flag in pairs])
    details = (f"{name} {np.mean(own):.{int(share < 0.05)}%}" for name, own in sorted(groups.items()))
    return [title, f"{len(pairs):,}", f"{share:.{1 + (share < 0.05)}%}", ", ".join(details) if len(groups) > 1 else ""]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("data_dir", "tokenizer", "output"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--catalogues", type=Path, default=Path("/usr/share/locale"), help="for measuring only")
    options = parser.parse_args()
    tokenizer, real = Tokenizer.from_file(str(options.tokenizer)), real_texts(options.data_dir)
    detector = report(real, tokenizer, options.catalogues)
    options.output.write_text(json.dumps(detector), encoding="utf-8")


if __name__ == "__main__":
    main()
