"""One training run, from a recipe to a folder that `pipeline` loads."""

import hashlib
import logging
from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import transformers
from accelerate import PartialState
from accelerate.utils import gather_object
from transformers import set_seed

from ..corpora.documents import Document, all_targets, all_texts, load_documents
from ..corpora.schema import MAIN, Heads
from ..evaluation.metrics import by_head, with_other
from ..evaluation.seen import learned_record, write_seen
from ..hub.checkpoints import check_push, push
from .added_labels import with_added_labels
from .caches import remove_unused
from .comparison import comparison_line
from .distillation import taught_documents
from .fast_path import settle_int8
from .finishing import Outcome, save_run
from .fitting import Fitting
from .flags import parse_flags
from .origins import start_location
from .recipe import Recipe, load_recipe
from .run_folder import RunFolder
from .starting_point import starting_point
from .targets import fitted_heads, with_baseline_settings
from .trainer import training_arguments

logger = logging.getLogger(__name__)


def main(arguments: Sequence[str]) -> None:
    if not arguments or arguments[0].startswith("-"):
        raise ValueError("Name a recipe first: RECIPE --data_dir DIR --output_dir OUT [--FIELD VALUE ...]")
    logging.basicConfig(format="%(message)s")
    logging.getLogger("hf_sern").setLevel(logging.INFO)
    transformers.logging.disable_progress_bar()  # for loading and saving; training has its own
    train(load_recipe(arguments[0], **parse_flags(arguments[1:])))
    PartialState().destroy_process_group()


def train(recipe: Recipe) -> dict[str, Outcome]:
    """Train, or resume, the run in `recipe.output_dir`.

    Args:
        recipe: As from `load_recipe`.

    Returns:
        The outcome on validation and, unless that is skipped, on test.

    >>> recipe = load_recipe("sern-finetune", data_dir="examples/labelled_chats.csv", output_dir="my-model")
    >>> list(train(recipe)["test"].scores["per_class"])
    ['complaint', 'leaving', 'question', 'routine', 'thanks']
    """
    if not recipe.output_dir:
        raise ValueError("Say where the model goes with --output_dir.")
    folder = RunFolder(Path(recipe.output_dir).expanduser())
    arguments = training_arguments(recipe, folder)
    processes = arguments.distributed_state
    if not processes.is_main_process:
        logging.getLogger("hf_sern").setLevel(logging.ERROR)
    with folder.locked() if processes.is_main_process else nullcontext():
        folder.check_free(recipe.overwrite)
        outcomes = _run(recipe, folder, arguments)
    processes.wait_for_everyone()
    if recipe.push_to_hub and processes.is_main_process:
        try:
            logger.info(push(folder.path, recipe.push_to_hub, recipe.public))
        except (OSError, ValueError) as error:
            raise OSError(f"The model is safe in {folder.path}; try `hf-sern push`. The push failed: {error}") from None
    return outcomes


def _run(recipe: Recipe, folder: RunFolder, arguments: Any) -> dict[str, Outcome]:
    processes = arguments.distributed_state
    with processes.local_main_process_first():  # it fills the caches for the others
        remove_unused()
        recipe, documents, heads = _load(recipe)
        learned = documents["train"] + documents["validation"]
        # The boost is added after the last step, so a checkpoint is the same whatever it is.
        settings = {name: value for name, value in recipe.settings().items() if name != "rare_label_boost"}
        run_id = hashlib.sha256(ascii((settings, heads, len(documents["train"]), learned)).encode()).hexdigest()
        folder.check_same_run(run_id, recipe.overwrite)
        if recipe.push_to_hub and processes.is_main_process:
            check_push(recipe.push_to_hub, recipe.public)
        if recipe.teacher:
            documents["train"] = taught_documents(documents["train"], heads, recipe, arguments.device)
        set_seed(recipe.seed)
        start = starting_point(with_baseline_settings(recipe, learned, heads), all_texts(documents["train"]), heads)
        model, tokenizer = start.model.to(arguments.device), start.tokenizer
        fitting = Fitting(recipe, start, documents)
        if processes.is_main_process:
            folder.claim(run_id)
    processes.wait_for_everyone()
    if not all(gather_object([folder.is_claimed_by(run_id)])):  # else only the first would load the best weights
        raise ValueError(f"Every machine needs the same recipe and data, and {folder.path} on a disk that all share.")

    outcomes = fitting.fit(folder, arguments)
    if processes.is_main_process:
        if recipe.static_int8:
            settle_int8(model.cpu(), tokenizer, documents["train"], documents["validation"])
        if recipe.corpus == "table":
            model.config.learned = [*getattr(model.config, "learned", []), learned_record(learned)]
        save_run(folder.finished, recipe, model, tokenizer, outcomes)
        origin = Path(start_location(recipe.task, recipe.init_from)) if recipe.init_from else None
        write_seen(folder.finished, learned, origin)
        folder.publish()
        logger.info("Saved the model in %s.", folder.path)
        if MAIN in by_head(outcomes["validation"].scores):
            logger.info(comparison_line(model.config.main_head, outcomes["validation"].scores))
    return outcomes


def _load(recipe: Recipe) -> tuple[Recipe, dict[str, list[Document]], Heads]:
    names = ["train", "validation"] + ([] if recipe.skip_test else ["test"])
    documents, heads = load_documents(recipe.task, recipe.corpus, recipe.data_dir, names, **recipe.data)
    for split in names[1:]:
        if all(target is None for name in heads for target in all_targets(documents[split], name)):
            raise ValueError(f"The {split} split has no labelled example to score.")
    heads = fitted_heads(heads, documents["train"], documents["validation"], recipe)
    recipe, heads = with_added_labels(recipe, heads, documents["train"] + documents["validation"])
    if recipe.add_labels:
        documents = {split: with_other(each) for split, each in documents.items()}
    return recipe, documents, heads
