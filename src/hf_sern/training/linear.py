"""Regularised linear models for few examples: softmax, logistic or ridge regression that starts from what is known."""

from collections.abc import Callable
from typing import Any, NamedTuple, Self

import numpy as np
import torch

from ..models.engine_heads import NUMBER, ONE_LABEL, Head
from .scoring import head_loss

COMPONENTS = 320
# The weights' penalty, against the summed loss, for features whose variances add up to 1. The first is the usual one.
PENALTIES = (0.12, 0.03, 0.5)
NUMBER_PENALTIES = (1.0, 0.25, 4.0, 16.0)
BIAS_PENALTY = 0.01  # keeps the bias finite for a label that a fold lacks


class Linear(NamedTuple):
    weight: np.ndarray  # (features, outputs)
    bias: np.ndarray

    @classmethod
    def of(cls, layer: Any) -> Self:
        return cls(layer.weight.detach().cpu().numpy().T.copy(), layer.bias.detach().cpu().numpy().copy())

    def __call__(self, features: np.ndarray) -> np.ndarray:
        return features @ self.weight + self.bias


def basis(features: np.ndarray, context: int, directions: np.ndarray) -> np.ndarray:
    """(features, components): principal components, each scaled by how much a head should rely on it.

    A text's own vector counts in full. Its first `context` features, and the `directions` that the starting model's
    heads read, each count half.
    """
    centred, places = features - features.mean(0), np.arange(features.shape[1])
    blocks = (places < context, 0.5), (places >= context, 1)
    scales = np.sum([share * block / _spread(centred[:, block]) for block, share in blocks], 0)
    directions = directions * 0.5 / np.maximum((centred @ directions).std(0), 1e-3) / max(directions.shape[1], 1) ** 0.5
    views = np.c_[centred * scales, centred @ directions].astype(np.float32)
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(0)
        _, singular, unit_axes = torch.svd_lowrank(torch.from_numpy(views), min(COMPONENTS, *views.shape), niter=1)
    # Slightly whitened, since a few loud directions seldom are the ones that matter.
    variances = (singular.numpy() ** 2 / len(views)).clip(min=1e-7)
    axes = unit_axes.numpy() * np.sqrt(variances**-0.2 / (variances**0.8).sum()) * (variances > 1e-7)
    return (scales[:, None] * axes[: len(places)] + directions @ axes[len(places) :]).astype(np.float32)


def cross_validated(
    head: Head,
    features: np.ndarray,
    targets: np.ndarray,
    folds: np.ndarray,
    axes: np.ndarray,
    guesses: list[np.ndarray],
) -> tuple[Linear, np.ndarray]:
    """The weights, and each row's logits from weights that were solved without its fold.

    Args:
        head: Its kind decides the loss.
        features, targets, folds: A row for each entry. NaN is a missing target, and a number is standardised.
        axes: As from `basis`.
        guesses: Weights that the penalty may pull towards. Cross-validation chooses one, and then the penalty.
    """
    mean = features.mean(0)
    centred, unit = features - mean, Head(head.problem_type, head.labels)
    inputs, penalties = centred @ axes, NUMBER_PENALTIES if head.problem_type == NUMBER else PENALTIES

    def attempt(guess: np.ndarray, penalty: float) -> tuple[float, np.ndarray, float, Linear, np.ndarray]:
        solved, logits = _with_folds(unit, inputs, targets, folds, centred @ guess, penalty)
        return head_loss(unit, logits, targets), guess, penalty, solved, logits

    best = min((attempt(guess, penalties[0]) for guess in guesses), key=lambda each: each[0])
    others = (attempt(best[1], penalty) for penalty in penalties[1:])
    _, guess, _, solved, logits = min([best, *others], key=lambda each: each[0])
    weight = guess + axes @ solved.weight
    return Linear(weight, solved.bias - mean @ weight), logits


def with_added_labels(
    old: Linear, features: np.ndarray, targets: np.ndarray, folds: np.ndarray, axes: np.ndarray, boost: float
) -> tuple[Linear, np.ndarray]:
    """The same for new labels beside `old` ones, whose weights stay. The first target is: any of the old ones."""
    mean, old_logits = features.mean(0), old(features)
    centred, rivals = features - mean, np.logaddexp.reduce(old_logits, 1)
    # A new label must win against the old ones however sure they are, so it starts as a linear guess at their strength.
    inputs = centred @ axes
    guess = axes @ np.linalg.solve(
        inputs.T @ inputs + 1e-2 * np.eye(axes.shape[1]), inputs.T @ (rivals - rivals.mean())
    )
    offsets = np.c_[rivals, np.tile((centred @ guess + rivals.mean())[:, None], targets.shape[1] - 1)]
    head, is_free = Head(labels=list(map(str, range(targets.shape[1])))), np.arange(targets.shape[1]) > 0
    solved, logits = _with_folds(head, inputs, targets, folds, offsets, PENALTIES[0], is_free)
    lift = boost * np.log(targets[:, 0].sum() / targets[:, 1:].sum(0).clip(min=1)).clip(min=0)
    # It wins against the likeliest old label, which is less than all of them together.
    lift -= np.mean(rivals - old_logits.max(1))
    weight = guess[:, None] + axes @ solved.weight[:, 1:]
    bias = solved.bias[1:] + rivals.mean() - mean @ weight + lift
    return Linear(np.c_[old.weight, weight], np.r_[old.bias, bias]), np.c_[old_logits, logits[:, 1:] + lift]


def _spread(centred: np.ndarray) -> float:
    return max(float(centred.var(0).sum()) ** 0.5, 1e-3)


def _with_folds(
    head: Head,
    inputs: np.ndarray,
    targets: np.ndarray,
    folds: np.ndarray,
    offsets: np.ndarray,
    penalty: float,
    is_free: np.ndarray | bool = True,
) -> tuple[Linear, np.ndarray]:
    """Solves one model without each fold and one on all rows, side by side."""
    given, size = ~np.isnan(targets).any(1), targets.shape[1]
    counted = torch.from_numpy(given[:, None] & (folds[:, None] != np.arange(folds.max() + 2)))[..., None].float()
    inputs = np.c_[inputs, np.ones(len(inputs))]
    penalties = np.r_[np.full(inputs.shape[1] - 1, penalty), BIAS_PENALTY]
    # In these units the loss curves about equally in every direction, so that few steps are needed.
    steps = ((inputs[given] ** 2).sum(0) * (1 if head.problem_type == NUMBER else 0.03) + penalties) ** -0.5
    scaled, pull = torch.tensor(inputs * steps).float(), torch.tensor(penalties * steps**2).float()[:, None]
    true, start = torch.tensor(np.nan_to_num(targets)).float()[:, None], torch.tensor(offsets).float()[:, None]
    mask = counted * torch.as_tensor(is_free)

    def logits_of(weights: torch.Tensor) -> torch.Tensor:
        return (scaled @ weights).unflatten(1, (-1, size)) + start

    def loss_and_gradient(weights: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        losses, errors = _losses(head, logits_of(weights), true)
        total = (losses * counted).sum() + (pull * weights**2).sum() / 2
        return total, scaled.T @ (errors * mask).flatten(1) + pull * weights

    weights = _minimum(loss_and_gradient, torch.zeros(len(steps), counted.shape[1] * size))
    last = weights[:, -size:].numpy() * steps[:, None]
    return Linear(last[:-1], last[-1]), logits_of(weights).numpy()[np.arange(len(folds)), folds]


def _losses(head: Head, logits: torch.Tensor, true: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    """And their gradient."""
    if head.problem_type == NUMBER:
        return (logits - true) ** 2 / 2, logits - true
    if head.problem_type == ONE_LABEL:
        logs = logits.log_softmax(-1)
        return -true * logs, logs.exp() * true.sum(-1, keepdim=True) - true
    return torch.nn.functional.softplus(logits) - true * logits, logits.sigmoid() - true


def _minimum(function: Callable[[torch.Tensor], tuple[torch.Tensor, torch.Tensor]], at: torch.Tensor) -> torch.Tensor:
    def closure() -> torch.Tensor:
        loss, at.grad = function(at)
        return loss

    with torch.no_grad():
        optimiser = torch.optim.LBFGS(
            [at], max_iter=40, history_size=6, tolerance_change=1e-3, line_search_fn="strong_wolfe"
        )
        optimiser.step(closure)
    return at
