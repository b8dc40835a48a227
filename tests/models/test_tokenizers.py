import pytest
from hypothesis import given
from hypothesis import strategies as st
from tiny import tiny_han, tiny_sern
from transformers import AutoTokenizer

from hf_sern import HanTokenizer, SernTokenizer
from hf_sern.models.engine_sentences import sentence_spans


def sentences(text, language="en", at_conjunctions=False):
    return [text[start:end] for start, end in sentence_spans(text, language, at_conjunctions)]


def test_words_below_the_minimum_frequency_are_unknown():
    tokenizer = SernTokenizer.from_texts(["often seldom"] * 4 + ["Often"])
    assert set(tokenizer.get_vocab()) == {"[PAD]", "[UNK]", "often"}


def test_words_are_cut_the_same_however_they_were_typed():
    tokenizer = SernTokenizer.from_texts(["I don't know... it's 42 😀!"], min_frequency=1)
    expected = ["i", "do", "n't", "know", "...", "it", "'s", "42", "😀", "!"]
    assert tokenizer.tokenize("I don't know... it's 42 😀!") == expected
    assert tokenizer.tokenize("\ufeffI DON’T\u00a0know… it´s ４２😀\ufe0f!") == expected


@pytest.mark.parametrize("pretrained", [False, True])
def test_ids_survive_saving_and_an_earlier_truncating_call(tmp_path, pretrained):
    model, tokenizer = tiny_sern(pretrained=pretrained)
    dialog = ["That is awful, I'm so sorry.", "[PAD] [SEP] zebra"]
    expected = tokenizer.encode_dialog(dialog)
    assert tokenizer.pad_token_id not in expected["input_ids"]
    model.config.save_pretrained(tmp_path)
    tokenizer.save_pretrained(tmp_path)
    loaded = AutoTokenizer.from_pretrained(tmp_path)
    loaded(dialog, truncation=True, max_length=2, padding=True)
    assert type(loaded) is SernTokenizer
    assert loaded.encode_dialog(dialog) == expected


def test_abbreviations_and_dates_end_no_sentence():
    assert sentences("Dr. Ruiz left at noon. I cried!\r\n\r\nthen i slept") == [
        "Dr. Ruiz left at noon.",
        "I cried!",
        "then i slept",
    ]
    assert sentences("Am 3. Mai war ich z. B. bei Dr. Weiß. Es war schön.", "de") == [
        "Am 3. Mai war ich z. B. bei Dr. Weiß.",
        "Es war schön.",
    ]


def test_unpunctuated_speech_is_split_at_conjunctions():
    assert sentences("der Hund lief weg und aber dann kam er Weil er Hunger hatte", "de", True) == [
        "der Hund lief weg",
        "und aber dann kam er",
        "Weil er Hunger hatte",
    ]
    assert sentences("the band played and i sang", "en", True) == ["the band played", "and i sang"]


def test_the_language_of_the_bundled_models_splits_at_every_known_conjunction():
    assert sentences("they played and i sang aber leise", "any", True) == ["they played", "and i sang", "aber leise"]


@given(st.lists(st.sampled_from([*"aB é😀.!?\"'()\n\r\t…3", " and ", "Dr. "]), max_size=60).map("".join), st.booleans())
def test_sentences_hold_every_character_but_space_once_and_in_order(text, at_conjunctions):
    assert "".join("".join(sentences(text, "en", at_conjunctions)).split()) == "".join(text.split())


def test_the_splitting_is_saved_with_the_checkpoint(tmp_path):
    splitting = {"language": "de", "split_at_conjunctions": True, "max_sentences": 2, "max_sentence_tokens": 3}
    for part in tiny_han(splitting=splitting):
        part.save_pretrained(tmp_path)
    loaded = AutoTokenizer.from_pretrained(tmp_path)
    narrative = loaded.split("eins zwei drei vier und fünf aber sechs")
    assert type(loaded) is HanTokenizer
    assert ([len(sentence) for sentence in narrative.sentences], narrative.cut_tokens) == ([3, 2], 3)
