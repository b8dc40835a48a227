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
from .lines import Chat, Line
from .migration import fitted_map
from .mix import Source
from .top import Settings, choose_thresholds, train_top

CALIBRATION_TEXTS = 60  # of each source


def build_dialog_model(
    lines: dict[str, list[Line]], sources: dict[str, Source], data_dir: Path, encoder: Path, folder: Path
) -> None:
    """The teachers' vectors are kept beside `folder`."""
    frozen, chats = Frozen(encoder), training_dialogs(lines, sources, data_dir, folder.parent)
    model, partial = train_top(frozen, chats, Settings()), folder.with_suffix(".partial")
    choose_thresholds(model, frozen, published.goemotions(data_dir, "validation"))
    save_dialog_model(model, frozen, calibration_texts(sources), partial)
    save_migration(model, frozen, chats, partial)
    write_dialog_card(partial, data_dir, "test")
    partial.rename(folder)


def calibration_texts(sources: dict[str, Source]) -> list[str]:
    rng = random.Random(0)
    return ["", *(source.draw(rng).text for source in sources.values() for _ in range(CALIBRATION_TEXTS))]


def save_dialog_model(model: SernForTokenClassification, frozen: Frozen, texts: list[str], folder: Path) -> None:
    tokenizer = SernTokenizer.from_backend(frozen.tokenizer, "[PAD]", "[UNK]")
    calibrate(model, [encoding.ids for encoding in tokenizer.encode_texts(texts)])
    model.config.origins = ORIGINS
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)


def save_migration(
    model: SernForTokenClassification, frozen: Frozen, chats: dict[str, list[Chat]], folder: Path
) -> None:
    """The released model read English alone, so the map is fitted on that."""
    english = [chat for chat in chats["chats"][::2] if chat[0].language == "en"]
    scenes = chats["meld"][: len(chats["meld"]) // 2]
    arrays = fitted_map(model, frozen, english + scenes + chats["plain chats"][:1200] + chats["topical"], folder.parent)
    for name, source in {"source": folder.parent / "released", "target": folder}.items():
        engine = pipeline("dialog-emotion", model=str(source), backend="torch").engine
        arrays[name] = np.frombuffer(engine.fingerprint(), np.uint8)
    save_file(arrays, folder / MIGRATION)
