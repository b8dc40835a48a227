import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from report.made_up import attention, narrative, said, turn

from hf_sern.report.content import page_content
from hf_sern.report.dialogs import attended_turns, ringed, turning_points
from hf_sern.report.narratives import shaded_sentences
from hf_sern.report.page import report
from hf_sern.report.palette import swatches

JOY = turn("Ana", "joy")
STORY = narrative("It rained. We left.")
quick = settings(max_examples=50, derandomize=True, deadline=None, database=None)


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
        ([{"value": "high"}], None, "value that is not a finite number"),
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
        return len(report([turn("Ana", "joy", attention=attention(*[0.02] * n)) for n in range(1, turns + 1)]))

    short, medium, long = size(100), size(300), size(500)
    assert long - medium < 1.05 * (medium - short)


def test_keys_that_were_not_asked_for_stay_out_of_the_page():
    result = JOY | {"email": "ana@example.org", "topic": "billing"}
    page = report([result], heads={"topic": None})
    assert "billing" in page and "ana@example.org" not in page


def test_times_and_missing_cells_from_pandas_are_read():
    table = pd.DataFrame([JOY | {"time": "2026-03-02 09:30", "warning": None}, JOY | {"warning": "Unreadable."}])
    table["time"] = pd.to_datetime(table["time"])
    columns = page_content(table.to_dict("records"), None, ())["columns"]
    assert (columns["time"], columns["warning"]) == (["2026-03-02 09:30:00", None], [None, "Unreadable."])
    assert columns["level"] == [0.8, None]


def test_feelings_that_went_through_arrow_keep_only_their_own_labels():
    rows = pa.Table.from_pylist([JOY | {"feelings": {"pride": 0.5}}, JOY | {"feelings": {"relief": 0.75}}]).to_pylist()
    assert page_content(rows, None, ())["heads"][1]["answers"] == [[("pride", 0.5)], [("relief", 0.75)]]


def test_turning_points_follow_each_speaker_and_skip_near_ties_and_warnings():
    pair = ["joy", "anger"]
    results = [
        turn("Ana", "joy", score=0.9, labels=pair),
        turn("Ben", "anger", score=0.55, labels=pair),
        turn("Ana", "anger", score=0.9, labels=pair, warning="Unreadable."),
        turn("Ben", "joy", score=0.55, labels=pair),
        turn("ana", "anger", score=0.8, labels=pair),
    ]
    assert [(point.turn, point.before) for point in turning_points(results)] == [(4, "joy")]


def test_a_gradual_turn_to_anger_is_ringed_among_sharper_turning_points():
    swings = [turn("Ben", label, score=0.99) for label in ["joy", "surprise"] * 5]
    slide = [turn("Ana", label, score=0.52, labels=["neutral", "anger"]) for label in ("neutral", "anger")]
    assert ringed(turning_points(swings + slide)) == [1, 2, 3, 11]


def test_the_turn_that_led_to_the_worst_anger_is_ringed():
    valences = [0, -0.7, 0, -0.7, 0, -0.65, -0.95, 0, -0.7]
    assert {1, 5} <= set(ringed(turning_points([said("Ana", valence) for valence in valences])))


def test_attention_in_a_slice_of_a_dialog_points_at_the_right_turns():
    whole = [turn("Ana", "joy", attention=attention(*weights)) for weights in ([1], [0.6, 0.4], [0.5, 0.3, 0.2])]
    assert attended_turns(whole[1:]) == [[(0, 0.4)], [(0, 0.3), (1, 0.2)]]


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
