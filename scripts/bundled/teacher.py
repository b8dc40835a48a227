"""Fine-tunes xlm-roberta-large on every kind of label at once, and has it label the student's text."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch
from tokenizers import Tokenizer
from transformers import PreTrainedModel

from .batches import Source, batches, targets_of
from .labeller import Labeller
from .lines import Line
from .packing import in_parts, text_vectors
from .starts import large

BATCH_SIZE, RATE, HEAD_RATE = 256, 2.5e-5, 5e-4
AT_ONCE = 100_000  # lines


def train_teacher(sources: dict[str, Source], tokenizer: Tokenizer, work_dir: Path) -> Labeller:
    """The sources' shares are numbers of lines. The embeddings stay as they are, which keeps the languages aligned."""
    torch.manual_seed(0)
    teacher, path = Labeller(large(tokenizer, work_dir).base_model, tokenizer), work_dir / "teacher.pt"
    if path.exists():
        teacher.load_state_dict(torch.load(path))
        return teacher
    teacher.encoder.embeddings.requires_grad_(False)
    steps = int(sum(source.share for source in sources.values())) // BATCH_SIZE
    groups = [
        {"params": list(teacher.encoder.encoder.parameters()), "lr": RATE},
        {"params": list(teacher.heads.parameters()), "lr": HEAD_RATE},
    ]
    teacher.fit(batches(sources, tokenizer, BATCH_SIZE, steps), steps, groups)
    torch.save(teacher.state_dict(), path.with_suffix(".partial"))
    path.with_suffix(".partial").replace(path)
    return teacher


def relabelled(lines: list[Line], said: dict[str, np.ndarray], trust: float) -> list[Line]:
    """What a model `said` of the lines gets the share `trust` in each label, and fills those that are missing."""
    own = {name: target.numpy() for name, target in targets_of(lines).items()}
    labels = (
        np.where(np.isnan(each), said[name], trust * said[name] + (1 - trust) * each) for name, each in own.items()
    )
    return [
        Line(line.text, line.language, line.speaker, emotion, valence, arousal, feelings, rated)
        for line, emotion, (valence, arousal), feelings, rated in zip(lines, *labels, strict=True)
    ]


@torch.no_grad()
def taught(lines: list[Line], teacher: Labeller, multilingual: PreTrainedModel, trust: float) -> Iterator[Line]:
    for part in (lines[start : start + AT_ONCE] for start in range(0, len(lines), AT_ONCE)):
        texts = [line.text for line in part]
        said = teacher.read(texts)
        meanings = [
            text_vectors(multilingual, rows) for rows in in_parts(teacher.tokenizer, texts, multilingual.device)
        ]
        vectors = np.hstack([torch.cat(meanings).half().cpu().numpy(), said["vector"]])
        yield from (
            line._replace(vectors=row) for line, row in zip(relabelled(part, said, trust), vectors, strict=True)
        )
