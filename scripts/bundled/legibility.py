"""Fits and scores the bundled models' detector of unread languages, and writes it into checkpoints.

In scripts/: `python -m bundled.legibility DATA_DIR TOKENIZER_JSON OUTPUT_JSON` prints the tables of docs/languages.md.
"""

import argparse
import gettext
import io
import json
import random
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import wordfreq
from tokenizers import Tokenizer

from hf_sern.models.engine_base import encode_texts
from hf_sern.models.engine_legibility import DETECTOR, Legibility

from .languages import LANGUAGES, UNSPACED
from .legibility_fit import Examples, with_thresholds
from .legibility_texts import CHOOSE, READ, REPORT, Text, fitting_texts, real_texts, word_strings

SCRIPTS = "ARABIC CJK CYRILLIC DEVANAGARI HIRAGANA IDEOGRAPHIC KATAKANA KATAKANA-HIRAGANA LATIN".split()  # noqa: SIM905
CASES = Path(__file__).with_name("legibility_cases.txt")
# Close relatives are held out together, so that neither gives the other away.
FOLDS = (
    ("cs", "sk", "fi", "bg", "mk", "fa", "swa", "afr", "el"),
    ("da", "no", "is", "hu", "mar", "hau", "ibo", "yor", "fil", "he", "amh"),
    ("sh", "sl", "vi", "ur", "tat", "ca", "lt", "lv", "som", "orm", "kin", "sun", "th"),
)
UNSEEN_CATALOGUES = "az be cy eo et eu ga gl kk ky mg mn ms ne ps sq sr tg ug uz".split()  # noqa: SIM905
MOST = 1500  # texts of one language and source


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
    doubts = map(legibility.doubt, plain, (encoding.ids for encoding in encode_texts(tokenizer, plain)))
    return np.array([bool(doubt and doubt.is_guess) for doubt in doubts])


def report(examples: Examples, real: list[Text], tokenizer: Tokenizer, catalogues: Path | None) -> dict[str, Any]:
    """Prints the share of flagged texts of each kind, and returns the detector that has seen all languages."""
    rng, held_out, found = random.Random(1), [], []
    for fold in FOLDS:
        texts = _sample(text for text in real if text.language in fold and text.part != CHOOSE)
        for language in sorted(set(fold) - {text.language for text in texts}):
            texts += [Text(text, language, "wordfreq") for text in word_strings(language, MOST, rng)]
        held_out += texts
        found += list(flags(_fitted(examples, real, tokenizer, fold), tokenizer, texts))
    _print("Held-out languages", held_out, found, _source)
    is_real = [index for index, text in enumerate(held_out) if text.source != "wordfreq"]
    _print("The real ones by words", [held_out[row] for row in is_real], [found[row] for row in is_real], _length)

    detector = _fitted(examples, real, tokenizer)
    reported = _sample(text for text in real if text.part == REPORT)
    read = [text for text in reported if text.language in READ]
    cases = [row.split("|", 1) for row in CASES.read_text(encoding="utf-8").splitlines()]
    kinds = {
        "Read languages": read,
        "Unread languages that it was fitted on": [text for text in reported if text.language not in READ],
        "Two read languages in one turn": [_joined(rng.sample(read, 2), "mixed") for _ in range(MOST)],
        "Twenty texts in one": [
            _joined(group[:20], group[0].language) for group in _groups(reported, _source).values()
        ],
        "Written cases": [Text(text, kind, "model-written") for kind, text in cases],
        "Software messages": _sample(_catalogues(catalogues), 300) if catalogues else [],
    }
    for title, texts in kinds.items():
        _print(title, texts, flags(detector, tokenizer, texts), _source)
    return detector


def _examples(real: list[Text], tokenizer: Tokenizer) -> Examples:
    lists = {name: wordfreq.get_frequency_dict(name, "small") for name in LANGUAGES if name not in UNSPACED}
    return Examples(fitting_texts(real, random.Random(0)), lists, tokenizer)


def _fitted(examples: Examples, real: list[Text], tokenizer: Tokenizer, without: Sequence[str] = ()) -> dict[str, Any]:
    choosing = _sample(text for text in real if text.part == CHOOSE and text.language in READ)
    return with_thresholds(examples.fit(without), tokenizer, choosing)


def _source(text: Text) -> str:
    return f"{text.language} {text.source}"


def _length(text: Text) -> str:
    words = len(text.text.split())
    return "1-2" if words < 3 else "3-5" if words < 6 else "6 or more"


def _groups(texts: Iterable[Text], key: Callable[[Text], str]) -> dict[str, list[Text]]:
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
            except (IndexError, UnicodeError):
                print(f"Left out {path}, whose header is damaged.")
                continue
            for english, text in messages.items():
                if text != english and re.fullmatch(r"(?:[^\s%]+ ){3,}[^\s%]+", text):
                    yield Text(text, language, "gettext")


def _print(title: str, texts: Sequence[Text], flagged: Iterable[bool], key: Callable[[Text], str]) -> None:
    groups = defaultdict(list)
    for text, flag in zip(texts, flagged, strict=True):
        groups[key(text)].append(flag)
    print(
        f"\n{title}", *(f"{name}: {np.mean(own):.1%} of {len(own)}" for name, own in sorted(groups.items())), sep="\n  "
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("data_dir", "tokenizer", "output"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--catalogues", type=Path, help="a folder such as /usr/share/locale, for measuring only")
    options = parser.parse_args()
    tokenizer, real = Tokenizer.from_file(str(options.tokenizer)), real_texts(options.data_dir)
    detector = report(_examples(real, tokenizer), real, tokenizer, options.catalogues)
    options.output.write_text(json.dumps(detector), encoding="utf-8")


if __name__ == "__main__":
    main()
