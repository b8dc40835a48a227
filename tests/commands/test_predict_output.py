import csv
import json
from datetime import datetime

import pyarrow.parquet as pq
import pytest

from hf_sern.commands import output
from hf_sern.commands.output import Output, check_output, to_json, write_output
from hf_sern.commands.terminal import printable


def output_of(rows):
    return Output(list(rows[0]), lambda: rows)


def test_a_spreadsheet_gets_no_formula(tmp_path):
    risky = ["=1+1", "+1", "-1+A1", "@you", " =1", "\t=1", "- a list", "-1\n=2"]
    write_output(path := tmp_path / "out.csv", output_of([{"=name": cell} for cell in [*risky, "-1.5", -2, "a=b"]]))
    with path.open(encoding="utf-8-sig", newline="") as stream:
        assert [cell for [cell] in csv.reader(stream)] == ["'=name", *(f"'{x}" for x in risky), "-1.5", "-2", "a=b"]


@pytest.mark.parametrize("suffix", [".csv", ".jsonl", ".parquet"])
def test_a_failure_leaves_the_old_file_and_no_draft(tmp_path, suffix):
    def rows():
        yield {"text": "Hi"}
        raise KeyboardInterrupt

    (path := tmp_path / f"out{suffix}").write_text("old")
    with pytest.raises(KeyboardInterrupt):
        write_output(path, Output(["text"], rows))
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == {path.name: "old"}


def test_a_private_file_stays_private(tmp_path):
    (path := tmp_path / "out.jsonl").touch(0o600)
    write_output(path, output_of([{"text": "Hi"}]))
    assert (path.stat().st_mode & 0o777, path.read_text()) == (0o600, '{"text":"Hi"}\n')


@pytest.mark.parametrize("link", ["symlink_to", "hardlink_to"])
def test_an_input_is_recognised_under_another_name(tmp_path, link):
    (source := tmp_path / "in.csv").touch()
    getattr(tmp_path / "out.csv", link)(source)
    with pytest.raises(ValueError, match="also an input"):
        check_output(tmp_path / "out.csv", [source])


def test_parquet_types_fit_the_last_row_too(tmp_path, monkeypatch):
    monkeypatch.setattr(output, "_PARQUET_BATCH", 1)
    day = datetime(2024, 3, 1)
    columns = {"late": [None, 1], "wider": [1, 1.5], "mixed": [7, "007"], "day": [day, 5], "odd": [{}, None]}
    rows = [{name: cells[at] for name, cells in columns.items()} for at in (0, 1)]
    write_output(path := tmp_path / "out.parquet", output_of(rows))
    as_text = {"mixed": ["7", "007"], "day": [day.isoformat(), "5"], "odd": ["{}", None]}
    assert pq.read_table(path).to_pydict() == columns | as_text


def test_json_is_strict_and_harmless_on_a_terminal():
    line = to_json({"text": "\x1b[2J\x9b\u202e", "n": [float("nan")], "day": datetime(2024, 3, 1)})
    assert line == printable(line)
    assert json.loads(line) == {"text": "\x1b[2J\x9b\u202e", "n": [None], "day": "2024-03-01T00:00:00"}
