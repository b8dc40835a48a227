"""A detector that is fitted on two invented languages, of which one is read, and then meets a third."""

import itertools
import json
import random
import string

import pytest
from bundled.legibility import write_detector
from bundled.legibility_fit import Examples, lexicon, with_thresholds
from bundled.legibility_texts import MADE_UP, SPACED, Text, romanised
from hypothesis import given
from hypothesis import strategies as st
from tiny import tiny_han, tiny_sern
from tokenizers import Tokenizer, normalizers, pre_tokenizers
from tokenizers.models import Unigram

from hf_sern.models.engine_languages import Detector, prose, spelling
from hf_sern.models.engine_legibility import Legibility, inherited_detector
from hf_sern.runtime.loading import load_engine

READ, UNREAD, UNSEEN = "ba be lo mi na te ro di", "ku zy xo fu gy wa", "ky zu xa vu jy qo"


def sentences(syllables, count, seed=0):
    rng, parts = random.Random(seed), syllables.split()
    return [
        " ".join("".join(rng.sample(parts, rng.randint(2, 3))) for _ in range(rng.randint(4, 8))) for _ in range(count)
    ]


def new_tokenizer():
    pieces = ["[PAD]", "[UNK]", "▁", *string.ascii_lowercase, *".,!", *READ.split()]
    pieces += ["▁" + "".join(pair) for pair in itertools.permutations(READ.split(), 2)]
    tokenizer = Tokenizer(Unigram([(piece, -5.0) for piece in pieces], unk_id=1))
    tokenizer.normalizer, tokenizer.pre_tokenizer = normalizers.Lowercase(), pre_tokenizers.Metaspace()
    return tokenizer


@pytest.fixture(scope="module")
def stored():
    def read(seed):
        return [Text(text, name, "") for index, name in enumerate(SPACED) for text in sentences(READ, 40, seed + index)]

    unread = [Text(text, ("fi", MADE_UP)[row % 2], "") for row, text in enumerate(sentences(UNREAD, 600))]
    fitted = Examples(read(0) + unread, {}, new_tokenizer()).fit() | {"lexicon": lexicon(sentences(READ, 2000))}
    return {"unk_token": "[UNK]", "legibility": with_thresholds(fitted, new_tokenizer(), read(100))}


def warning(config, text, tokenizer=None):
    tokenizer = tokenizer or new_tokenizer()
    doubt = Legibility(["LATIN"], tokenizer, config).doubt(text, tokenizer.encode(text).ids)
    return doubt.warning if doubt and doubt.is_guess else ""


def test_a_language_without_examples_is_flagged_and_the_read_one_is_not(stored):
    assert all("language" in warning(stored, text) for text in sentences(UNSEEN, 30))
    assert not any(warning(stored, text) for text in sentences(READ, 30, seed=999))


@pytest.mark.parametrize(
    ("text", "unlisted"), [("bałé straße l'été", 0), ("bale strasse ete", 0), ("aşa baale", 0), ("balo mina été", 2)]
)
def test_each_word_that_is_in_no_list_lowers_the_score(stored, text, unlisted):
    def score(cost):
        changes = {"lexicon": lexicon(["bałé", "strasse", "l", "été", "așa"]), "unlisted_costs": [cost] * len(SPACED)}
        return Detector(stored["legibility"] | changes, new_tokenizer()).score(text)[1]

    assert score(0) - score(1) == pytest.approx(unlisted / len(f" {text} ") ** 0.5)


def test_without_a_detector_only_the_script_counts():
    assert not warning({"unk_token": "[UNK]"}, sentences(UNSEEN, 1)[0])
    assert "GREEK" in warning({"unk_token": "[UNK]"}, "πολύ κακό")


@pytest.mark.parametrize(
    "text", ["", "Kyzu Xavu", "#kyzu-77 xa_vu", "https://kyzu.xa/vujy", "😀", "1234", "!!!", "xoxo uwu", "wtf jpg"]
)
def test_names_codes_slang_and_symbols_are_no_language(stored, text):
    assert not warning(stored, text)


def test_an_address_does_not_hide_another_script(stored):
    assert "GREEK" in warning(stored, "@babelomi πολύ κακό https://babe.lomi/natero/babelomi")


def test_a_long_text_is_judged_by_all_its_parts(stored):
    read, unseen = (". ".join(sentences(syllables, 2000)) for syllables in (READ, UNSEEN))
    assert warning(stored, f"{read[:3000]} {unseen}")
    assert not warning(stored, f"{unseen[:3000]} {read}")


def test_added_tokens_change_nothing(stored):
    tokenizer = new_tokenizer()
    tokenizer.add_tokens(["kyzu", "babelo"])
    assert warning(stored, "kyzu xavu jyqo vuky", tokenizer)
    assert not warning(stored, "babelo mina tero diba", tokenizer)


@given(text=st.text())
def test_any_text_gets_an_answer_that_spaces_around_it_do_not_change(stored, text):
    assert ("script" in warning(stored, text)) == ("script" in warning(stored, f" {text} "))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Thanks a lot, Kaisa Mäkelä. It’s fine", " thanks a lot it's fine "),
        ("WHERE IS MY ORDER", " where is my order "),
        ("Nooooo way hahahaha", " noo way haha "),
        ("order AB-1234 at shop.fi :rage: getUser(id)", " order at "),
        ("İyi günler", " iyi günler "),
        ("मैं खुश हूँ।", " मैं खुश हूँ "),
    ],
)
def test_the_words_that_are_judged(text, words):
    assert spelling(prose(text)) == words


def test_hindi_is_romanised_without_its_silent_vowels():
    assert romanised("हम कल घर पर मिलते", random.Random(0)) == "ham kal ghar par milte"


@pytest.mark.parametrize(("new", "is_kept"), [(0, True), (5, False), (1000, False)])
def test_fine_tuning_on_a_new_language_drops_the_detector(stored, new, is_kept, caplog):
    texts = sentences(READ, 1000, seed=7) + sentences(UNSEEN, new)
    assert inherited_detector(new_tokenizer(), stored, texts) == (
        {"legibility": stored["legibility"]} if is_kept else {}
    )
    assert ("new language" in caplog.text) != is_kept


@pytest.mark.parametrize("tiny", [tiny_sern, tiny_han])
def test_it_travels_with_every_saved_copy(stored, tiny, tmp_path):
    model, words = tiny(vocab_size=new_tokenizer().get_vocab_size())
    first, copy = tmp_path / "first", tmp_path / "copy"
    type(words).from_backend(new_tokenizer(), "[PAD]", "[UNK]").save_pretrained(first)
    write_detector(first, stored["legibility"])
    type(words).from_pretrained(first).save_pretrained(copy)
    model.save_pretrained(copy)
    assert json.loads((copy / "tokenizer_config.json").read_bytes())["legibility"] == stored["legibility"]
    read, unseen = load_engine(str(copy))([". ".join(sentences(each, 30)) for each in (READ, UNSEEN)])
    assert "warning" not in read
    assert "language" in unseen["warning"]
