"""Build the wheel, and fail if it is too large for PyPI or lacks a bundled model, a recipe or any other file."""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
import venv
import zipfile
from importlib.metadata import version
from pathlib import Path
from urllib.request import ProxyHandler, Request, build_opener

ROOT = Path(__file__).resolve().parents[1]
MAX_BYTES = 100_000_000
TASKS = {"dialog-emotion": "dialog", "narrative-sentiment": "narrative", "state-of-mind": "person"}  # with a graph
TASK_FILES = "config.json model.safetensors tokenizer_config.json README.md settings.json text_encoder.onnx"
ENCODER_FILES = "tokenizer.json model.safetensors graph.data"
TABLE = "dialog,text,label\n" + "".join(f"{n},We won!,glad\n{n},I lost my keys.,glum\n" for n in range(20))
PIPELINES = """
import sys, hf_sern
from transformers import pipeline
assert hf_sern.__file__.startswith(sys.prefix), hf_sern.__file__
print(pipeline("dialog-emotion")(["I got the job!"])[0]["label"])
print(pipeline("dialog-emotion", model="trained")(["We won!"])[0]["label"])
print(pipeline("narrative-sentiment")("We had a wonderful day by the lake.")["label"])
print(pipeline("state-of-mind")({"narratives": ["We had a wonderful day by the lake."]})[0]["label"])
"""


def check_contents(wheel: Path) -> None:
    size = wheel.stat().st_size
    print(f"{wheel.name}: {size / 1e6:.1f} MB", flush=True)
    if size >= MAX_BYTES:
        raise SystemExit(f"PyPI takes wheels under {MAX_BYTES / 1e6:.0f} MB.")
    wanted = {f"hf_sern/recipes/{recipe.name}" for recipe in (ROOT / "recipes").glob("*.yaml")}
    wanted |= {f"hf_sern/pretrained/encoder/{name}" for name in ENCODER_FILES.split()}
    for task, graph in TASKS.items():
        wanted |= {f"hf_sern/pretrained/{task}/{name}" for name in [*TASK_FILES.split(), f"{graph}.onnx"]}
    sources = (path for path in (ROOT / "src").rglob("*.*") if path.is_file() and path.suffix != ".pyc")
    wanted |= {path.relative_to(ROOT / "src").as_posix() for path in sources if not path.name.startswith(".")}
    with zipfile.ZipFile(wheel) as archive:
        if missing := wanted - set(archive.namelist()):
            raise SystemExit(f"The wheel lacks {', '.join(sorted(missing))}.")


def check_install(requirement: str) -> None:
    """Install into a new environment outside the checkout, and use it offline."""
    print(f"Installing {requirement}", flush=True)
    with tempfile.TemporaryDirectory() as folder:
        venv.create(f"{folder}/env", with_pip=True)
        programs = Path(folder, "env", "Scripts" if os.name == "nt" else "bin")
        torch = f"torch=={version('torch').partition('+')[0]}"  # the release that the tests ran on
        subprocess.run([programs / "pip", "install", "--quiet", "--no-compile", torch, requirement], check=True)
        check_use(programs, Path(folder))


def check_use(programs: Path, folder: Path) -> None:
    command = programs / "hf-sern"
    offline = os.environ | {
        "HF_HUB_OFFLINE": "1",
        "HF_HOME": f"{folder}/cache",
        "PYTHONPATH": "",
        "HF_SERN_API_KEY": "",
    }

    def run(*arguments: str | Path) -> None:
        subprocess.run(arguments, cwd=folder, env=offline, check=True, stdout=subprocess.DEVNULL)

    (folder / "chats.csv").write_text(TABLE)
    run(command, "predict", "chats.csv", "-o", "report.html")
    run(command, "train", "sern-finetune", "--data_dir", "chats.csv", "--output_dir", "trained", "--progress", "false")
    run(programs / "python", "-c", PIPELINES)
    serve: list[str | Path] = [command, "serve", "--model", "trained", "--port", "0"]
    with subprocess.Popen(serve, cwd=folder, env=offline, stderr=subprocess.PIPE, text=True) as server:
        try:
            urls = (found[1] for line in server.stderr or () if (found := re.search(r"Serving at (\S+)", line)))
            if (url := next(urls, None)) is None:
                raise SystemExit("hf-sern serve did not start.")
            turn = Request(f"{url.rstrip('/')}/v1/turns", b'{"text": "We won!"}', {"Content-Type": "application/json"})
            with build_opener(ProxyHandler({})).open(turn, timeout=60) as response:
                if (label := json.load(response)["label"]) != "glad":
                    raise SystemExit(f"The trained model, served, says {label} of its own training text.")
        finally:
            server.terminate()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--install", action="store_true", help="also try the wheel, and the last commit through git")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run([sys.executable, "-m", "pip", "wheel", "--quiet", "--no-deps", "-w", folder, ROOT], check=True)
        (wheel,) = Path(folder).glob("*.whl")
        check_contents(wheel)
        if arguments.install:
            check_install(str(wheel))
            check_install(f"git+{ROOT.as_uri()}")


if __name__ == "__main__":
    main()
