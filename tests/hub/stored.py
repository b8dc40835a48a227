"""The checkpoints in tests/fixtures, and their expected answers."""

import json
from pathlib import Path

import pytest

FIXTURES = Path(__file__).parents[1] / "fixtures"
KINDS = ["sern", "sern-encoder", "sern-format-2", "han", "han-encoder", "state-of-mind"]


def expected(kind):
    return json.loads((FIXTURES / kind / "expected.json").read_text())


def assert_same(answer, wanted, tolerance=1e-4):
    answer, wanted = ([each] if isinstance(each, dict) else each for each in (answer, wanted))
    assert [each["scores"] for each in answer] == [pytest.approx(each["scores"], abs=tolerance) for each in wanted]
