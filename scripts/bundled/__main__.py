"""Train the models that ship with the package, and put them in src/hf_sern/pretrained. Run it again to resume."""

import argparse
import logging
from pathlib import Path

import torch
from tokenizers import Tokenizer
from transformers import AutoTokenizer

from . import published
from .dialog_model import build_dialog_model
from .encoder import train_encoder
from .frozen import save_encoder
from .languages import LANGUAGES
from .legibility import fit_detector
from .mix import corpora, sources
from .narrative_models import build_narrative_models
from .store import store
from .teachers import MULTILINGUAL
from .vocabulary import cut_tokenizer


def vocabulary(data_dir: Path, work_dir: Path) -> Tokenizer:
    path = work_dir / "tokenizer.json"
    if not path.exists():
        lines = published.goemotions(data_dir, "train")
        for code in (code for language in LANGUAGES.values() for code in language.brighter):
            lines += published.brighter(data_dir, "train", code)
        original = AutoTokenizer.from_pretrained(MULTILINGUAL).backend_tokenizer
        cut_tokenizer(original, (line.text for line in lines)).save(str(path))
    return Tokenizer.from_file(str(path))


def main() -> None:
    parser = argparse.ArgumentParser("python -m bundled", description=__doc__)
    parser.add_argument("--data_dir", type=Path, required=True, help="holds the corpora that docs/data.md lists")
    parser.add_argument("--work_dir", type=Path, default=Path("runs/bundled"), help="finished steps are kept here")
    arguments = parser.parse_args()
    data_dir, work_dir = arguments.data_dir, arguments.work_dir
    work_dir.mkdir(parents=True, exist_ok=True)
    logging.basicConfig(format="%(message)s")
    logging.getLogger("bundled").setLevel(logging.INFO)
    torch.set_flush_denormal(True)

    encoder, dialog = work_dir / "encoder", work_dir / "dialog-emotion"
    tokenizer = vocabulary(data_dir, work_dir)
    if not encoder.exists():
        mix = sources(corpora(data_dir, work_dir), work_dir)
        save_encoder(train_encoder(mix, tokenizer, work_dir / "encoder.pt"), tokenizer, encoder)
    detector = fit_detector(data_dir, tokenizer)
    if not dialog.exists():
        build_dialog_model(data_dir, encoder, detector, dialog, "test")
    store([dialog, *build_narrative_models(data_dir, work_dir, encoder, detector, "test")])


if __name__ == "__main__":
    main()
