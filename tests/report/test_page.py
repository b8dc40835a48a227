import re

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from report.made_up import attention, narrative, scored, system, turn

from hf_sern.report.dialogs import Dialog
from hf_sern.report.narratives import shaded_sentences
from hf_sern.report.page import report
from hf_sern.report.palette import swatches

JOY = turn("Ana", "joy")
STORY = narrative("It rained. We left.")
quick = settings(max_examples=50, derandomize=True, deadline=None, database=None)


@pytest.mark.parametrize(
    ("results", "summary"),
    [
        (JOY, "1 turn · 1 speaker"),
        ((system(), JOY, turn("Ben", "fear", warning="Unreadable.")), "3 turns · 2 speakers"),
        ([system()], "1 turn · 0 speakers"),
        ([[JOY], [], [JOY, JOY]], "3 turns in 3 dialogs"),
        (STORY, "1 narrative"),
        ([scored("joy"), STORY], "2 narratives"),
        ([[STORY, STORY], []], "2 narratives by 2 people"),
        ([], "There are no results to show."),
        ([[]], "This dialog has no turns."),
    ],
)
def test_every_shape_is_recognised(results, summary):
    assert summary in report(results)


def test_iterators_give_the_same_page_as_lists():
    assert report((iter([JOY, JOY]) for _ in "ab"), names=iter("ab")) == report([[JOY, JOY]] * 2, names=["a", "b"])


@pytest.mark.parametrize(
    ("results", "names", "message"),
    [
        ("Hello", None, "not str"),
        (pd.DataFrame([JOY]), None, "not DataFrame"),
        (["Hello"], None, r"results\[0\] is a str"),
        ([JOY, [JOY]], None, r"results\[1\] is a list"),
        ([[JOY], [{"speaker": "Ana", "text": "Hi"}]], None, r"results\[1\]\[0\] has no 'label'"),
        ([{**JOY, "scores": [0.1, 0.9]}], None, "'scores' to be a dict"),
        ([{**JOY, "score": float("nan")}], None, "not a finite number"),
        ([{**JOY, "label": 0, "scores": {0: 1.0}}], None, "not a string"),
        ([JOY, STORY], None, "mix turns"),
        ([[JOY], [JOY]], ["only one"], "each dialog: got 1 for 2"),
        ([STORY, STORY], "ab", "each narrative, not str"),
    ],
)
def test_other_input_is_refused_with_its_cause(results, names, message):
    with pytest.raises((TypeError, ValueError), match=message):
        report(results, names=names)


def test_half_an_emoji_can_be_saved(tmp_path):
    report(turn("Zoë", "joy", "Yes 🎉 \ud83d")).save(tmp_path / "chat.html")
    assert "Yes 🎉 \ufffd" in (tmp_path / "chat.html").read_text(encoding="utf-8")


def test_the_page_grows_linearly_when_turns_attend_to_all_earlier_ones():
    def size(turns):
        return len(report([turn("Ana", "joy", attention=attention(*[1 / n] * n)) for n in range(1, turns + 1)]))

    short, medium, long = size(100), size(300), size(500)
    assert long - medium < 1.05 * (medium - short)


def test_turning_points_follow_each_speaker_and_skip_near_ties_and_warnings():
    pair = ["joy", "anger"]
    results = [
        turn("Ana", "joy", score=0.9, labels=pair),
        turn("Ben", "anger", score=0.55, labels=pair),
        turn("Ana", "anger", score=0.9, labels=pair, warning="Unreadable."),
        turn("Ben", "joy", score=0.55, labels=pair),
        turn("Ana", "anger", score=0.8, labels=pair),
    ]
    assert [(point.index, point.turned_from) for point in Dialog(0, "", results).turning_points] == [(4, "joy")]


def test_a_long_timeline_shows_the_commonest_label_and_the_turning_points():
    results = [turn("Ana", "anger" if index == 1234 else "neutral") for index in range(3200)]
    results[1235:] = [turn("Ana", "sadness", score=0.6)] * (3200 - 1235)
    results[100]["label"] = "joy"  # a stray label that opens a step, with no probability moved
    [(_, marks)] = Dialog(0, "", results).timelines()
    assert [mark.turn.result["label"] for mark in marks] == ["neutral"] * 12 + ["anger"] + ["sadness"] * 19
    assert [mark.turn.index for mark in marks if mark.turning] == [1234]


def test_attention_in_a_slice_of_a_dialog_points_at_the_right_turns():
    whole = [turn("Ana", "joy", attention=attention(*weights)) for weights in ([1], [0.6, 0.4], [0.5, 0.3, 0.2])]
    assert [shown.attended for shown in Dialog(0, "", whole[1:]).turns] == [[(0, 0.4)], [(0, 0.3), (1, 0.2)]]


@quick
@given(st.text("ab .\n<é😀", max_size=60))
def test_shading_keeps_every_character_even_when_words_overlap(tail):
    story = narrative(f" Well. {tail}")
    for sentence in story["sentences"]:
        sentence["words"] = [word for word in sentence["words"] for _ in range(2)]
    assert "".join(piece.text for sentence in shaded_sentences(story) for piece in sentence.pieces) == story["text"]


@quick
@given(st.lists(st.sampled_from(["sad", "Sad", "sadness", "joy", "", "1", "11", "?"]) | st.text("ab1_"), unique=True))
def test_labels_are_told_apart(labels):
    styles = swatches(labels).values()
    assert len({style.code for style in styles}) == len(labels)
    assert len({style.colour for style in styles}) == min(len(labels), 8)


def test_a_well_known_emotion_keeps_its_colour_across_label_sets():
    assert swatches(["a", "b", "Angry"])["Angry"].colour == swatches(["anger"])["anger"].colour == "vermillion"


def test_a_matrix_of_very_many_labels_is_cut_and_says_so():
    page = report([scored(f"a{n}", labels=[f"a{n}", "b"], true_label=f"a{n}") for n in range(60)])
    assert len(re.findall('class="cell', page)) == 40 * 40
    assert "40 commonest of 60 labels" in page
