import random

import pytest
import sentencex
from hypothesis import given
from hypothesis import strategies as st

from hf_sern.models import engine_sentences
from hf_sern.models.engine_sentences import WINDOW, sentence_spans


def sentences(text, language="en", at_conjunctions=False):
    return [text[start:end] for start, end in sentence_spans(text, language, at_conjunctions)]


@pytest.mark.parametrize("language", ["en", "de", "any"])
@pytest.mark.parametrize(
    ("first", "last"),
    [
        (":(", ":)"),
        (":-(", ";-)"),
        (":'(", "=)"),
        (">:(((", ":)))"),
        (":[", ":]"),
        (":{", ":}"),
        ("(:", "):"),
        ("x(", "x)"),
        ("<3", "->"),
        ("< 5", "> 3"),
        ("грустно(", "хорошо)"),
        ("((", "))"),
        ('6"', '5"'),
    ],
)
def test_marks_that_enclose_nothing_hide_no_sentence(first, last, language):
    expected = [f"What a day {first} really.", "She called.", f"All good {last} now."]
    assert sentences(" ".join(expected), language) == expected


@pytest.mark.parametrize(
    "text", ["I left (it rained. Again :( ) early.", 'The note said "Room 6. Not 7" in red.', "See f(x. Y) here."]
)
def test_real_brackets_and_quotes_still_hold_together(text):
    assert sentences(text + " Then home.") == [text, "Then home."]


@pytest.mark.parametrize("language", ["de-DE", "de_AT.UTF-8", "DE", "German", " deutsch ", "deu", "German (Austria)"])
def test_a_language_keeps_its_rules_however_it_is_named(language):
    assert sentences("Am 3. Mai kam er und blieb.", language, True) == ["Am 3. Mai kam er", "und blieb."]


def test_a_name_that_gives_no_rules_is_reported(caplog):
    assert sentences("It rained. We left.", "Elvish") == ["It rained.", "We left."]
    assert "'Elvish' is no language code" in caplog.text


@pytest.mark.parametrize(
    "expected",
    [
        ["Dr. Ruiz left.", "i cried.", "So did I!", "I slept badly.", "It isn't.", "Sleep now"],
        ["Am 3. Mai war ich z. B. bei Dr. Weiß bzw. Frau Roth.", "Es war schön."],
        ["Vi a la Sra. López.", "¿Qué tal?", "¡Bien!"],
        ["Mme. Roy est venue.", "Quelle journée !"],
        ["Il dott. Rossi non c'è.", "Peccato."],
        ["Ik zag mevr. Jansen.", "Het was fijn."],
        ["Byłam na ul. Długiej.", "Padało."],
        ["Я был у врача, т.е. на ул. Мира.", "Устал я.", "Всё."],
        ["डॉ. शर्मा आए।", "मैं खुश हूँ।"],
        ["جاء د. أحمد.", "كيف حالك؟", "أنا بخير."],
        ["今天很好。", "我很高兴！", "你呢？"],
        ["今日は楽しかった。", "また行きたい。"],
    ],
)
def test_any_language_needs_no_setting(expected):
    assert sentences(" ".join(expected), "any") == expected


def test_each_item_of_a_list_is_a_sentence():
    assert sentences("Today\n- ran\n  * slept badly\nand long", "any") == ["Today", "- ran", "* slept badly\nand long"]


@pytest.mark.parametrize("seed", range(5))
def test_windows_do_not_change_where_a_long_text_is_split(seed):
    parts = [
        "Dr. Ruiz left.",
        'She said "Go. Now." and went.',
        "今天很好。",
        "It broke (again. Twice).",
        "Why?\n\n",
        "and " * 90,
    ]
    text = " ".join(random.Random(seed).choices(parts, k=400))
    assert len(text) > 4 * WINDOW
    assert sentences(text) == [sentence.strip() for sentence in sentencex.segment("en", text) if sentence.strip()]


@pytest.mark.parametrize("unit", ["今天很好。", "'a'. ", '"', "(", "\n\n", "a", "😀. ", "A. " + "b" * 3500])
def test_sentencex_gets_bounded_work_for_each_character(unit, monkeypatch):
    lengths, real = [], sentencex.get_sentence_boundaries

    def counted(language, text):
        lengths.append(len(text))
        return real(language, text)

    monkeypatch.setattr(engine_sentences.sentencex, "get_sentence_boundaries", counted)
    text = (unit * 30_000)[:30_000]
    sentence_spans(text, "any", False)
    assert max(lengths) <= WINDOW
    assert sum(lengths) <= 6 * len(text)


@given(st.text('aB 3.:;()<>"\n-。д', max_size=60), st.sampled_from([1, 150]))
def test_any_language_keeps_every_character_but_space(text, times):
    assert "".join("".join(sentences(text * times, "any")).split()) == "".join((text * times).split())
