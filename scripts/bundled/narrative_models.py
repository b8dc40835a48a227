"""Makes both narrative checkpoints from the finished encoder."""

import random
from pathlib import Path

import torch

from hf_sern import HanForSequenceClassification, HanForStateOfMind
from hf_sern.runtime.calibration import calibrate

from . import written
from .dialog_card import ORIGINS
from .dialog_model import UNCLIPPED
from .legibility import SCRIPTS, write_detector
from .lines import Line, flat
from .narrative_card import write_narrative_card
from .narrative_mix import diaries, mind_mix, mix, worry_essays
from .narrative_sequence import Rated, train_sequence, widened
from .narrative_top import TokenStates, fit_sentiment, predicted, ratings, train_top

CALIBRATION_NARRATIVES = 60  # of each part of the mix


def train_narrative_models(
    states: TokenStates, data_dir: Path, work_dir: Path, seed: int = 0
) -> tuple[HanForSequenceClassification, HanForStateOfMind]:
    def rated(model: HanForSequenceClassification, lines: list[Line]) -> Rated:
        return Rated(predicted(model, states(lines)), ratings(lines))

    rng = random.Random(seed)
    torch.manual_seed(seed)
    parts = mix(data_dir, work_dir, rng)
    sentiment = train_top(states, parts, rng)
    unseen = rated(sentiment, flat(diaries(data_dir, "validation")) + worry_essays(data_dir, "validation"))
    fit_sentiment(sentiment, unseen.read[:, 0], unseen.rated[:, 0])
    body = train_top(states, mind_mix(parts, data_dir, work_dir), rng)
    people = [rated(body, each) for each in diaries(data_dir, "train")]
    mind = widened(train_sequence(people, rated(body, written.rated_diaries()), rng), body)

    for model in (sentiment, mind):
        for name, weight in model.state_dict().items():
            if "backbone" not in name:
                weight.copy_(weight.half())  # as it is stored
    sample = [line.text for part in parts.values() for line in rng.sample(part.lines, CALIBRATION_NARRATIVES)]
    calibrate(sentiment, [sentence[1:-1] for text in sample for sentence in states.sentences(text)[:3]], UNCLIPPED)
    mind.config.activation_ranges = sentiment.config.activation_ranges
    return sentiment, mind


def build_narrative_models(data_dir: Path, work_dir: Path, encoder: Path, detector: dict, split: str) -> list[Path]:
    """Saves them in `work_dir` under their tasks' names, with cards that give their figures on `split`."""
    states, folders = TokenStates(encoder), []
    for model in train_narrative_models(states, data_dir, work_dir):
        folders.append(folder := work_dir / model.pipeline_class.task_name)
        model.config.scripts, model.config.origins = list(SCRIPTS), ORIGINS
        model.save_pretrained(folder)
        states.tokenizer.save_pretrained(folder)
        write_detector(folder, detector)
        write_narrative_card(folder, folder.name, data_dir, split)
    return folders
