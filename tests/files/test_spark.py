import random
import shutil
from datetime import datetime, timedelta

import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from server.serving import HEADS, close_to
from tiny import SENTENCES, tiny_mind, tiny_sern
from transformers import pipeline

from hf_sern.files.spark_worker import GROUP, NO_ORDER, whole_groups
from hf_sern.runtime import shipping
from hf_sern.runtime.loading import load_engine

SETTINGS = {
    "spark.sql.shuffle.partitions": "2",
    "spark.sql.adaptive.enabled": "false",  # it would join the two partitions
    "spark.sql.execution.arrow.maxRecordsPerBatch": "7",  # so that dialogs reach over several batches
    "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",  # for a quick start
}


@pytest.fixture(scope="module")
def spark(tmp_path_factory):
    """Its workers cannot import PyTorch, and have no cache in common with the driver."""
    pytest.importorskip("pyspark")
    if shutil.which("java") is None:
        pytest.skip("needs java on PATH")
    from local_spark import local_spark

    folder = tmp_path_factory.mktemp("spark")
    (banned := folder / "banned").mkdir()
    for name in ("torch", "transformers", "datasets"):
        (banned / f"{name}.py").write_text(f"raise ImportError('A worker imported {name}.')")
    with local_spark(folder, SETTINGS | {"spark.executorEnv.PYTHONPATH": str(banned)}) as spark:
        yield spark


@pytest.fixture(scope="module")
def emotions():
    """A model that is in no folder."""
    model, tokenizer = tiny_sern(window=3, speaker_aware=True, heads=HEADS)
    return pipeline("dialog-emotion", model=model, tokenizer=tokenizer)


def chats(dialogs=12):
    chance, start = random.Random(0), datetime(2024, 1, 1)
    rows = [
        {
            "conversation_id": dialog,
            "turn": turn,
            "created_at": start + timedelta(days=turn),
            "speaker": chance.choice(["Ana", "ana", "Ben", "Cem"]),
            "text": chance.choice([*SENTENCES, None, "Привет"]),
        }
        for dialog in range(dialogs)
        for turn in range(25 if dialog == 3 else chance.randint(1, 6))
    ]
    chance.shuffle(rows)
    return pd.DataFrame(rows).rename_axis("row").reset_index()


def on_spark(spark, frame):
    return spark.createDataFrame(pa.Table.from_pandas(frame, preserve_index=False))


def results(table, keys):
    """By row. A struct has a field for every label, where a dict has only those over their threshold."""
    is_frame = isinstance(table, pd.DataFrame)
    rows = table.to_dict("records") if is_frame else table.toArrow().to_pylist()

    def plain(cell):
        if isinstance(cell, dict):
            return {label: score for label, score in cell.items() if score is not None}
        return cell if cell == cell else None

    return [{key: plain(row[key]) for key in ["row", *keys]} for row in sorted(rows, key=lambda row: row["row"])]


def assert_as_pandas(spark, pipe, frame, **options):
    wanted, labelled = pipe.annotate(frame, **options), pipe.annotate(on_spark(spark, frame), **options)
    assert labelled.columns == list(wanted.columns)
    keys = ["text", *labelled.columns[len(frame.columns) :]]
    assert results(labelled, keys) == close_to(results(wanted, keys))


@pytest.mark.parametrize("order", ["turn", "created_at"])
def test_shuffled_dialogs_get_the_results_that_they_get_in_pandas(spark, emotions, order):
    assert_as_pandas(spark, emotions, chats()[["row", "conversation_id", order, "speaker", "text"]].assign(Label="x"))


def test_cells_are_read_as_in_any_table(spark, emotions):
    """Ids that are spelt in several ways, numbers as text, system messages, and a dot in a column's name."""
    frame = chats().drop(columns="created_at").rename(columns={"speaker": "role"})
    ids = [[f"{key}", f" {key}", f"{key}.0"][row % 3] for row, key in enumerate(frame.pop("conversation_id"))]
    frame = frame.assign(**{"chat.key": ids}, turn=frame.turn.astype(str), role=frame.role.replace("Cem", "system"))
    assert_as_pandas(spark, emotions, frame, dialog_column="chat.key")


def test_narratives_and_people(spark, han_folder, mind_folder):
    frame = chats().drop(columns=["turn", "speaker"]).rename(columns={"conversation_id": "person"})
    assert_as_pandas(spark, pipeline("narrative-sentiment", model=str(han_folder)), frame[["row", "text"]])
    frame = frame.assign(
        person=[f"{'pP'[row % 2]}{key}" for row, key in enumerate(frame.person)],
        baseline="low",
        created_at=frame.created_at.dt.strftime("%d/%m/%Y"),
    )
    minds = pipeline("state-of-mind", model=str(mind_folder), backend="torch")
    assert_as_pandas(spark, minds, frame, date_order="dmy")
    with pytest.raises(Exception, match="Pass date_order="):
        minds.annotate(on_spark(spark, frame)).collect()


def test_without_a_dialog_column_the_rows_are_one_dialog_or_stand_alone(spark, emotions, caplog):
    frame = chats().query("conversation_id == 3")
    assert_as_pandas(spark, emotions, frame[["row", "text"]])
    assert "one worker" not in caplog.text
    assert_as_pandas(spark, emotions, frame[["row", "turn", "speaker", "text"]])
    assert "one worker" in caplog.text


def test_the_plan_is_lazy_and_refuses_dialogs_without_an_order_at_once(spark, emotions):
    table = spark.range(1).selectExpr("id as chat_id", "id as turn", "cast(raise_error('read') as string) as text")
    assert emotions.annotate(table).schema["scores"].dataType.names == emotions.labels
    with pytest.raises(ValueError, match=r"no row order.*position_column= or time_column="):
        emotions.annotate(table.drop("turn"))
    with pytest.raises(ValueError, match="two columns called 'turn'"):
        emotions.annotate(table.select("*", "turn"))


def test_rows_whose_order_is_unknown_say_so(spark, emotions):
    times = [1, 2, 2, 3, 1, None, None]
    frame = pd.DataFrame({"row": range(7), "chat_id": [1, 1, 1, 1, 2, 2, 3], "time": times, "text": SENTENCES})
    answers = results(emotions.annotate(on_spark(spark, frame)), ["warning"])
    assert [row["row"] for row in answers if row["warning"] == NO_ORDER] == [1, 2, 4, 5]


@given(st.lists(st.integers(1, 9), max_size=8), st.integers(1, 6))
def test_no_group_is_cut_and_no_row_lost(sizes, batch_size):
    keys = [key or None for key, size in enumerate(sizes) for _ in range(size)]
    batches = pa.table({GROUP: pa.array(keys, pa.int64())}).to_batches(batch_size)
    parts = [part[GROUP].to_pylist() for part in whole_groups(batches)]
    assert [key for part in parts for key in part] == keys
    assert sum(len(set(part)) for part in parts) == len(sizes)
    assert all(len(part) < batch_size + max(sizes) for part in parts)


def test_a_shipment_is_opened_once_and_needs_neither_checkpoint_nor_cache(sern_folder, tmp_path):
    engine = load_engine(str(shutil.copytree(sern_folder, tmp_path / "model")))
    shipment = shipping.Shipment.of(engine)
    shutil.rmtree(tmp_path / "model")
    assert shipment.open() is shipment.open() and shipment.open()(SENTENCES) == close_to(engine(SENTENCES))
    assert all(isinstance(graph, bytes) for graph in shipment.open().backend.export.graphs.values())
    with pytest.raises(ValueError, match="Install the same"):
        shipment._replace(version="0.1").open()


def test_a_model_that_only_pytorch_runs_is_shipped_with_a_warning(caplog):
    model, tokenizer = tiny_mind(positions=3, sharing="none")
    minds, person = (
        pipeline("state-of-mind", model=model, tokenizer=tokenizer),
        {"baseline": "low", "narratives": ["Hi"]},
    )
    assert shipping.Shipment.of(minds.engine).open()(person) == close_to(minds(person))
    assert "The workers need PyTorch" in caplog.text


def test_a_bundled_model_is_shipped_without_its_weights():
    engine = load_engine()
    shipment = shipping.Shipment.of(engine)
    assert shipment.open()(SENTENCES) == close_to(engine(SENTENCES))
    assert len(shipment.engine) < 10_000_000
