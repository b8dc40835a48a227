"""Solves a model's heads on what its frozen layers make of the documents."""

import hashlib
import re
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch

from ..corpora.documents import Document
from ..corpora.schema import MAIN
from ..models.engine_heads import ONE_LABEL, Head
from .linear import Linear, basis, cross_validated, with_added_labels
from .recipe import Recipe
from .scoring import FEATURES, Logits, target_rows
from .starting_point import Start
from .targets import head_layers, heads_of

FOLDS = 5


def folds_of(documents: Sequence[Document], seed: int) -> np.ndarray:
    """Each entry's fold. A dialog, a person and a repeated text stay in one."""
    people = [document.person for document in documents]
    by_person = None not in people and 1 < len(set(people)) < len(people)
    groups = [ascii(document.person if by_person else document.texts) for document in documents]
    has_target = {
        group for group, each in zip(groups, documents, strict=True) if any(t is not None for t in each.targets[MAIN])
    }
    ranked = sorted(
        set(groups), key=lambda group: (group not in has_target, hashlib.sha256(f"{seed}{group}".encode()).digest())
    )
    fold = {group: rank % FOLDS for rank, group in enumerate(ranked)}
    return np.repeat([fold[group] for group in groups], [len(document.ids) for document in documents])


@torch.no_grad()
def solve_heads(
    start: Start,
    documents: Sequence[Document],
    read: Logits,
    features_of: Callable[[Sequence[str]], np.ndarray],
    recipe: Recipe,
) -> Logits:
    """Set the weights of each head that the documents have targets for.

    Args:
        start: Its model is changed.
        documents: What to learn from.
        read: The model's logits and features for those.
        features_of: Gives the features of texts that each stand alone.
        recipe: The run's.

    Returns:
        Logits for each entry, from weights that were solved without its fold.
    """
    model, logits, folds = start.model, dict(read), folds_of(documents, recipe.seed)
    layers = head_layers(model)
    directions = np.concatenate([read[FEATURES][:0].T, *(each.weight for each in start.old_heads.values())], 1)
    own_axes = basis(read[FEATURES], _context_size(model), directions)
    for name in documents[0].targets:
        head, layer, features, axes = heads_of(model.config)[name], layers[name], read[FEATURES], own_axes
        now, known = Linear.of(layer), np.isin(np.arange(head.size), start.known.get(name, []))
        guesses = _guesses(head, features, axes, now.weight, known, start.old_heads.get(name), features_of)
        if votes := getattr(model, "baseline_classifier", None) if name == MAIN else None:  # one more feature
            baselines = [[each.baseline == label for label in head.labels] for each in documents for _ in each.ids]
            features, own_votes = np.c_[features, baselines].astype(np.float32), votes.votes.cpu().numpy()
            axes = torch.block_diag(torch.from_numpy(axes), torch.eye(head.size) / 2).numpy()
            now, guesses = (
                now._replace(weight=np.r_[now.weight, own_votes]),
                [np.r_[each, own_votes] for each in guesses],
            )
        targets = (target_rows(documents, name, head) - head.mean) / head.deviation
        if recipe.add_labels and name == MAIN:
            old, targets = Linear(now.weight[:, known], now.bias[known]), targets[:, ~known]
            targets = np.c_[1 - targets.sum(1), targets]
            solved, held_out = with_added_labels(old, features, targets, folds, axes, recipe.rare_label_boost)
        else:
            solved, held_out = cross_validated(head, features, targets, folds, axes, guesses)
        logits[name] = held_out * head.deviation + head.mean
        layer.weight.copy_(torch.from_numpy(solved.weight[: layer.in_features].T))
        layer.bias.copy_(torch.from_numpy(solved.bias))
        if votes:
            votes.votes.copy_(torch.from_numpy(solved.weight[layer.in_features :]))
    return logits


def _guesses(
    head: Head,
    features: np.ndarray,
    axes: np.ndarray,
    weight: np.ndarray,
    known: np.ndarray,
    old: Linear | None,
    features_of: Callable[[Sequence[str]], np.ndarray],
) -> list[np.ndarray]:
    """Weights to start from: none, those that the starting model has for known labels, and what the names mean."""
    if old is not None and head.problem_type == ONE_LABEL:  # a new label starts as the one that it gives most here
        weight = weight - old.weight[:, [old(features).mean(0).argmax()]]
    guesses = [np.zeros_like(weight), *([weight * known] if known.any() else [])]
    if len(head.labels) > 1:
        names = features_of([re.sub(r"[_-]+", " ", label) for label in head.labels])
        meanings = axes @ ((names - names.mean(0)) @ axes).T
        guesses.append(meanings / max(((features - features.mean(0)) @ meanings).std(), 1e-6) + 0.3 * weight * known)
    return guesses


def _context_size(model: Any) -> int:
    """How many features come before a turn's own vector, where the heads read that."""
    context = getattr(model, "context", None)
    has_own_last = context is not None and context.residual and context.dense is None and context.interaction is None
    return model.context.output_size - model.text_encoder.output_size if has_own_last else 0
