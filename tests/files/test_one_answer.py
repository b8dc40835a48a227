"""The command line, `annotate`, `read` and training take one table for the same dialogs, or people."""

from datetime import datetime, timedelta

import pandas as pd
import pytest
from datasets import Dataset
from hypothesis import given, settings
from hypothesis import strategies as st
from stand_in import StandIn

from hf_sern.corpora.tables import DialogTable, NarrativeTable
from hf_sern.files import read
from hf_sern.files.annotation import annotate
from hf_sern.files.prediction import Prediction

ORDERS = {
    None: None,
    "turn": lambda at: str(at + 8),
    "created_at": lambda at: (datetime(2024, 1, 30) + timedelta(days=at)).isoformat(),
    "Date": lambda at: (datetime(2024, 1, 29) + timedelta(days=at)).strftime("%d.%m.%Y"),
}


@st.composite
def tables(draw, group):
    """The true groups, and rows that spell and shuffle them as files do."""
    truth = draw(
        st.lists(st.lists(st.sampled_from(["Ana", "Bo", "7"]), min_size=1, max_size=4), min_size=1, max_size=3)
    )
    truth = [[{"speaker": name, "text": f"{n} {at}"} for at, name in enumerate(names)] for n, names in enumerate(truth)]
    order, rows = draw(st.sampled_from(list(ORDERS))), []
    for n, turns in enumerate(truth):
        for at, turn in enumerate(turns):
            name = turn["speaker"]
            row = {group: draw(st.sampled_from([f"{n}", f"{n}.0", f" {n}"])), "text": turn["text"], "label": "joy"}
            row["sender"] = draw(st.sampled_from([name, name.lower(), f"{name} ", name.replace("7", "7.0")]))
            rows.append(row | ({order: ORDERS[order](at)} if order else {}))
    return truth, draw(st.permutations(rows)) if order else sorted(rows, key=lambda row: row["text"][::-1])


def scores_at_each_door(engine, path):
    prediction = Prediction(engine)
    prediction.read([path], {})
    prediction.label()
    yield {row["text"]: row["score"] for row in prediction.rows()}
    as_text = pd.read_csv(path, dtype=str) if path.suffix == ".csv" else pd.read_parquet(path)
    for table in (as_text, pd.read_csv(path.with_suffix(".csv")), Dataset.from_pandas(as_text)):
        annotated = annotate(engine, table)
        yield dict(zip(annotated["text"], annotated["score"], strict=True))


def saved(folder, rows, suffix):
    pd.DataFrame(rows).to_csv(folder / "test.csv", index=False)
    pd.DataFrame(rows).to_parquet(folder / "test.parquet")
    return folder / f"test{suffix}"


@settings(max_examples=40)
@given(tables("case_id"), st.sampled_from([".csv", ".parquet"]))
def test_dialogs(tmp_path_factory, table, suffix):
    (truth, rows), engine = table, StandIn()
    path = saved(tmp_path_factory.getbasetemp(), rows, suffix)

    def scores(dialogs):
        return {result["text"]: result["score"] for dialog in engine(dialogs) for result in dialog}

    trained_on = [dialog["turns"] for dialog in DialogTable(path, splits=["test"]).read("test")]
    for found in (*scores_at_each_door(engine, path), scores(read(path)), scores(trained_on)):
        assert found == scores(truth)


@settings(max_examples=25)
@given(tables("person"))
def test_people(tmp_path_factory, table):
    (truth, rows), engine = table, StandIn("state-of-mind")
    path = saved(tmp_path_factory.getbasetemp(), rows, ".csv")
    people = [[turn["text"] for turn in turns] for turns in truth]
    results = engine({"narratives": texts} for texts in people)
    expected = {
        text: result["score"] for pair in zip(people, results, strict=True) for text, result in zip(*pair, strict=True)
    }
    assert all(found == expected for found in scores_at_each_door(engine, path))
    assert sorted(person["narratives"] for person in read(path, "state-of-mind")) == people
    assert [row["text"] for row in NarrativeTable(path, splits=["test"]).read("test")] == sorted(expected)


@pytest.mark.parametrize(
    ("header", "sizes"), [("id", [1, 1, 1]), ("speaker", [3]), ("turn", [3]), ("tweet_id", [1, 1, 1])]
)
def test_without_a_dialog_column(save, header, sizes):
    path = save(f"{header},text,label\n1,a,joy\n2,b,joy\n3,c,joy\n", "test.csv")
    engine, dialogs = StandIn(), read(path)
    assert [len(dialog["turns"]) for dialog in DialogTable(path, splits=["test"]).read("test")] == sizes
    assert list(map(len, dialogs)) == sizes
    expected = {result["text"]: result["score"] for dialog in engine(dialogs) for result in dialog}
    assert all(found == expected for found in scores_at_each_door(engine, path))
