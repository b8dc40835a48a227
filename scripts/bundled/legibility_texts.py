"""Texts in read and unread languages, real and made up, on which the language detector is fitted and scored."""

import csv
import gzip
import json
import random
import re
import unicodedata
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple
from zipfile import ZipFile

import wordfreq

from hf_sern.models.engine_languages import prose
from hf_sern.models.engine_legibility import foreign_script

from . import written
from .languages import LANGUAGES, UNSPACED
from .lines import flat
from .maia import read_maia
from .typing_noise import as_typed

FIT, CHOOSE, REPORT = "fit", "choose", "report"
ROMANISED, MADE_UP = "hi-Latn", "made up"
READ = (*LANGUAGES, ROMANISED)
SPACED = [language for language in READ if language not in UNSPACED]
CODES = {code: name for name, each in LANGUAGES.items() for code in (*each.brighter, *each.xed)}
CODES |= {"hr": "sh", "sr": "sh", "nb": "no"}
# wordfreq's unread languages in the scripts that we read. Malay is left out: it shares most words with Indonesian.
UNREAD_LISTS = "bg ca cs da fa fi fil hu is lt lv mk nb sh sk sl ur vi".split()  # noqa: SIM905
OTHER_SCRIPTS = ("amh", "el", "he", "th")  # their script gives them away
READ_TEXTS, UNREAD_TEXTS, MADE_UP_TEXTS, LONGEST = 12_000, 5_000, 70_000, 10
VOWELS = "aeiouyаеиоуыяіюاوي"
DEVANAGARI_SOUNDS = {"c": "ch", "ch": "chh", "tt": "t", "tth": "th", "dd": "d", "ddh": "dh", "nn": "n", "ss": "sh"}


class Text(NamedTuple):
    text: str
    language: str
    source: str
    part: str = FIT


def real_texts(data_dir: Path) -> list[Text]:
    """A corpus's own splits are the parts; the rest is split by a hash, of the English line for subtitles."""
    texts = [*_brighter(data_dir / "brighter"), *_subtitles(data_dir / "xed" / "pairs"), *_english(data_dir)]
    for is_english, language in ((True, "en"), (False, "de")):
        chats = read_maia(data_dir / "maia", "validation", is_english)
        texts += [Text(line.text, language, "MAIA", REPORT) for chat in chats for line in chat]
    for line in [*flat([*written.rated_chats(), *written.plain_chats()]), *written.rated_diaries()]:
        language = ROMANISED if line.language == "hi" and line.text.isascii() else line.language
        texts.append(Text(line.text, language, "model-written", _part(line.text)))
    return [text for text in texts if text.text.strip()]


def fitting_texts(real: list[Text], rng: random.Random) -> list[Text]:
    """Short stretches of each language, half of them real where there are real ones, as people type and mix them."""
    pools = defaultdict(list)
    for each in real:
        if each.part == FIT:
            pools[each.language].append(each.text)
    stretches = {}
    for language in sorted(
        {*pools, *READ, *(CODES.get(code, code) for code in UNREAD_LISTS)} - {ROMANISED, *UNSPACED, *OTHER_SCRIPTS}
    ):
        count = UNREAD_TEXTS if language not in READ else READ_TEXTS * (5 if language == "en" else 1)
        pool, has_list = pools[language], language in LANGUAGES or language in (*UNREAD_LISTS, "no")
        real_count = min(count * 2 // 3 if has_list else count, 5 * len(pool))
        chosen = rng.sample(pool, len(pool)) * 5
        stretches[language] = [_stretch(text, rng) for text in chosen[:real_count]]
        stretches[language] += word_strings(language, count - real_count, rng) if has_list else []
    stretches[ROMANISED] = pools[ROMANISED] * 10 + [romanised(text, rng) for text in stretches["hi"]]

    made_up = _made_up({name: stretches[name] for name in SPACED}, rng)
    names = [word for text in made_up if text.isascii() for word in text.split()]
    texts = [Text(text, MADE_UP, MADE_UP) for text in made_up]
    for language, own in stretches.items():
        for text in own:
            words, chance = text.split(), rng.random()
            if chance < 0.12 and len(words) > 2:  # all languages borrow English words
                borrowed = rng.choice(stretches["en"]).split()[: rng.randint(1, len(words) // 3)]
                words.insert(rng.randint(0, len(words)), " ".join(borrowed))
            elif language in READ and chance < 0.18:
                words += rng.choice(stretches[rng.choice(["en", rng.choice(SPACED)])]).split()
            elif language in READ and chance < 0.26 and len(words) > 1:  # a name in lower case, or slang
                words.insert(rng.randint(0, len(words)), rng.choice(names))
            text = " ".join(words)
            texts.append(Text(as_typed(text, None, rng) if rng.random() < 0.4 else text, language, "mixed"))
    return texts


def word_strings(language: str, count: int, rng: random.Random) -> list[str]:
    """Words drawn from wordfreq's list, the rare ones a little more often than people use them."""
    frequencies = wordfreq.get_frequency_dict("nb" if language == "no" else language, "small")
    english = {} if language in READ else wordfreq.get_frequency_dict("en", "small")
    words = [word for word, share in frequencies.items() if share * 10 > english.get(word, 0) and not word[0].isdigit()]
    weights = list(accumulate(frequencies[word] ** 0.85 for word in words))
    return [" ".join(rng.choices(words, cum_weights=weights, k=rng.randint(2, LONGEST))) for _ in range(count)]


def romanised(hindi: str, rng: random.Random) -> str:
    """Roughly as people type it, from Unicode's names for the letters. `A` is the vowel that a consonant implies."""
    long_vowels = {
        "aa": rng.choice(["a", "a", "aa"]),
        "ii": rng.choice(["i", "i", "ee"]),
        "uu": rng.choice(["u", "oo"]),
    }
    sounds = DEVANAGARI_SOUNDS | long_vowels | {"v": rng.choice("vw"), "ph": rng.choice(["f", "ph"]), "ny": "n"}
    typed = ""
    for letter in unicodedata.normalize("NFD", hindi):
        kind = unicodedata.name(letter, "UNNAMED").split()
        name = kind[-1].lower()
        if kind[0] != "DEVANAGARI":
            typed += letter.lower()
        elif "VOWEL" in kind or name == "virama":
            typed = typed.removesuffix("A") + {"virama": "", "r": "ri"}.get(name, sounds.get(name, name))
        elif "LETTER" in kind:
            typed += sounds.get(name, name) if name[0] in VOWELS[:5] else sounds.get(name[:-1], name[:-1]) + "A"
        elif name in ("anusvara", "candrabindu"):
            typed += "N"
    typed = re.sub(r"(?<=[aeiouAN])([^\WaeiouAN]{1,3})A(?=[^\WaeiouAN]{1,3}[aeiou]|\b)", r"\1", typed)
    return re.sub(r"N\b", rng.choice(["n", ""]), typed).lower()


def _made_up(read: dict[str, list[str]], rng: random.Random) -> list[str]:
    """Languages that do not exist stand in for those of which we have no text: ciphers, and spliced words."""
    made_up = []
    for texts in read.values():
        counts = Counter("".join(texts[:3000]).lower())
        kinds = defaultdict(list)
        for letter, count in counts.most_common():
            if unicodedata.category(letter)[0] in "LM" and count * 2000 > counts.total():
                kinds[ord(letter) // 0x300, letter in VOWELS or not letter.isalpha()].append(letter)
        words = [word for text in texts for word in text.lower().split() if word.isalpha() or not word.isascii()]
        for text in rng.sample(texts, MADE_UP_TEXTS // len(read)):
            if len(own := text.lower().split()) < 3:
                continue
            if rng.random() < 0.5:
                key: dict[int, str] = {}
                for letters in kinds.values():  # each gives way to one about as common
                    shuffled = sorted(letters, key=lambda letter: letters.index(letter) + rng.gauss(0, 4))
                    key |= dict(zip(map(ord, letters), shuffled, strict=True))
                made_up.append(" ".join(own).translate(key))
            else:
                ends = rng.choices(words, k=len(own))
                made_up.append(
                    " ".join(a[: len(a) // 2 + 1] + b[len(b) // 2 :] for a, b in zip(own, ends, strict=True))
                )
    return made_up


def _stretch(text: str, rng: random.Random) -> str:
    words, length = text.split(), rng.randint(3, LONGEST + 2)
    start = rng.randint(0, max(len(words) - length, 0))
    return " ".join(words[start : start + length])[:120]


def _part(key: str) -> str:
    return {0: CHOOSE, 1: REPORT}.get(zlib.crc32(re.sub(r"\W", "", key.lower()).encode()) % 8, FIT)


def _column(path: Path, name: str) -> list[str]:
    with path.open(encoding="utf-8", newline="") as file:
        return [row[name] for row in csv.DictReader(file)]


def _brighter(folder: Path) -> Iterator[Text]:
    for path in sorted(folder.glob("*/*.csv")):
        part = {"train": FIT, "dev": CHOOSE, "test": REPORT}.get(path.parent.name)
        language = CODES.get(path.stem, path.stem)
        for text in _column(path, "text"):
            if language != "ar" or not foreign_script(prose(text), ["ARABIC"]):  # Arabic is read in its own script
                yield Text(text, language, "BRIGHTER", part or _part(text))


def _subtitles(folder: Path) -> Iterator[Text]:
    for path in sorted(folder.glob("*.tsv.gz")):
        code = path.name.partition(".")[0]
        for row in gzip.decompress(path.read_bytes()).decode().split("\n"):
            english, _, text = row.partition("\t")
            yield Text(text, CODES.get(code, code), "XED", _part(english))


def _english(data_dir: Path) -> Iterator[Text]:
    for part, name in ((FIT, "train"), (CHOOSE, "dev"), (REPORT, "test")):
        rows = (data_dir / "goemotions" / f"{name}.tsv").read_text(encoding="utf-8").split("\n")
        yield from (Text(row.partition("\t")[0], "en", "GoEmotions", part) for row in rows)
        turns = _column(data_dir / "meld" / f"{name}_sent_emo.csv", "Utterance")
        yield from (Text(text, "en", "MELD", part) for text in turns)
    for text in _column(data_dir / "banking77" / "train.csv", "text"):
        yield Text(text, "en", "Banking77", _part(text))
    for name, chat in json.loads(gzip.decompress((data_dir / "topical_chat/valid_rare.json.gz").read_bytes())).items():
        yield from (Text(turn["message"], "en", "Topical-Chat", _part(name)) for turn in chat["content"])
    dialogs = ZipFile(data_dir / "dailydialog" / "test.zip").read("test/dialogues_test.txt").decode()
    yield from (Text(text.strip(), "en", "DailyDialog", REPORT) for text in dialogs.split("__eou__"))
