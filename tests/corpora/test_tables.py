import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from hf_sern.corpora import label_names, load_dialogs, load_narratives
from hf_sern.corpora.tables import DialogTable


def chats(names, label="joy"):
    return "dialog,text,label\n" + "".join(f"{name},Hello {name},{label}\n" for name in names)


def ids(data):
    return {split: set(data[split]["id"]) for split in data}


def test_a_table_as_people_type_it(write, turns):
    path = write(
        "test.csv",
        "\ufeffConversation ID;Message;Emotion\r\n"
        "7;We won!; Joy \r\n8;Who is there?;FEAR\r\n;;\r\n7 ;NA;\r\n7.0;So?;NA\r\n8;Me.;none\r\n",
    )
    data = load_dialogs("table", path, splits=["test"])
    assert label_names(data) == ["fear", "joy", "none"]
    assert turns(data["test"], "id", "speaker", "text", "label") == [
        ("7_0", "A", "We won!", "joy"),
        ("7_1", "B", "NA", None),
        ("7_2", "A", "So?", None),
        ("8_0", "A", "Who is there?", "fear"),
        ("8_1", "B", "Me.", "none"),
    ]


def test_named_columns_and_reader_options(write, turns):
    path = write("calls.csv", "nr:wer:was:wie:wann:id\n1:Jörg:Später:2.0:10:x\n1:Ute:Früher:1:9:y\n".encode("cp1252"))
    columns = {"dialog": "nr", "speaker": "wer", "text": "was", "label": "wie", "position": "wann"}
    options = {f"{role}_column": name for role, name in columns.items()}
    data = load_dialogs("table", path, splits=["test"], as_split="test", encoding="cp1252", delimiter=":", **options)
    assert turns(data["test"], "id", "speaker", "text", "label") == [
        ("y", "Ute", "Früher", "1"),
        ("x", "Jörg", "Später", "2"),
    ]


def test_system_messages_are_no_part_of_a_dialog(write, turns):
    messages = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "Yay", "label": "joy"}]
    data = load_dialogs("table", write("test.jsonl", json.dumps({"messages": messages})), splits=["test"])["test"]
    assert turns(data, "speaker", "text") == [("user", "Yay")]
    assert "system and tool messages in test.jsonl, left out: 1" in data.info.description


@settings(max_examples=25, derandomize=True, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.integers(3, 60).flatmap(lambda size: st.permutations(list(range(size)) * 2)))
def test_made_splits_keep_dialogs_whole_whatever_the_row_order(write, rows):
    def made(names):
        table = DialogTable(write("chats.csv", chats(names)))
        return {split: table.read(split) for split in table.splits}

    splits = made(rows)
    assert splits == made(sorted(rows))
    dialogs = [dialog for split in splits.values() for dialog in split]
    assert sorted(int(dialog["id"]) for dialog in dialogs for _ in dialog["turns"]) == sorted(rows)
    assert len(dialogs) == len(rows) / 2
    assert all(splits.values())


def test_made_splits_follow_the_seed_and_not_the_request(write):
    path = write("chats.csv", chats(range(50)))
    data = load_dialogs("table", path)
    assert data.num_rows == {"train": 40, "validation": 5, "test": 5}
    assert ids(load_dialogs("table", path, splits=["train"]))["train"] == ids(data)["train"]
    assert ids(load_dialogs("table", path, seed=1)) != ids(data)


def test_unlabelled_dialogs_stay_in_train_unless_dropped(write):
    path = write("chats.csv", chats("abc") + "".join(f"{number},Hm,\n" for number in range(30)))
    assert load_dialogs("table", path).num_rows == {"train": 31, "validation": 1, "test": 1}
    dropped = load_dialogs("table", path, drop_unlabelled=True)["train"]
    assert len(dropped) == 1
    assert "train dialogs with no labelled turn, left out: 30" in dropped.info.description


def test_validation_comes_out_of_train_and_test_renumbers_no_label(write, tmp_path):
    write("chats_train.csv", chats(range(20)))
    write("README.txt", "Our chats")
    write("~$chats_train.xlsx", b"\0")
    write("Chats Test.csv", b"\xff not yet readable")
    without_test = load_dialogs("table", tmp_path, splits=["train", "validation"])
    write("Chats Test.csv", chats(range(3), "anger"))
    data = load_dialogs("table", tmp_path)
    assert data.num_rows == {"train": 18, "validation": 2, "test": 3}
    assert ids(data)["validation"] == ids(without_test)["validation"]
    assert (label_names(without_test), label_names(data)) == (["joy"], ["joy", "anger"])
    shared = len(ids(data)["train"] & ids(data)["test"])
    assert f"train file also uses, read as different dialogs: {shared}." in data["test"].info.description


def test_rows_that_stand_alone_can_be_trained_on(write):
    data = load_dialogs("table", write("a.csv", "text,label\n" + "".join(f"Text {n},joy\n" for n in range(10))))
    assert data.num_rows == {"train": 8, "validation": 1, "test": 1}
    assert "rows of a.csv that each stand alone: 10" in data["train"].info.description


def test_split_column(write):
    path = write("chats.csv", "dialog,text,label,split\na,Hi,joy,Train\nb,Hi,joy, dev\nc,Hi,joy,TEST\n")
    assert ids(load_dialogs("table", path)) == {"train": {"a"}, "validation": {"b"}, "test": {"c"}}


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"a.csv": chats("ab")}, "too few dialogs with a label .* 2, where at least 3"),
        ({"a.csv": "speaker,text,label\nAna,Hi,joy\nBo,Ho,joy\n"}, "no dialog column"),
        ({"a.csv": chats(["a", "b", ""])}, "line 4: the dialog in 'dialog' is empty"),
        ({"a.csv": chats(["a", "b", "NA"])}, "line 4: the dialog in 'dialog' is empty"),
        ({"a.csv": chats("abcA")}, "'a' .* and 'A' .* may be one dialog or two"),
        ({"a.csv": chats("")}, "has no rows"),
        ({"a.csv": "dialog,text,label\na,,joy\nb,,joy\nc,,joy\n"}, "no train turn has any text"),
        ({"a.csv": chats("abc"), "b.csv": chats("abc")}, r"several tables \(a.csv, b.csv\)"),
        ({"train.csv": chats("abc"), "train2.csv": chats("abc")}, "several tables"),
        ({"test.csv": chats("abc")}, "test.csv is the test split, which leaves nothing for the train split"),
        (
            {"a.csv": "dialog,text,label,split\na,Hi,joy,train\na,Ho,joy,test\n"},
            r"'a' is in the train .*line 2.*line 3",
        ),
        ({"a.csv": "dialog,text,label,split\na,Hi,joy,exam\n"}, "line 2: the split 'exam' is none of"),
        ({"train.csv": "dialog,text,label,split\na,Hi,joy,test\n", "test.csv": chats("b")}, "row says test"),
        ({"a.csv": "dialog,text,label,turn\na,Hi,joy,2\na,Ho,joy,\na,Hu,joy,1\n"}, "line 3: the row has no position"),
        ({"a.jsonl": '{"dialog": 1, "text": "Hi", "label": {"joy": 1}}'}, "not a single value"),
        ({"a.csv": chats("abc") + f"d,{'x' * 100_001},joy\n"}, "line 5 has 100,001 characters; the limit is"),
        ({"a.csv": chats("abc") + "".join(f"a,Hi,l{number}\n" for number in range(1000))}, "1,001 different labels"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_dialog_tables(files, message, write, tmp_path):
    for name, content in files.items():
        write(name, content)
    with pytest.raises((ValueError, FileNotFoundError), match=message):
        load_dialogs("table", tmp_path)


def test_narratives_are_split_by_person_and_ordered(write):
    rows = (f"p{n},20,Later,High,\np{n},3,Sooner,low,Medium\n" for n in range(10))
    data = load_narratives("table", write("diary.csv", "person,position,text,label,baseline\n" + "".join(rows)))
    assert [len(set(split["person"])) for split in data.values()] == [8, 1, 1]
    assert label_names(data) == ["low", "medium", "high"]
    assert [(row["position"], row["text"], row["label"], row["baseline"]) for row in data["test"]] == [
        (1, "Sooner", 0, 1),
        (2, "Later", 2, 1),
    ]


def test_repeated_texts_of_nobody_in_particular_share_a_split(write):
    rows = [f"Day {n % 10},Positive,How was it?\n" for n in range(30)]
    data = load_narratives("table", write("diary.csv", "text,label,question\n" + "".join(rows)))
    assert [len(set(split["text"])) for split in data.values()] == [8, 1, 1]
    assert len({name for split in data.values() for name in split["person"]}) == 30
    assert label_names(data) == ["negative", "positive"]


@pytest.mark.parametrize(
    ("test", "message"),
    [
        ("ana,Fine,up,up", "person 'ana' is in the train split .* and in the test split"),
        ("dan,Fine,up,up\ndan,Good,up,down", "'dan' has more than one baseline"),
        ("dan, ,up,up", "line 2: the narrative has no text"),
    ],
)
def test_bad_narrative_tables(test, message, write, tmp_path):
    write("train.csv", "person,text,label,baseline\nana,Good,up,up\nben,Bad,down,up\n")
    write("test.csv", f"person,text,label,baseline\n{test}\n")
    with pytest.raises(ValueError, match=message):
        load_narratives("table", tmp_path)


USOMS = "participant,question,partition,valence,arousal,text\n" + "".join(
    f"{person},{question},{partition},{valence},{10 - valence},{f'Teil {question}' if question else ''}\n"
    for person, partition in (("p1", "train"), ("p2", "devel"), ("p3", "test"))
    for question, valence in ((4, 10), (0, 5), (1, 4), (2, 7), (3, 8))
)


@pytest.mark.parametrize(
    ("target", "labels", "baseline"),
    [
        ("sentiment", "negative negative positive positive", -1),
        ("valence", "low medium high high", 1),
        ("arousal", "medium low low low", 1),
    ],
)
def test_usoms(target, labels, baseline, write):
    data = load_narratives("usoms", write("usoms.csv", USOMS), target=target)
    assert label_names(data) == (["negative", "positive"] if target == "sentiment" else ["low", "medium", "high"])
    rows = data["validation"].to_list()
    assert [(row["id"], row["position"], row["text"]) for row in rows] == [
        (f"p2_{number}", number, f"Teil {number}") for number in (1, 2, 3, 4)
    ]
    assert [label_names(data)[row["label"]] for row in rows] == labels.split()
    assert {row["baseline"] for row in rows} == {baseline}


def test_usoms_transcripts_are_read_by_split_and_never_stale(write, tmp_path):
    write("usoms.csv", "".join(line.rpartition(",")[0] + "\n" for line in USOMS.splitlines()))
    for question in (1, 2, 3, 4):
        write(f"transcripts/p1_{question}.txt", f"\ufeffalso erzähl ich {question}\n")
    assert load_narratives("usoms", tmp_path, splits=["train"])["train"][0]["text"] == "also erzähl ich 1"
    write("transcripts/p1_1.txt", "neu")
    assert load_narratives("usoms", tmp_path / "usoms.csv", splits=["train"])["train"][0]["text"] == "neu"
    with pytest.raises(FileNotFoundError, match=r"has no text, and there is no p2_1\.txt"):
        load_narratives("usoms", tmp_path)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("p1,1,train,4", "p1,1,train,4.5", "line 4: the valence '4.5' is not a whole number from 0 to 10"),
        ("p1,1,train", "p1,1,test", "person 'p1' is in the train split"),
        ("p1,1,", "p1,2,", "line 3: the numbering of the rows goes back and repeats"),
        ("p1,1,", "p1,5,", "the question '5' is none of 0, 1, 2, 3, 4"),
        ("p1,0,train,5,5,\n", "", "p1 has no row for question 0"),
        ("p1,2,train,7,3,Teil 2\n", "", "p1 lacks question 2"),
        ("valence", "mood", "no column valence"),
    ],
)
def test_bad_usoms_tables(old, new, message, write):
    with pytest.raises((ValueError, FileNotFoundError), match=message):
        load_narratives("usoms", write("usoms.csv", USOMS.replace(old, new)), target="valence")
