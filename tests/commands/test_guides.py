"""The guides' commands and programs run as written, and say what the guides quote."""

import csv
import re
import shlex
import shutil
from pathlib import Path

import pytest

from hf_sern_cli import main

ROOT = Path(__file__).parents[2]


@pytest.fixture
def follow(tmp_path, monkeypatch, capsys):
    def follow(guide, output):
        shutil.copytree(ROOT / "examples", tmp_path / "examples")
        monkeypatch.chdir(tmp_path)
        page = (ROOT / "docs/guides" / guide).read_text(encoding="utf-8")
        for language, code in re.findall(r"^```(\w+)\n(.*?)^```", page, re.DOTALL | re.MULTILINE):
            if language == "sh":
                assert [main(shlex.split(line)[1:]) for line in code.splitlines()] == [0] * code.count("hf-sern ")
            elif language == "text":
                assert code in capsys.readouterr().err
            else:
                exec(code, {})
        with Path(output).open(encoding="utf-8-sig", newline="") as rows:
            return list(csv.DictReader(rows))

    return follow


def test_triage_finds_an_angry_customer_first(follow):
    assert follow("triage.md", "speakers.csv")[0]["speaker"] in ("Dana", "Rui")


def test_the_diarys_middle_week_is_the_lowest(follow):
    weeks = follow("diary.md", "weeks.csv")
    assert [(week["week"], week["entries"]) for week in weeks] == [(f"2025-03-{day:02}", "3") for day in (3, 10, 17)]
    assert min(weeks, key=lambda week: float(week["valence"])) is weeks[1]
