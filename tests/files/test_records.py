"""JSON, JSON Lines and Parquet."""

import json
import tracemalloc

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from opened import opened

from hf_sern.files import json_values

HI, BYE = {"role": "user", "content": "Hi"}, {"role": "assistant", "content": "Bye"}
TWO_DIALOGS = [{"dialog_id": 1, **HI}, {"dialog_id": 1, **BYE}, {"dialog_id": 2, **HI}]


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


@pytest.fixture
def read(tmp_path):
    def read(content, name="chats.json"):
        (tmp_path / name).write_text(content, encoding="utf-8")
        return [row.values for row in opened(tmp_path / name)]

    return read


@pytest.mark.parametrize("name", ["chats.json", "chats.jsonl", "chats"])
@pytest.mark.parametrize(
    "content",
    [
        lines(*TWO_DIALOGS),
        json.dumps(TWO_DIALOGS, indent=2),
        json.dumps({"data": TWO_DIALOGS}),
        lines({"messages": [HI, BYE]}, {"messages": []}, {"messages": [HI]}),
        lines([HI, BYE], [HI]),
        json.dumps([[HI, BYE], [HI]]),
        json.dumps({"conversations": [{"turns": [HI, BYE]}, {"turns": [HI]}]}, indent=1),
    ],
)
def test_every_layout_gives_one_row_a_turn(read, content, name):
    assert read(content, name) == TWO_DIALOGS


def test_a_dialogs_fields_reach_its_turns_and_none_is_lost(read):
    record = {"chat_id": "007", "id": "outer", "messages": [{"id": "inner", "text": "Hi"}, {"text": "Bye"}]}
    assert read(lines(record)) == [
        {"chat_id": "007", "record_id": "outer", "id": "inner", "text": "Hi"},
        {"chat_id": "007", "record_id": "outer", "id": None, "text": "Bye"},
    ]


@pytest.mark.parametrize("key", ["dialog", "text"])
def test_parallel_lists_give_each_turn_its_value(read, key):
    rows = read(lines({key: ["Hi", "Bye"], "emotion": ["joy", "sadness"]}))
    assert [(row["text"], row["emotion"]) for row in rows] == [("Hi", "joy"), ("Bye", "sadness")]


def test_an_empty_dialog_is_reported(tmp_path):
    (path := tmp_path / "chats.jsonl").write_text(lines({"messages": [HI]}, {"messages": []}))
    assert "line 2: left out" in opened(path).notes[0]


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(
    st.lists(st.fixed_dictionaries({"text": st.text('a"\\\n]},😭'), "n": st.integers() | st.none()}), min_size=1),
    st.sampled_from([None, 1]),
    st.integers(1, 40),
)
def test_where_the_buffer_ends_does_not_matter(tmp_path_factory, rows, indent, chunk):
    (path := tmp_path_factory.getbasetemp() / "any.json").write_text(json.dumps(rows, indent=indent))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(json_values, "_CHUNK", chunk)
        assert [row.values for row in opened(path)] == rows


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (lines(HI, HI) + '{"text": oops}\n' + lines(HI), "line 3.*not valid JSON"),
        ('[{"text": "a"},\n{"text": "b"}', "line 2.*not valid JSON"),
        ('[{"text": "a"}] {"text": "b"}', "more follows"),
        ('{"text": "a", "text": "b"}', "same key twice"),
        (lines(HI) + '{"text": "\\ud83d"}', "line 2.*half of an emoji"),
        ('{"text": "a", "x": ' + "[" * 100 + "]" * 100 + "}", "at most 100 levels"),
        ("[" * 100_000, "at most 100 levels"),
        (lines({"messages": [HI], "turns": [HI]}), "could each be"),
        ("[]", "empty"),
    ],
    ids=range(9),
)
def test_refusals_name_the_place_and_the_cause(read, content, message):
    with pytest.raises(ValueError, match=f"chats.json.*{message}"):
        read(content)


def test_an_array_on_one_line_is_not_held_in_memory(tmp_path):
    (path := tmp_path / "long.json").write_text(json.dumps([{"text": "word " * 1000}] * 1000))
    tracemalloc.start()
    count = sum(1 for _ in opened(path))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert count == 1000
    assert peak < path.stat().st_size / 4


def test_parquet_with_a_list_of_messages(tmp_path):
    pq.write_table(pa.table({"messages": [[HI, BYE], [HI]]}), path := tmp_path / "chats.parquet")
    rows = list(opened(path))
    assert [row.values for row in rows] == TWO_DIALOGS
    assert rows[1].place.endswith("chats.parquet, row 1, item 2")
