"""The part of the build that needs a GPU: from the corpora to the shared encoder."""

import logging
import random
from pathlib import Path

import torch
from tokenizers import Tokenizer

from .batches import drawn
from .dictionary import dictionaries
from .encoder import train_encoder
from .labeller import Labeller
from .mix import TRUST, Corpora, encoder_mix, seeds, teacher_mix
from .starts import large, multilingual
from .teacher import taught, train_teacher
from .variations import varied

logger = logging.getLogger(__name__)
SEED_LINES, ROUNDS = 400_000, 3


def taught_corpora(lines: Corpora, tokenizer: Tokenizer, work_dir: Path) -> Corpora:
    words = dictionaries(work_dir)
    teacher = train_teacher(teacher_mix(lines, words), tokenizer, work_dir)
    teacher.encoder.bfloat16()
    logger.info("Varying %d lines %d times", SEED_LINES, ROUNDS)
    torch.manual_seed(0)
    start = [line for line, _ in drawn(seeds(lines, words), SEED_LINES, random.Random(0))]
    lines = lines | {"variations": varied(start, large(tokenizer, work_dir).bfloat16(), tokenizer, ROUNDS)}
    logger.info("Labelling %d lines", sum(map(len, lines.values())))
    meaning = multilingual(tokenizer, work_dir)
    return {name: list(taught(each, teacher, meaning, TRUST.get(name, 1.0))) for name, each in lines.items()}


def distilled(lines: Corpora, tokenizer: Tokenizer, work_dir: Path) -> Labeller:
    sources = encoder_mix(taught_corpora(lines, tokenizer, work_dir), dictionaries(work_dir))
    return train_encoder(sources, tokenizer, work_dir)
