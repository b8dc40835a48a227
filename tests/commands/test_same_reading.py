"""Chat apps' exports and odd tables, which `predict` and training must read alike."""

import json

import pytest
from transformers import pipeline

from hf_sern.corpora import load_dialogs
from hf_sern_cli import main


@pytest.fixture
def predict(sern_folder, tmp_path, capsys):
    def predict(name, content, *flags):
        (tmp_path / name).write_text(content if isinstance(content, str) else json.dumps(content), encoding="utf-8")
        capsys.readouterr()
        assert main(["predict", str(tmp_path / name), "--model", str(sern_folder), *flags]) == 0
        return [json.loads(line) for line in capsys.readouterr().out.splitlines()]

    return predict


def for_training(tmp_path, name, content, **options):
    (tmp_path / name).write_text(content, encoding="utf-8")
    dialogs = load_dialogs("table", tmp_path / name, splits=["test"], as_split="test", **options)["test"]
    return [[(turn["speaker"], turn["text"]) for turn in dialog["turns"]] for dialog in dialogs]


def test_telegram_keeps_its_formatted_words(sern_folder):
    parts = ["I am ", {"type": "bold", "text": "so sorry"}, "!", {"type": "reasoning", "text": "unsaid"}]
    assert pipeline("dialog-emotion", model=sern_folder)([{"text": parts}])[0]["text"] == "I am so sorry!"


def test_messenger_has_bytes_for_characters_and_photos_for_text(predict):
    messages = [
        {"sender_name": "Ana", "timestamp_ms": 2, "photos": [{"uri": "a"}, {"uri": "b"}], "reactions": [{"by": "x"}]},
        {"sender_name": "ZoÃ«", "timestamp_ms": 1, "content": "don’t 😭".encode().decode("latin-1")},
    ]
    rows = predict("message_1.json", {"messages": messages})
    assert [(row["sender_name"], row["content"]) for row in rows] == [("Ana", ""), ("Zoë", "don’t 😭")]


def test_discord_names_its_authors_in_a_profile(predict):
    messages = [{"author": {"id": "1", "name": "ana", "avatarUrl": url}, "content": "Hi"} for url in "ab"]
    assert [(row["speaker"], row["turns"]) for row in predict("chat.json", messages, "--summary")] == [("ana", 2)]


def test_a_text_column_called_dialogue_is_not_the_dialog_column(predict, tmp_path):
    script = "Character,Dialogue,label\nAna,Hi,joy\nAna,Bye,joy\n"
    assert [row["turns"] for row in predict("a.csv", script, "--text_column", "Dialogue", "--summary")] == [2]
    assert for_training(tmp_path, "a.csv", script, text_column="Dialogue") == [[("Ana", "Hi"), ("Ana", "Bye")]]


@pytest.mark.parametrize("name", ["name", "speaker"])
def test_a_developer_is_a_person_and_case_makes_no_other(predict, tmp_path, name):
    table = f"{name},role,text,label\nAna,Developer,Hi,joy\nana,Developer,Bye,joy\n"
    assert all(row["predicted_label"] for row in predict("a.csv", table))
    assert for_training(tmp_path, "a.csv", table) == [[("Ana", "Hi"), ("Ana", "Bye")]]


def test_training_reads_parts_and_takes_a_format(tmp_path):
    message = {"role": "user", "content": [{"type": "text", "text": "Hi"}], "label": "joy"}
    assert for_training(tmp_path, "a.csv", json.dumps(message), format="jsonl") == [[("user", "Hi")]]


def test_training_refuses_numbers_that_start_again(tmp_path):
    table = "dialog,turn,text,label\n" + "".join(f"1,{turn},Hi,joy\n" for turn in (0, 1, 0, 1))
    with pytest.raises(ValueError, match="line 4: the numbering of the rows goes back and repeats"):
        for_training(tmp_path, "a.csv", table)
