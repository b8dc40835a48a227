"""The checkpoints in tests/fixtures, and their expected answers."""

import json
from pathlib import Path

import pytest

FIXTURES = Path(__file__).parents[1] / "fixtures"
KINDS = [
    *["sern", "sern-encoder", "sern-format-2", "sern-format-3"],
    *["han", "han-encoder", "han-format-2", "state-of-mind", "state-of-mind-format-2"],
]


def expected(kind):
    return json.loads((FIXTURES / kind / "expected.json").read_text())


def assert_same(answer, wanted, tolerance=1e-4):
    answer, wanted = ([each] if isinstance(each, dict) else each for each in (answer, wanted))
    assert [list(each) for each in answer] == [list(each) for each in wanted]
    for found, stored in zip(answer, wanted, strict=True):
        assert all(found[key] == pytest.approx(stored[key], abs=tolerance) for key in stored.keys() - {"label"})
