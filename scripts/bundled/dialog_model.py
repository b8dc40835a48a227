"""Makes the bundled dialog model, as a whole checkpoint, from the finished encoder."""

import random
from pathlib import Path

import numpy as np
from safetensors.numpy import save_file
from transformers import pipeline

from hf_sern import SernForTokenClassification, SernTokenizer
from hf_sern.runtime.bundled import MIGRATION
from hf_sern.runtime.calibration import calibrate

from . import published
from .dialog_card import ORIGINS, write_dialog_card
from .dialogs import training_dialogs
from .frozen import Frozen
from .legibility import SCRIPTS, write_detector
from .migration import english_chats, fitted_map
from .mix import corpora, sources
from .score import measure
from .teachers import released_folder
from .top import Settings, choose_thresholds, train_top

CALIBRATION_TEXTS = 60  # of each source
UNCLIPPED = 0.995  # of their tokens; finer steps for these are worth clipping the rest


def build_dialog_model(data_dir: Path, encoder: Path, detector: dict, folder: Path, split: str) -> None:
    """Its card gives its figures on `split`. The teachers' vectors are kept beside `folder`."""
    work_dir, partial, rng = folder.parent, folder.with_suffix(".partial"), random.Random(0)
    mix = sources(lines := corpora(data_dir, work_dir), work_dir)
    frozen, dialogs = Frozen(encoder), training_dialogs(lines, mix, data_dir, work_dir)
    model = train_top(frozen, dialogs, Settings())
    choose_thresholds(model, frozen, published.goemotions(data_dir, "validation"))
    texts = [source.draw(rng).text for source in mix.values() for _ in range(CALIBRATION_TEXTS)]
    save_dialog_model(model, frozen, ["", *texts], partial)
    write_detector(partial, detector)
    save_migration(fitted_map(model, frozen, english_chats(dialogs), work_dir), released_folder(work_dir), partial)
    write_dialog_card(partial, model, measure(partial, data_dir, work_dir, split), split)
    partial.rename(folder)


def save_dialog_model(model: SernForTokenClassification, frozen: Frozen, texts: list[str], folder: Path) -> None:
    tokenizer = SernTokenizer.from_backend(frozen.tokenizer, "[PAD]", "[UNK]")
    calibrate(model, [encoding.ids for encoding in tokenizer.encode_texts(texts)], UNCLIPPED)
    model.config.origins, model.config.scripts = ORIGINS, SCRIPTS
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)


def save_migration(arrays: dict[str, np.ndarray], released: Path, folder: Path) -> None:
    for name, source in {"source": released, "target": folder}.items():
        engine = pipeline("dialog-emotion", model=str(source), backend="torch").engine
        arrays[name] = np.frombuffer(engine.fingerprint(), np.uint8)
    save_file(arrays, folder / MIGRATION)
