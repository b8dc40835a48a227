"""The two ways in which a run learns: solving the heads alone, and gradient descent through the layers."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..corpora.documents import Document, all_targets
from ..corpora.schema import MAIN, Heads
from .caches import cache_folder
from .comparison import compared, starting_answers
from .distillation import blended, own_logits
from .examples import Split, encode_documents, sampled, with_targets
from .finishing import Outcome, finalise_weights, outcome
from .frozen import fit_standardiser, with_text_vectors
from .recipe import Recipe
from .run_folder import RunFolder
from .scoring import FEATURES, Logits, predict_logits, score_logits
from .solving import folds_of, solve_heads
from .starting_point import Start
from .targets import heads_of, training_targets
from .trainer import RecipeTrainer

logger = logging.getLogger(__name__)

SOLVED_ENTRIES = 5_000  # before gradient descent, which goes on to read them all


@dataclass
class Fitting:
    """Making this reads the documents. `fit` then changes `start.model` in place."""

    recipe: Recipe
    start: Start
    documents: dict[str, list[Document]]

    def __post_init__(self) -> None:
        recipe, self.model = self.recipe, self.start.model
        learned = self.documents["train"] + self.documents["validation"]
        self.count = max(sum(each is not None for each in all_targets(learned, name)) for name in learned[0].targets)
        self.solves = recipe.solve_heads and self.start.is_solvable
        self.descends = not self.solves or (self.count >= recipe.tune_from and not recipe.add_labels)
        if recipe.add_labels and not self.solves:
            raise ValueError("add_labels needs a starting model with a pretrained encoder, and its layers unchanged.")
        is_frozen = recipe.freeze == "encoder" or not self.descends
        self.splits = {name: self._encoded(name, each, is_frozen) for name, each in self.documents.items()}
        fit_standardiser(self.model, self.splits["train"].examples)

    @property
    def heads(self) -> Heads:
        return heads_of(self.model.config)

    def fit(self, folder: RunFolder, arguments: Any) -> dict[str, Outcome]:
        validation = self._descend(folder, arguments) if self.descends else self._solve_alone()
        test = {"test": outcome(self.model, self.splits["test"])} if "test" in self.splits else {}
        return {"validation": validation, **test}

    def _encoded(self, name: str, documents: list[Document], is_frozen: bool) -> Split:
        examples, cut_tokens = encode_documents(documents, self.start.tokenizer, self.model.config.labels)
        if cut_tokens:
            logger.info("The recipe's length limits cut %d tokens of the %s split.", cut_tokens, name)
        if is_frozen:  # what is scored is read as users will read it
            precision, cache = (
                self.recipe.precision if name == "train" else "fp32",
                cache_folder("text_vectors", self.recipe),
            )
            examples = with_text_vectors(examples, self.model, precision, self.recipe.progress, cache)
        return Split(documents, examples)

    def _features_of(self, texts: Sequence[str]) -> np.ndarray:
        like = self.documents["train"][0]
        alone = [like._replace(ids=[text], texts=[text], speakers=like.speakers and ["A"]) for text in texts]
        examples = encode_documents(alone, self.start.tokenizer, self.model.config.labels)[0]
        return predict_logits(self.model, Split(alone, examples), features=True)[FEATURES]

    def _solve_alone(self) -> Outcome:
        """Cross-validation takes the place of the validation split, which is then learned from too."""
        recipe, train, validation = self.recipe, self.splits["train"], self.splits["validation"]
        if not recipe.add_labels:
            logger.info(
                "Solving the heads on %d examples. From tune_from, %d, all layers learn.", self.count, recipe.tune_from
            )
        split = Split(train.documents + validation.documents, train.examples + validation.examples)
        read, folds = predict_logits(self.model, split, features=True), folds_of(split.documents, recipe.seed)
        rivals = self._rivals(read, split.documents)
        logits = solve_heads(self.start, split.documents, read, self._features_of, recipe)
        targets = (
            np.concatenate(training_targets(split.documents, self.heads, balanced=False)[MAIN])
            if not recipe.add_labels
            else None
        )
        logits = finalise_weights(self.model, recipe, logits, split.documents, targets)
        scores = score_logits(logits, split.documents, self.heads) | {"folds": len(set(folds)), "compared": rivals}
        return Outcome(split.documents, logits[MAIN], scores)

    def _descend(self, folder: RunFolder, arguments: Any) -> Outcome:
        recipe, model, train, validation = self.recipe, self.model, self.splits["train"], self.splits["validation"]
        rivals = self._rivals(
            predict_logits(model, validation) if self.start.known.get(MAIN) else {}, validation.documents
        )
        if self.solves:
            example_of = {id(document): example for document, example in zip(*train, strict=True)}
            labelled = [
                each for each in train.documents if any(t is not None for ts in each.targets.values() for t in ts)
            ]
            some = sampled(labelled, SOLVED_ENTRIES)
            read = predict_logits(model, Split(some, [example_of[id(each)] for each in some]), features=True)
            solve_heads(self.start, some, read, self._features_of, recipe)
        targets = training_targets(self._with_kept_heads(train), self.heads, recipe.class_weights)
        trainer = RecipeTrainer(recipe, folder, arguments, model, with_targets(train.examples, targets), validation)
        solved = trainer.candidate() if self.solves and recipe.select_by != "last" else None
        logger.info("Training on %s. Processes: %d.", arguments.device.type, arguments.world_size)
        if checkpoint := folder.last_checkpoint():
            logger.info("Resuming from %s.", checkpoint)
        trainer.train(resume_from_checkpoint=checkpoint)
        trainer.accelerator.unwrap_model(model, keep_fp32_wrapper=False)
        if solved and solved.score > trainer.state.best_metric:
            logger.info("On validation the solved heads did better than training all layers, so they are kept.")
            model.load_state_dict(solved.weights, strict=False)
        logits = predict_logits(model, validation)
        finalise_weights(model, recipe, logits, validation.documents, np.concatenate(targets[MAIN]))
        found = outcome(model, validation)
        return found._replace(scores=found.scores | {"compared": rivals})

    def _with_kept_heads(self, train: Split) -> list[Document]:
        if not (kept := [name for name in self.heads if name not in train.documents[0].targets]):
            return train.documents
        logger.info("The data has no targets for %s, which keep to the starting model's answers.", ", ".join(kept))
        logits = own_logits(self.model, train, self.recipe.precision)
        return blended(
            train.documents, self.heads, {name: self.heads[name].predictions(logits[name]) for name in kept}, 1
        )

    def _rivals(self, logits: Logits, scored: Sequence[Document]) -> dict[str, Any]:
        head = self.heads[MAIN]
        start = starting_answers(head, logits[MAIN], self.start.known.get(MAIN, [])) if logits else None
        return compared(head, self.documents["train"], scored, start)
