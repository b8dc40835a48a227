import csv
import io
import json
import os
import re
import shutil
import sys
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from transformers import pipeline

from hf_sern.files import labelling, prediction
from hf_sern.hub.names import locate_model
from hf_sern_cli import main

TURNS = [
    ("007", "Ana", "I got the job!"),
    ("7", "Cy", "This is awful."),
    ("007", "Ben", "No way, really?"),
    ("7", "Di", "NA"),
    ("007", "Cy", "I am so happy for you."),
    ("007", "Ana", "Thank you."),
]
CHATS = "Dialog ID,Speaker,Text\n" + "".join(f'{dialog},{speaker},"{text}"\n' for dialog, speaker, text in TURNS)


@pytest.fixture(scope="module")
def pipe(sern_folder):
    return pipeline("dialog-emotion", model=str(sern_folder))


@pytest.fixture
def predict(sern_folder, tmp_path, monkeypatch, capsys):
    """Runs the command on `content` and gives its rows; with `fails`, checks the message instead."""
    monkeypatch.chdir(tmp_path)

    def predict(content, *flags, name="in.csv", model=sern_folder, fails=None, raw=False):
        if name == "-":
            monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content.encode())))
        elif content is not None:
            Path(name).write_text(content, encoding="utf-8")
        status = main(["predict", name, "--model", str(model), *flags])
        out, predict.said = capsys.readouterr()
        assert status == bool(fails), predict.said
        if fails:
            assert re.search(fails, predict.said)
            assert not out
        return out if raw else [json.loads(line) for line in out.splitlines()]

    return predict


def whole_dialogs(pipe, turns=TURNS):
    dialogs = {}
    for dialog, speaker, text in turns:
        dialogs.setdefault(dialog, []).append({"speaker": speaker, "text": text})
    results = {dialog: iter(pipe(messages)) for dialog, messages in dialogs.items()}
    return [next(results[dialog]) for dialog, *_ in turns]


def assert_same_scores(rows, results, key="scores"):
    assert [row[key] for row in rows] == [
        each["scores"] and pytest.approx(each["scores"], abs=1e-5) for each in results
    ]


@pytest.mark.parametrize("batch", [1, 3, 100])
def test_interleaved_dialogs_equal_whole_ones_and_keep_their_order(predict, pipe, monkeypatch, batch):
    monkeypatch.setattr(labelling, "LONG_DIALOG", batch)
    rows = predict(CHATS)
    assert [tuple(row.values())[:3] for row in rows] == TURNS
    assert list(rows[0])[:6] == ["Dialog ID", "Speaker", "Text", "label", "score", "scores"]
    assert_same_scores(rows, whole_dialogs(pipe))
    with pytest.raises(AssertionError):  # this model does heed the context
        assert_same_scores(rows, whole_dialogs(pipe, [("", *turn[1:]) for turn in TURNS]))


def test_a_speaker_typed_in_another_case_is_the_same_speaker(predict, pipe):
    rows = predict(CHATS.replace('Ana,"Thank', 'ANA ,"Thank'))
    assert rows[-1]["Speaker"] == "ANA "
    assert_same_scores(rows, whole_dialogs(pipe))


def test_numbered_turns_are_read_in_their_order(predict, pipe):
    rows = predict("turn,text,Label\n10,Thank you.,x\n2,I got the job!,y\n")
    assert [(row["speaker"], row["Label"]) for row in rows] == [("B", "x"), ("A", "y")]
    assert_same_scores(rows[::-1], pipe(["I got the job!", "Thank you."]))
    assert "predicted_label" in rows[0]
    assert "order of 'turn'" in predict.said


def test_chat_messages_from_standard_input(predict, pipe):
    messages = [
        {"role": "system", "content": "Be kind."},
        {"role": "user", "name": "Ana", "content": [{"type": "text", "text": "I got the job!"}, {"type": "image"}]},
        {"role": "assistant", "content": None, "tool_calls": [{"id": "1"}]},
        {"role": "user", "name": "Ben", "content": "Thank you."},
    ]
    rows = predict(json.dumps({"messages": messages}), "--explain", name="-")
    results = pipe(messages, explain=True)
    assert [row["content"] for row in rows] == [message["content"] for message in messages]
    assert [entry["turn"] for entry in rows[3]["attention"]] == [1, 3]
    assert_same_scores(rows, results)


def test_each_file_of_a_folder_is_its_own_dialog(predict, pipe):
    Path("chats").mkdir()
    Path("chats/a.txt").write_text("1/2/24, 10:14 - Ana joined\n1/2/24, 10:15 - Ana: I got the job!\n")
    Path("chats/b.csv").write_text("Message\nThank you.\n")
    Path("chats/c.jpg").touch()
    rows = predict(None, name="chats")
    assert [Path(row["file"]).name for row in rows] == ["a.txt", "a.txt", "b.csv"]
    assert_same_scores(rows, [{"scores": None}, *pipe("I got the job!"), *pipe("Thank you.")])
    assert "c.jpg" in predict.said


def test_what_cannot_be_read_is_flagged(predict):
    rows = predict("speaker,text\nAna,Thank you.\nBen,我今天非常难过\nAna,\n")
    assert ["warning" in row for row in rows] == [False, True, True]
    assert "2 of 3" in predict.said


def test_output_files_hold_what_the_pipe_gets(predict, pipe):
    rows = predict(CHATS)
    for suffix in ("csv", "jsonl", "parquet", "html"):
        assert predict(CHATS, "--output", f"out.{suffix}") == []
    assert list(map(json.loads, Path("out.jsonl").read_text().splitlines())) == rows
    assert pq.read_table("out.parquet").to_pylist() == [{"warning": None} | row for row in rows]
    sheet = list(csv.DictReader(Path("out.csv").read_text("utf-8-sig").splitlines()))
    assert [{label: float(row[f"scores.{label}"]) for label in pipe.labels} for row in sheet] == [
        row["scores"] for row in rows
    ]
    assert all(text in Path("out.html").read_text("utf-8") for text in ("007", "No way, really?"))


def test_parquet_columns_keep_their_types(predict):
    table = pa.table({"text": ["Hi"], "n": pa.array([1], pa.int8()), "at": pa.array([1], pa.timestamp("ns", "UTC"))})
    pq.write_table(table, "in.parquet")
    predict(None, "--output", "out.parquet", name="in.parquet")
    assert pq.read_table("out.parquet").select(table.column_names).equals(table)


def test_a_terminal_gets_a_table_without_the_users_escape_codes(predict, pipe, monkeypatch):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.setenv("COLUMNS", "120")
    content = "speaker,text\nA\x1b[2J,[bold]Hi\x1b]0;title\x07\n"
    for flags, shown in ([["--explain"], "[bold]Hi\\x1b]0;title\\x07"], [["--summary"], "A\\x1b[2J"]):
        plain = re.sub(r"\x1b\[[\d;]*m", "", predict(content, *flags, raw=True))
        assert shown in plain
        assert "\x1b" not in plain


def test_live_answers_a_line_before_it_reads_the_next(pipe, sern_folder, monkeypatch, capsys):
    lines = ["Ana: I got the job!\n", '{"chat_id": 2, "text": "This is awful."}\n', "Ben: No way, really?\n"]
    answers = []

    class Typist(io.RawIOBase):
        def readable(self):
            return True

        def readinto(self, buffer):
            answers.append(capsys.readouterr().out)
            line = lines.pop(0).encode() if lines else b""
            buffer[: len(line)] = line
            return len(line)

    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BufferedReader(Typist())))
    assert main(["predict", "--live", "--model", str(sern_folder)]) == 0
    assert_same_scores([json.loads(answer) for answer in answers[1:]], whole_dialogs(pipe, TURNS[:3]))


def test_a_closed_pipe_ends_quietly(predict, sern_folder, monkeypatch, capsys):
    Path("in.csv").write_text("text\nThank you.\n")
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer, "w") as stream, monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", stream)
        assert main(["predict", "in.csv", "--model", str(sern_folder)]) == 141
    assert capsys.readouterr().err == "hf-sern: Read in.csv as a table: 1 turn, each on its own.\n"


def test_narratives(predict, han_folder):
    story = "Note: I got the job.\nI am so happy."
    [row] = predict(story, "--task", "narrative-sentiment", "--explain", name="story.txt", model=han_folder)
    assert row["text"] == story
    assert row["sentences"][-1]["text"] == "I am so happy."
    assert_same_scores([row], [pipeline("narrative-sentiment", model=str(han_folder))(story)])
    predict(story, "--output", "out.html", name="story.txt", model=han_folder)
    assert "story.txt" in Path("out.html").read_text("utf-8")


def test_state_of_mind(predict, mind_folder):
    mind = pipeline("state-of-mind", model=str(mind_folder))
    low, high = mind.labels[:2]
    content = f"person,question,baseline,text\np,2,,Thank you.\nq,1,{high},Awful.\np,1,{low.upper()},I got the job.\n"
    first, second = mind({"baseline": low, "narratives": ["I got the job.", "Thank you."]})
    expected = [second, *mind({"baseline": high, "narratives": ["Awful."]}), first]
    assert_same_scores(predict(content, model=mind_folder), expected)
    predict(content.replace("p,2,", f"p,2,{high}"), model=mind_folder, fails="more than one baseline.*line 4.*line 2")


@pytest.mark.parametrize(
    ("content", "flags", "message"),
    [
        ("text,message\na,b\n", [], "in.csv: .*'text', 'message'.*--text_column"),
        ("speaker,text\n", [], "in.csv has no rows"),
        ("dialog,text\n1,a\n,b\n", [], "line 3.*--dialog_column"),
        ("turn,text\n1,a\n2,b\n1,c\n", [], "line 4.*--dialog_column"),
        ("n,text\n1,a\nx,b\n", ["--position_column", "n"], "line 3.*not a number"),
        ("text\nHi\n" + "a" * 100_001, [], "line 3.*100,000"),
        (CHATS, ["--worst", "0"], "at least 1"),
        (CHATS, ["--output", "./in.csv"], "also an input"),
        (CHATS, ["--output", "out.docx"], "must end in"),
        (CHATS, ["--output", "missing/out.csv"], "does not exist"),
        (CHATS, ["--output", "out.html"], "at most 5 rows"),
        (CHATS, ["--task", "state-of-mind"], "a model for dialog-emotion"),
        (CHATS, ["--live"], "takes no FILE"),
        (CHATS, ["--person_column", "Speaker"], "dialog-emotion reads no --person_column.*--speaker_column"),
    ],
    ids=range(14),
)
def test_a_mistake_is_named_and_nothing_is_written(predict, monkeypatch, content, flags, message):
    monkeypatch.setattr(prediction, "MAX_PAGE_ROWS", 5)
    predict(content, *flags, fails=message)
    assert {file.name: file.read_text() for file in Path().iterdir()} == {"in.csv": content}


@pytest.mark.parametrize("damaged", ["model.safetensors", "tokenizer.json"])
def test_a_damaged_model_gets_a_message(predict, sern_folder, damaged):
    shutil.copytree(sern_folder, "model")
    Path("model", damaged).write_text("{}")
    predict(CHATS, model="model", fails="damaged")
    assert "Traceback" not in predict.said


def test_a_mistyped_path_is_never_taken_for_a_hub_id(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("runs").mkdir()
    for mistyped in ("runs", "runs/modle", "modle", "./a/b", "../b", "/a/b", "~/b", "a/b/c", "a/b/", ""):
        with pytest.raises(FileNotFoundError) as refusal:
            locate_model(mistyped)
        assert ("hf://" in str(refusal.value)) == (mistyped == "runs/modle")
    assert [locate_model("owner/name"), locate_model("hf://runs/name")] == ["owner/name", "runs/name"]
