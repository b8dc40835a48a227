"""`hf-sern` as a process of its own: what it imports, and what a signal leaves behind."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

ONNX_RUNTIMES = ".ses"  # which it writes on import, with a time and a random number
# Stops the command at a chosen moment, inside code that swallows exceptions, as finalisers and some libraries do.
STOPPED = """
import os, sys, tempfile, time
import hf_sern_cli
from hf_sern.commands import output, predict
from stand_in import StandIn

def stop(*_):
    with open(tempfile.mkstemp()[1], "w") as left_by_a_library:
        left_by_a_library.write("secret")
    try:
        os.kill(os.getpid(), int(os.environ["SIGNAL"]))
        time.sleep(0.1)
    except BaseException:
        pass
    return ""

predict.load_engine = lambda *_: StandIn()
if os.environ["MOMENT"] == "writing":
    output.to_json = stop
else:
    predict.Prediction.label = stop
sys.exit(hf_sern_cli.main())
"""


def run(code, folder, *arguments, environment=(), **options):
    paths = os.pathsep.join([str(Path(__file__).parents[1]), *sys.path])
    environment = os.environ | {"TMPDIR": str(folder), "PYTHONPATH": paths} | dict(environment)
    command = [sys.executable, "-c", code, "predict", *arguments]
    return subprocess.run(command, cwd=folder, env=environment, input=b"Ida: secret\n", capture_output=True, **options)


@pytest.mark.skipif(os.name != "posix", reason="Windows has no such signals")
@pytest.mark.parametrize("moment", ["labelling", "writing"])
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP"])
def test_a_signal_ends_the_command_and_leaves_nothing(tmp_path, name, moment):
    (tmp_path / "out.jsonl").write_text("old")
    number = getattr(signal, name)
    environment = {"SIGNAL": str(int(number)), "MOMENT": moment}
    done = run(
        STOPPED,
        tmp_path,
        "-o",
        "out.jsonl",
        environment=environment,
        preexec_fn=lambda: signal.signal(number, signal.SIG_DFL),
    )
    assert done.returncode == -number and b"Traceback" not in done.stderr
    assert {path.name: path.read_text() for path in tmp_path.iterdir() if path.name != ONNX_RUNTIMES} == {
        "out.jsonl": "old"
    }


@pytest.mark.skipif(os.name != "posix", reason="Windows has no such signals")
def test_nohup_is_respected_and_a_whole_run_leaves_only_its_output(tmp_path):
    environment = {"SIGNAL": str(int(signal.SIGHUP)), "MOMENT": "writing"}
    done = run(
        STOPPED,
        tmp_path,
        "-o",
        "out.jsonl",
        environment=environment,
        preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_IGN),
    )
    assert (done.returncode, [path.name for path in tmp_path.iterdir() if path.name != ONNX_RUNTIMES]) == (
        0,
        ["out.jsonl"],
    )


def test_plain_text_needs_no_heavy_library(tmp_path):
    code = (
        "import json, sys, hf_sern_cli, stand_in; from hf_sern.commands import predict\n"
        "predict.load_engine = lambda *_: stand_in.StandIn(); hf_sern_cli.main(); print(json.dumps(list(sys.modules)))"
    )
    row, modules = map(json.loads, run(code, tmp_path).stdout.splitlines())
    heavy = "torch transformers datasets pandas pyarrow dateparser docx openpyxl jinja2 rich tqdm huggingface_hub"
    assert row["label"] == "joy"
    assert not set(heavy.split()) & set(modules)
