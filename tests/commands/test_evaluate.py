import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from tiny import SENTENCES
from transformers import pipeline

from hf_sern.hub.repos import SEEN
from hf_sern_cli import main


@pytest.fixture
def labelled(tmp_path, sern_folder):
    """Twenty dialogs, labelled as the model does, but for one turn with another label and one with none."""
    dialogs = [[f"{text} {number}" for text in SENTENCES[number % 4 :][:3]] for number in range(20)]
    rows = [
        {"id": f"00{number}-{index}", "dialog": number, "text": turn["text"], "label": turn["label"].upper()}
        for number, results in enumerate(pipeline("dialog-emotion", model=sern_folder)(dialogs))
        for index, turn in enumerate(results)
    ]
    rows[0]["label"], rows[1]["label"] = "boredom", ""
    pd.DataFrame(rows).to_csv(tmp_path / "chats.csv", index=False)
    return tmp_path / "chats.csv"


def evaluate(capsys, *arguments):
    capsys.readouterr()
    assert main(["evaluate", *map(str, arguments), "--json"]) == 0
    return json.loads(capsys.readouterr().out)


def test_a_new_table_is_scored_whole_with_labels_matched_by_name(sern_folder, labelled, tmp_path, capsys):
    scores = evaluate(capsys, sern_folder, "--data_dir", labelled, "-o", tmp_path / "out.jsonl")
    assert scores["accuracy"] == pytest.approx(58 / 59)
    assert scores["per_class"]["boredom"] == {"precision": 0, "recall": 0, "f1": 0, "support": 1}
    rows = pd.read_json(tmp_path / "out.jsonl", lines=True, dtype=False).set_index("id")
    assert (len(rows), rows.loc["000-0", "true_label"]) == (60, "boredom")


def test_the_tables_and_the_page_show_the_confusion(sern_folder, labelled, tmp_path, capsys):
    assert main(["evaluate", str(sern_folder), "--data_dir", str(labelled), "-o", str(tmp_path / "out.html")]) == 0
    lines = [line.split() for line in capsys.readouterr().out.splitlines()]
    assert ["accuracy", "0.983"] in lines
    assert sorted(lines[-1]) == ["0", "0", "0", "0", "1", "boredom"]
    assert "boredom" in (tmp_path / "out.html").read_text(encoding="utf-8")


def trained(data, folder, *flags):
    flags = ["--corpus", "table", "--epochs", "1", "--progress", "false", "--min_word_frequency", "1", *flags]
    assert main(["train", "sern-meld-paper", "--data_dir", str(data), "--output_dir", str(folder), *flags]) == 0
    return folder


def scored_turns(scores):
    return sum(map(sum, scores["confusion_matrix"]))


def test_of_its_own_training_table_only_the_held_out_split_is_scored(labelled, tmp_path, capsys):
    table = pd.read_csv(labelled).rename(columns={"dialog": "case", "label": "mood"}).assign(session=1)
    table.to_csv(labelled, index=False)
    run = trained(labelled, tmp_path / "run", "--dialog_column", "case", "--label_column", "mood", "--drop_unlabelled")
    scores = evaluate(capsys, run, "--data_dir", labelled)
    assert scored_turns(scores) <= 6
    assert scores["confusion_matrix"] == json.loads((run / "test_results.json").read_text())["test_confusion_matrix"]


def test_what_was_learned_from_stays_out_after_the_table_is_edited(labelled, tmp_path, capsys):
    run = trained(labelled, tmp_path / "run")
    held_out = scored_turns(evaluate(capsys, run, "--data_dir", labelled))
    table = pd.read_csv(labelled)
    more = pd.DataFrame({"dialog": 99, "text": [table["text"][3], "Something new", "And more"], "label": "joy"})
    pd.concat([table.assign(text=table["text"] + ".", dialog=table["dialog"] + 7), more]).to_csv(labelled, index=False)
    assert scored_turns(evaluate(capsys, run, "--data_dir", labelled)) == held_out + 3


def pushed(run):
    """The files that a Hub copy has."""
    return shutil.copytree(run, run.with_name(f"{run.name}-copy"), ignore=shutil.ignore_patterns(SEEN))


@pytest.mark.parametrize("is_long", [False, True])
def test_a_copy_never_scores_what_it_learned_from(is_long, labelled, tmp_path, capsys):
    table = pd.read_csv(labelled)
    table["text"] = table["text"] + " and so it went on for a good while longer" if is_long else table["dialog"]
    table.to_csv(labelled, index=False)
    run = trained(labelled, tmp_path / "run")
    copy, held_out = pushed(run), evaluate(capsys, run, "--data_dir", labelled)
    assert evaluate(capsys, copy, "--data_dir", labelled) == held_out and scored_turns(held_out) <= 6

    more = pd.DataFrame({"dialog": [99], "text": "Something altogether new. " * 5, "label": "joy"})
    pd.concat([table, more]).to_csv(labelled, index=False)
    assert 1 <= scored_turns(evaluate(capsys, copy, "--data_dir", labelled)) <= scored_turns(held_out) + 1
    if is_long:
        table.assign(text=table["text"] + np.where(table["dialog"] < 9, " indeed", "")).to_csv(labelled, index=False)
        code = main(["evaluate", str(copy), "--data_dir", str(labelled), "--json"])
        out, err = capsys.readouterr()
        assert "edits" in err and (code == 1 or scored_turns(json.loads(out)) <= 6)


@pytest.mark.parametrize(("start", "cause"), [(Path, "learned from all"), (pushed, "which short texts")])
def test_what_the_starting_model_learned_from_stays_out_too(start, cause, labelled, tmp_path, capsys):
    (tmp_path / "first").mkdir()
    rows = "dialog,text,label\n" + "".join(f"{n},Hi {n},{'joy' if n % 2 else 'anger'}\n" for n in range(9))
    (tmp_path / "first/train.csv").write_text(rows)
    (tmp_path / "first/test.csv").write_text("dialog,text,label\n1,Bye,joy\n")
    first = start(trained(tmp_path / "first", tmp_path / "one"))
    second = trained(labelled, tmp_path / "two", "--init_from", str(first))
    assert main(["evaluate", str(second), "--data_dir", str(tmp_path / "first/train.csv")]) == 1
    assert cause in capsys.readouterr().err


def test_the_train_file_of_a_folder_is_not_taken_for_held_out(labelled, tmp_path, capsys):
    (tmp_path / "data").mkdir()
    labelled.rename(tmp_path / "data/train.csv")
    (tmp_path / "data/test.csv").write_text("dialog,text,label\n1,Hi,joy\n")
    run = trained(tmp_path / "data", tmp_path / "run")
    assert main(["evaluate", str(run), "--data_dir", str(tmp_path / "data/train.csv")]) == 1
    assert "learned from all" in capsys.readouterr().err


def test_a_split_column_is_honoured(sern_folder, labelled, capsys):
    table = pd.read_csv(labelled)
    table.assign(split=["test" if number >= 15 else "train" for number in table["dialog"]]).to_csv(
        labelled, index=False
    )
    assert sum(map(sum, evaluate(capsys, sern_folder, "--data_dir", labelled)["confusion_matrix"])) == 15


def test_narratives_are_scored(han_folder, tmp_path, capsys):
    labels = [result["label"] for result in pipeline("narrative-sentiment", model=han_folder)(SENTENCES)]
    pd.DataFrame({"story": SENTENCES, "mood": labels}).to_excel(tmp_path / "diary.xlsx", index=False)
    arguments = [han_folder, "--data_dir", tmp_path / "diary.xlsx", "--label_column", "mood", "-o", tmp_path / "a.html"]
    assert evaluate(capsys, *arguments)["accuracy"] == 1


def test_mistakes_end_with_a_message_and_leave_the_input_alone(sern_folder, han_folder, labelled, capsys):
    before = labelled.read_bytes()
    assert main(["evaluate", str(sern_folder), "--data_dir", str(labelled), "-o", str(labelled)]) == 1
    assert "also an input" in capsys.readouterr().err
    assert main(["evaluate", str(han_folder), "--data_dir", str(labelled)]) == 1
    assert "none of the model's" in capsys.readouterr().err
    assert labelled.read_bytes() == before
