"""Build the wheel, and fail if it is too large for PyPI or lacks a bundled model or a recipe."""

import argparse
import os
import subprocess
import sys
import tempfile
import venv
import zipfile
from importlib.metadata import version
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
MAX_BYTES = 100_000_000
BUNDLED_FILES = ("config.json", "model.safetensors", "tokenizer.json", "tokenizer_config.json", "README.md")
TABLE = "dialog,text,label\n" + "".join(f"{n},We won!,glad\n{n},I lost my keys.,glum\n" for n in range(20))
PIPELINES = """
import sys, hf_sern
from transformers import pipeline
assert hf_sern.__file__.startswith(sys.prefix), hf_sern.__file__
print(pipeline("dialog-emotion")(["I got the job!"])[0]["label"])
print(pipeline("dialog-emotion", model="trained")(["We won!"])[0]["label"])
print(pipeline("narrative-sentiment")("We had a wonderful day by the lake.")["label"])
"""


def check_contents(wheel: Path) -> None:
    size = wheel.stat().st_size
    print(f"{wheel.name}: {size / 1e6:.1f} MB", flush=True)
    if size >= MAX_BYTES:
        raise SystemExit(f"PyPI takes wheels under {MAX_BYTES / 1e6:.0f} MB.")
    wanted = {f"hf_sern/recipes/{recipe.name}" for recipe in (ROOT / "recipes").glob("*.yaml")}
    for task in ("dialog-emotion", "narrative-sentiment"):
        wanted |= {f"hf_sern/pretrained/{task}/{name}" for name in BUNDLED_FILES}
    with zipfile.ZipFile(wheel) as archive:
        if missing := wanted - set(archive.namelist()):
            raise SystemExit(f"The wheel lacks {', '.join(sorted(missing))}.")


def check_install(requirement: str) -> None:
    """Install into a new environment outside the checkout, then train and run the pipelines offline."""
    print(f"Installing {requirement}", flush=True)
    with tempfile.TemporaryDirectory() as folder:
        venv.create(f"{folder}/env", with_pip=True)
        programs = Path(folder, "env", "Scripts" if os.name == "nt" else "bin")
        torch = f"torch=={version('torch').partition('+')[0]}"  # the release that the tests ran on
        subprocess.run([programs / "pip", "install", "--quiet", "--no-compile", torch, requirement], check=True)
        Path(folder, "chats.csv").write_text(TABLE)
        offline = os.environ | {"HF_HUB_OFFLINE": "1", "HF_HOME": f"{folder}/cache", "PYTHONPATH": ""}
        train = ["train", "sern-finetune", "--data_dir", "chats.csv", "--output_dir", "trained", "--progress", "false"]
        subprocess.run([programs / "hf-sern", *train], cwd=folder, env=offline, check=True)
        subprocess.run([programs / "python", "-c", PIPELINES], cwd=folder, env=offline, check=True)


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
