import numpy as np
import pandas as pd
import pytest
from datasets import Dataset
from stand_in import StandIn

from hf_sern.files.annotation import annotate

TABLES = [lambda rows: pd.DataFrame(rows, index=[9, 9, 2]), Dataset.from_dict]


@pytest.mark.parametrize("make", TABLES)
def test_every_head_gets_a_column_and_only_a_taken_name_a_prefix(make):
    rows = {"Conversation ID": ["007", "7", "007"], "Message": ["good", "awful ???", "bad"], "Valence": [1, 2, 3]}
    table, engine = make(rows), StandIn()
    annotated = annotate(engine, table)
    first, second = engine([["good", "bad"], ["awful ???"]])
    assert type(annotated) is type(table) and table.shape == (3, 3)
    assert {name: list(annotated[name]) for name in rows} == rows
    assert list(annotated["score"]) == [first[0]["score"], second[0]["score"], first[1]["score"]]
    assert list(annotated["predicted_valence"]) == [0.5, -0.9, -0.5]
    assert [feelings.get("grief") for feelings in annotated["feelings"]] == [None, 0.75, 0.75]
    assert [warning == "?" for warning in annotated["warning"]] == [False, True, False]


@pytest.mark.parametrize("make", TABLES)
def test_narratives_alone_and_in_the_order_of_their_dates(make):
    days = pd.to_datetime(["2024-03-02", "2024-03-05", "2024-03-01"]).tolist()
    rows = {"person": ["Ida", "Jon", "ida"], "when": days, "text": ["b", "c", "a"], "baseline": ["JOY", None, None]}
    mind, sentiment = StandIn("state-of-mind"), StandIn("narrative-sentiment")
    (a, b), (c,) = mind([{"narratives": ["a", "b"], "baseline": "joy"}, {"narratives": ["c"]}])
    annotated = annotate(mind, make(rows), date_column="when")
    assert list(annotated["score"]) == [b["score"], c["score"], a["score"]]
    assert list(annotated["when"]) == days
    assert list(annotate(sentiment, make(rows))["score"]) == [result["score"] for result in sentiment(rows["text"][:])]


def test_an_index_of_dates_or_of_dialogs_is_read_and_kept():
    mind = StandIn("state-of-mind")
    diary = pd.DataFrame({"text": ["b", "a"]}, index=pd.to_datetime(["2024-03-02", "2024-03-01"]))
    [(a, b)] = mind([{"narratives": ["a", "b"]}])
    assert annotate(mind, diary)["score"].to_dict() == dict(zip(diary.index, [b["score"], a["score"]], strict=True))
    chats = pd.DataFrame({"ticket_id": [1, 2, 1], "turn": [2, 1, 1], "text": ["c", "b", "a"]})
    assert annotate(StandIn(), chats.set_index(["ticket_id", "turn"])).reset_index().equals(annotate(StandIn(), chats))


def test_cells_as_pandas_holds_them():
    parts = np.array([{"type": "text", "text": "good"}])
    table = pd.DataFrame({"role": ["system", "user", "user", "user"], "content": ["Be kind", parts, 42, pd.NA]})
    annotated = annotate(StandIn(), table)
    assert annotated["valence"].tolist()[1:] == [0.5, 0.0, 0.0]
    assert annotated["label"].isna().tolist() == [True, False, False, False]
    assert annotated["warning"].notna().tolist() == [False, False, False, True]
    assert len(annotate(StandIn(), pd.DataFrame({"text": []}))) == 0


@pytest.mark.parametrize(
    ("table", "options", "error", "message"),
    [
        (
            pd.DataFrame({"dialog": [1, None], "text": ["a", "b"]}),
            {},
            ValueError,
            "row 1: the dialog in 'dialog' is empty",
        ),
        (pd.DataFrame({"text": ["a", {"b": 1}]}), {}, ValueError, "row 1 is a dict"),
        (pd.DataFrame({"said": ["a"]}), {}, ValueError, "text_column"),
        (pd.DataFrame({"text": ["a"]}), {"dialogue_column": "a"}, TypeError, "no argument dialogue_column"),
        (["a"], {}, TypeError, "not a list"),
    ],
)
def test_the_row_or_column_at_fault_is_named(table, options, error, message):
    with pytest.raises(error, match=message):
        annotate(StandIn(), table, **options)
