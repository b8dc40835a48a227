"""The bundled models come with their graphs, which must be those of their weights and of today's code."""

import numpy as np
import pytest
from tiny import SENTENCES, numbers
from transformers import pipeline

from hf_sern.runtime import export
from hf_sern.runtime.loading import load_engine
from hf_sern.runtime.sessions import OnnxBackend

STORIES = [" ".join(SENTENCES), "Das war ein schöner Tag.", "今天很难过。", "fine " * 300]
INPUTS = {
    "dialog-emotion": [SENTENCES * 4, STORIES],
    "narrative-sentiment": STORIES,
    "state-of-mind": [{"narratives": STORIES}, {"baseline": "low", "narratives": SENTENCES}],
}


@pytest.mark.parametrize("task", INPUTS)
def test_a_pipeline_runs_the_stored_graphs_and_a_new_export_would_answer_alike(task, monkeypatch):
    engine, export_model = load_engine(task=task), export.export_model
    stored = engine(INPUTS[task])
    monkeypatch.delattr(export, "export_model")
    pipe = pipeline(task, device="cpu")
    assert pipe.backend == f"ONNX Runtime in {export.STATIC}"
    assert pipe(INPUTS[task]) == stored

    anew = export_model(pipe.model)
    assert anew.graphs.keys() == engine.backend.export.graphs.keys()
    engine.backend = OnnxBackend(anew)
    np.testing.assert_allclose(numbers(engine(INPUTS[task])), numbers(stored), atol=1e-3)


def test_live_equals_whole_and_company_changes_nothing():
    engine = load_engine()
    for dialog, in_company in zip(INPUTS["dialog-emotion"], engine(INPUTS["dialog-emotion"]), strict=True):
        np.testing.assert_allclose(
            numbers(list(map(engine.conversation().add, dialog))), numbers(in_company), atol=1e-3
        )
