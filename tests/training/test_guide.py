"""Runs the commands of docs/guides/train.md as they are written, but on a free port."""

import json
import re
import shlex
import subprocess
import sys
from pathlib import Path

from training.small_runs import ROOT

from hf_sern_cli import main


def test_the_guide_ends_with_a_server_that_gives_the_new_label(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("examples").symlink_to(ROOT / "examples")
    page = (ROOT / "docs/guides/train.md").read_text(encoding="utf-8")
    *steps, serve, curl = "".join(re.findall(r"^```sh\n(.*?)^```", page, re.DOTALL | re.MULTILINE)).splitlines()
    for step in steps:
        assert main(shlex.split(step.removeprefix("hf-sern "))) == 0
    assert Path("errors.html").is_file() and "thanks" in Path("labelled.csv").read_text(encoding="utf-8")

    command = [sys.executable, "-m", "hf_sern_cli", *shlex.split(serve.replace("8000", "0"))[1:]]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            port = next(found[1] for line in server.stderr if (found := re.search(r"127\.0\.0\.1:(\d+)", line)))
            answer = json.loads(subprocess.check_output([*shlex.split(curl.replace("8000", port)), "--noproxy", "*"]))
        finally:
            server.terminate()
    assert answer["label"] == "leaving"
    assert answer.keys() >= {"valence", "arousal", "feelings", "state"}
