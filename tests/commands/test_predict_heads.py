"""Every output of `predict`, for models with any heads. The engines are stand-ins whose valence is known."""

import csv
import io
import json
import sys
from pathlib import Path

import pyarrow.parquet as pq
import pytest
from stand_in import HEADS, StandIn

from hf_sern.commands import predict as command
from hf_sern.models.engine_heads import NUMBER, SEVERAL_LABELS, Head
from hf_sern_cli import main

CHATS = """chat,speaker,time,text
calm,Ida,2024-03-01 10:00,good day
calm,Jon,2024-03-01 10:01,bad luck
sour,Ida,2024-03-02 10:00,good day
sour,Kai,2024-03-02 10:01,bad start
sour,KAI,2024-03-02 10:02,awful service
sour,Kai,2024-03-02 10:03,awful ???
"""
DIARY = """person,date,text
Ida,2024-03-11,good Monday
Ida,2024-03-10T23:30:00-08:00,awful Sunday
Ida,2024-03-04,good start
Jon,2024-03-05,bad day
Jon,,bad ???
"""
MODELS = {
    "one label": {},
    "no named heads": {"heads": {}},
    "a number": {"main_head": Head(NUMBER), "heads": {"topic": Head(labels=["other"]), **HEADS}},
    "several labels": {"main_head": Head(SEVERAL_LABELS, ["anger", "joy"])},
}


@pytest.fixture
def predict(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def predict(content, *flags, task="dialog-emotion", status=0, **model):
        predict.engine = StandIn(task, **model)
        monkeypatch.setattr(command, "load_engine", lambda *_: predict.engine)
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content.encode(errors="surrogateescape"))))
        assert main(["predict", *flags]) == status
        predict.out, predict.said = capsys.readouterr()
        return None if sys.stdout.isatty() else [json.loads(line) for line in predict.out.splitlines()]

    return predict


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize(
    ("task", "content"), [("dialog-emotion", CHATS), ("narrative-sentiment", DIARY), ("state-of-mind", DIARY)]
)
@pytest.mark.parametrize("flags", [[], ["--summary"]])
def test_every_output_carries_every_head(predict, monkeypatch, model, task, content, flags):
    def run(*more):
        return predict(content, *flags, *more, task=task, **MODELS[model])

    rows = run()
    keys = list(predict.engine.heads) if flags else predict.engine.result_keys[:-1]
    assert all(key in rows[0] for key in keys)
    run("-o", "out.csv")
    header = next(csv.reader(Path("out.csv").read_text("utf-8-sig").splitlines()))
    assert {name.partition(".")[0] for name in header} >= rows[0].keys()
    run("-o", "out.parquet")
    assert [without_gaps(row) for row in pq.read_table("out.parquet").to_pylist()] == list(map(without_gaps, rows))
    if not flags:
        run("-o", "out.html")
        assert "2024-03-0" in Path("out.html").read_text("utf-8")
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.setenv("COLUMNS", "160")
    run()
    assert ("grief" in predict.out, "valence" in predict.out and "arousal" in predict.out) == (
        bool(predict.engine.heads),
    ) * 2


def without_gaps(row):
    return {
        key: without_gaps(value) if isinstance(value, dict) else value
        for key, value in row.items()
        if value is not None
    }


def test_a_speakers_summary_has_the_worst_dialog_first(predict):
    rows = predict(CHATS, "--summary")
    assert [(row["dialog"], row["speaker"]) for row in rows] == [
        ("sour", "Ida"),
        ("sour", "Kai"),
        ("calm", "Ida"),
        ("calm", "Jon"),
    ]
    assert {key: rows[1][key] for key in ("turns", "unread", "first", "most_negative_text", "shares", "feelings")} == {
        "turns": 3,
        "unread": 1,
        "first": "anger",
        "most_negative_text": "awful service",
        "shares": {"anger": 1.0, "joy": 0.0},
        "feelings": {"grief": 1.0},
    }
    assert (rows[1]["valence"], rows[1]["arousal"]) == pytest.approx((-0.7, 0.7))


def test_the_worst_dialogs_are_the_summarys_first_with_the_turn_that_shows_it(predict):
    summary, [row] = predict(CHATS, "--summary"), predict(CHATS, "--worst", "1")
    assert [row[key] for key in ("dialog", "speaker", "text", "valence")] == ["sour", "Kai", "awful service", -0.9]
    assert (row["time"], row["place"], row["mood"]) == (
        "2024-03-02T10:02:00",
        "standard input, line 6",
        summary[1]["mood"],
    )
    predict(CHATS, "--worst", "1", status=1, main_head=Head(NUMBER), heads={})
    assert "no valence" in predict.said


@pytest.mark.parametrize("task", ["narrative-sentiment", "state-of-mind"])
def test_a_persons_weeks_begin_on_monday_where_they_wrote(predict, task):
    rows = predict(DIARY, "--summary", task=task)
    keys = ("person", "week", "entries", "unread", "valence", "arousal", "lowest_text")
    assert [tuple(row[key] for key in keys) for row in rows] == [
        ("Ida", "2024-03-04", 2, 0, pytest.approx(-0.2), 0.7, "awful Sunday"),
        ("Ida", "2024-03-11", 1, 0, 0.5, 0.5, "good Monday"),
        ("Jon", None, 1, 1, None, None, None),
        ("Jon", "2024-03-04", 1, 0, -0.5, 0.5, "bad day"),
    ]


def test_only_a_name_that_is_taken_gets_the_prefix(predict):
    [row] = predict("text,valence\ngood,3\n")
    assert (row["valence"], row["predicted_valence"], row["label"]) == ("3", 0.5, "joy")
    assert predict.said == "hf-sern: Read standard input as a table: 1 turn, each on its own.\n"


def test_live_answers_a_bad_line_and_goes_on_as_if_it_had_not_come(predict):
    bad = ['{"text": oops}', '{"said": "Hi"}', '{"text": {"a": 1}}', "[{}]", "a\0b", "caf\udce9", "x" * 100_001]
    good = ["Ida: good day\n", '{"speaker": "Jon", "text": "bad luck", "score": 1}\n']
    answers = predict(good[0] + "".join(f"{line}\n" for line in bad) + good[1], "--live")
    assert all(f"line {number}" in answer["error"] for number, answer in enumerate(answers[1:-1], 2))
    assert [answers[0], answers[-1]] == predict("".join(good), "--live")
    assert (len(answers), answers[-1]["score"], answers[-1]["feelings"]) == (len(bad) + 2, 1, {"grief": 0.75})
