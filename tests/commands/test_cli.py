import subprocess
import sys

import pytest

import hf_sern_cli
from hf_sern.commands import predict
from hf_sern.files.formats import FORMATS
from hf_sern.tasks import TASKS


@pytest.mark.parametrize("command", [[], *([declare.__name__] for declare in hf_sern_cli.COMMANDS)])
def test_help_needs_only_the_standard_library(command):
    without_site_packages = [sys.executable, "-S", hf_sern_cli.__file__]
    shown = subprocess.run([*without_site_packages, *command, "--help"], capture_output=True, text=True, check=True)
    assert shown.stdout.startswith(" ".join(["usage: hf-sern", *command]))


def test_a_bug_is_not_dressed_up_as_the_users_mistake(monkeypatch):
    monkeypatch.setattr(predict, "run", lambda args: len(None))
    with pytest.raises(TypeError):
        hf_sern_cli.main(["predict"])


def test_the_flags_offer_what_the_package_has():
    assert (tuple(TASKS), FORMATS) == (hf_sern_cli.TASKS, hf_sern_cli.FORMATS)


def test_hyphens_and_short_task_names():
    args = hf_sern_cli.parse(["predict", "--text-column=a-b", "--dialog-column", "c-d", "--task", "narrative", "e-f"])
    assert (args.text_column, args.dialog_column, args.task, args.files) == (
        "a-b",
        "c-d",
        "narrative-sentiment",
        ["e-f"],
    )


@pytest.mark.parametrize(
    ("error", "status", "said"),
    [
        (ValueError("bad\n\x1b[2J"), 1, "hf-sern: error: bad \\x1b[2J\n"),
        (FileNotFoundError(2, "No such file", "a.csv"), 1, "hf-sern: error: a.csv: No such file\n"),
        (KeyboardInterrupt(), 130, ""),
    ],
)
def test_an_error_is_one_harmless_line(monkeypatch, capsys, error, status, said):
    def fail(args):
        raise error

    monkeypatch.setattr(predict, "run", fail)
    assert hf_sern_cli.main(["predict"]) == status
    assert capsys.readouterr() == ("", said)
