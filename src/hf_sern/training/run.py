"""One training run, from a recipe to a folder that `pipeline` loads."""

import hashlib
import json
import logging
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
import transformers
import yaml
from accelerate import PartialState
from accelerate.utils import gather_object
from transformers import set_seed

from ..hub.card import RECIPE
from ..hub.checkpoints import check_push, push
from .cards import write_card
from .cases import Case, all_labels, all_texts, cases_digest, encode_cases, label_rarity, load_cases, training_targets
from .distillation import taught_cases
from .frozen import with_text_vectors
from .origins import shareable
from .recipe import Recipe, load_recipe, parse_flags
from .run_folder import RunFolder
from .scoring import Split, best_temperature, predict_logits, score_logits
from .seen import write_seen
from .starting_point import starting_point
from .trainer import RecipeTrainer, training_arguments

logger = logging.getLogger(__name__)


class Outcome(NamedTuple):
    """How the finished model did on one split. `logits` has a row for each turn or narrative of `cases`."""

    cases: list[Case]
    logits: np.ndarray
    scores: dict[str, Any]


def main(arguments: Sequence[str]) -> None:
    if not arguments or arguments[0].startswith("-"):
        raise ValueError("Name a recipe first: RECIPE --data_dir DIR --output_dir OUT [--FIELD VALUE ...]")
    logging.basicConfig(format="%(message)s")
    logging.getLogger("hf_sern").setLevel(logging.INFO)
    transformers.logging.disable_progress_bar()  # for loading and saving; training has its own
    train(load_recipe(arguments[0], **parse_flags(arguments[1:])))
    PartialState().destroy_process_group()


def train(recipe: Recipe) -> dict[str, Outcome]:
    """Train, or resume, the run in `recipe.output_dir`. Returns the outcome on validation and, unless skipped, test."""
    if not recipe.output_dir:
        raise ValueError("Say where the model goes with --output_dir.")
    folder = RunFolder(Path(recipe.output_dir).expanduser())
    folder.check_free(recipe.overwrite)
    arguments = training_arguments(recipe, folder)
    processes = arguments.distributed_state
    if not processes.is_main_process:
        logging.getLogger("hf_sern").setLevel(logging.ERROR)

    names = ["train", "validation"] + ([] if recipe.skip_test else ["test"])
    with processes.local_main_process_first():  # it fills the caches for the others
        cases, labels = load_cases(recipe.task, recipe.corpus, recipe.data_dir, names, **recipe.data)
        if unlabelled := [name for name in names[1:] if all_labels(cases[name]).max() < 0]:
            raise ValueError(f"The {unlabelled[0]} split has no labelled example to score.")
        # The boost is added after the last step, so a checkpoint is the same whatever it is.
        settings = {name: value for name, value in recipe.settings().items() if name != "rare_label_boost"}
        identity = settings, labels, cases["train"], cases["validation"]
        run_id = hashlib.sha256(repr(identity).encode()).hexdigest()
        folder.check_same_run(run_id, recipe.overwrite)
        if recipe.push_to_hub and processes.is_main_process:
            check_push(recipe.push_to_hub, recipe.public)
        if recipe.teacher:
            cases["train"] = taught_cases(cases["train"], labels, recipe, arguments.device)
        set_seed(recipe.seed)
        model, tokenizer = starting_point(recipe, all_texts(cases["train"]), labels)
        splits = {name: _encode(name, cases[name], model.to(arguments.device), tokenizer, recipe) for name in names}
        if processes.is_main_process:
            folder.claim(run_id)
    processes.wait_for_everyone()
    if not all(gather_object([folder.is_claimed_by(run_id)])):  # else only the first would load the best weights
        raise ValueError(f"Every machine needs the same recipe and data, and {folder.path} on a disk that all share.")

    targets = training_targets(cases["train"], len(labels), recipe.class_weights)
    examples = [
        {**example, "labels": target} for example, target in zip(splits["train"].examples, targets, strict=True)
    ]
    trainer = RecipeTrainer(recipe, folder, arguments, model, examples, splits["validation"])
    logger.info("Training on %s. Processes: %d.", arguments.device.type, arguments.world_size)
    if checkpoint := folder.last_checkpoint():
        logger.info("Resuming from %s.", checkpoint)
    trainer.train(resume_from_checkpoint=checkpoint)

    model = trainer.accelerator.unwrap_model(model, keep_fp32_wrapper=False)
    _finalise_weights(model, recipe, splits["validation"], targets)
    outcomes = {name: outcome(model, splits[name]) for name in names[1:]}
    if processes.is_main_process:
        save_run(folder.finished, recipe, model, tokenizer, outcomes)
        write_seen(folder.finished, cases["train"] + cases["validation"])
        folder.publish()
        logger.info("Saved the model in %s.", folder.path)
    processes.wait_for_everyone()
    if recipe.push_to_hub and processes.is_main_process:
        try:
            logger.info(push(folder.path, recipe.push_to_hub, recipe.public))
        except (OSError, ValueError) as error:
            raise OSError(f"The model is safe in {folder.path}; try `hf-sern push`. The push failed: {error}") from None
    return outcomes


def _encode(name: str, cases: list[Case], model: Any, tokenizer: Any, recipe: Recipe) -> Split:
    examples, cut_tokens = encode_cases(cases, tokenizer)
    if cut_tokens:
        logger.info("The recipe's length limits cut %d tokens of the %s split.", cut_tokens, name)
    if recipe.freeze == "encoder":  # what is scored is read as users will read it
        examples = with_text_vectors(examples, model, recipe.precision if name == "train" else "fp32", recipe.progress)
    return Split(cases, examples)


def _finalise_weights(model: Any, recipe: Recipe, validation: Split, targets: list[np.ndarray]) -> None:
    """Make the weights what users will load, before they are scored."""
    if recipe.calibrate:
        temperature = best_temperature(predict_logits(model, validation), validation.cases)
        with torch.no_grad():
            for weight in model.head_weights().values():
                weight /= temperature
    if recipe.rare_label_boost:
        boost = torch.from_numpy(recipe.rare_label_boost * label_rarity(targets))
        with torch.no_grad():
            for name, weight in model.head_weights().items():
                if name.endswith("bias"):
                    weight += boost.to(weight)
    if recipe.store_half:
        model.half().float()


def outcome(model: Any, split: Split) -> Outcome:
    logits = predict_logits(model, split)
    return Outcome(split.cases, logits, score_logits(logits, split.cases, model.config.labels))


def save_run(path: Path, recipe: Recipe, model: Any, tokenizer: Any, outcomes: dict[str, Outcome]) -> None:
    shutil.rmtree(path, ignore_errors=True)  # what a killed run left
    (model.half() if recipe.store_half else model).save_pretrained(path)
    tokenizer.save_pretrained(path)
    (path / RECIPE).write_text(yaml.safe_dump(shareable(recipe.settings()), sort_keys=False), encoding="utf-8")
    for name, (cases, _, scores) in outcomes.items():
        results = {f"{name}_{key}": value for key, value in scores.items()}
        results[f"{name}_digest"] = cases_digest(cases)
        (path / f"{name}_results.json").write_text(json.dumps(results, indent=1), encoding="utf-8")
        shown = ("accuracy", "weighted_f1", "macro_f1", "uar")
        logger.info("%s: %s", name, ", ".join(f"{key} {scores[key]:.3f}" for key in shown))
    write_card(path)
