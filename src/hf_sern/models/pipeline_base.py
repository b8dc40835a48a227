"""What the three pipelines share: strict arguments, batching of their own, and the shape of a result."""

from collections.abc import Callable, Iterable, Iterator, Sized
from typing import Any, ClassVar, TypeVar

import numpy as np
import torch
from transformers import Pipeline, PreTrainedModel

from .legibility import foreign_script
from .sharing import PrivateByDefault

T = TypeVar("T")

BACKENDS = ("auto", "torch", "onnx", "onnx-fp32")


class TextPipeline(PrivateByDefault, Pipeline):
    """`preprocess`, `_forward` and `postprocess` each take a whole batch: the base class pads one axis only."""

    _load_tokenizer = True
    _load_processor = _load_image_processor = _load_video_processor = _load_feature_extractor = False

    task_name: ClassVar[str]
    auto_class: ClassVar[str]
    # The hook for a faster back end, which hf_sern fills: it makes a callable that returns a stand-in for the model.
    fast_backend: ClassVar[Callable[[PreTrainedModel, str], Callable[[], Any]] | None] = None

    def __init__(self, model: PreTrainedModel, tokenizer: Any = None, backend: str = "auto", **kwargs: Any) -> None:
        if backend not in BACKENDS:
            raise ValueError(f"backend is {backend!r}; it must be one of {', '.join(BACKENDS)}.")
        found = getattr(getattr(model, "pipeline_class", None), "task_name", None)
        if found != self.task_name:
            kind = f"one for {found}" if found else f"a {type(model).__name__}"
            raise ValueError(f"The task {self.task_name} needs an hf_sern model trained for it; this is {kind}.")
        kwargs.pop("local_files_only", None)  # transformers has used it, and passes it on all the same
        super().__init__(model, tokenizer, **kwargs)
        self.labels: list[str] = model.config.labels
        self._unknown_id = tokenizer.unk_token_id
        self._scripts = model.config.scripts
        make_backend = TextPipeline.fast_backend
        if make_backend is None and backend.startswith("onnx"):
            raise ValueError(f"backend={backend!r} needs the hf_sern package.")
        self._backend = None if make_backend is None or backend == "torch" else make_backend(model, backend)

    def running_model(self) -> Any:
        """The model, or its faster stand-in."""
        return self.model if self._backend is None else self._backend()

    def _sanitize_parameters(self, explain: bool | None = None, **unknown: Any) -> tuple[dict, dict, dict]:
        if unknown:
            raise TypeError(
                f"{self.task_name} takes no argument {', '.join(unknown)}; it takes explain and batch_size."
            )
        return {}, {} if explain is None else {"explain": explain}, {}

    def _call_options(self, explain: bool | None, batch_size: int | None, unknown: dict[str, Any]) -> tuple[bool, Any]:
        options = self._forward_params | self._sanitize_parameters(explain, **unknown)[1]
        batch_size = self._batch_size if batch_size is None else batch_size
        if batch_size is not None and (not isinstance(batch_size, int) or batch_size < 1):
            raise ValueError(f"batch_size is {batch_size!r}; it must be a whole number of at least 1.")
        return bool(options.get("explain")), batch_size

    def _run(self, batch: Any, explain: bool) -> Any:
        if self.model.training:
            self.model.eval()
        with torch.inference_mode():
            return self.postprocess(self._forward(self.preprocess(batch, explain=explain), explain=explain))

    def _verdict(self, probabilities: list[float], text: str, tokens: list[int]) -> dict[str, Any]:
        """The label and scores of one text, with a warning if the model could not read it."""
        warning = {}
        if script := foreign_script(text, self._scripts):
            warning["warning"] = f"This model was not trained on the {script} script, so the label is a guess."
            probabilities = without_confidence(probabilities)
        elif tokens and tokens.count(self._unknown_id) == len(tokens):
            warning["warning"] = "This model knows none of these words or symbols."
        best = max(probabilities)
        label = self.labels[probabilities.index(best)]
        return {"label": label, "score": best, "scores": dict(zip(self.labels, probabilities, strict=True)), **warning}

    def save_pretrained(self, save_directory: Any, *args: Any, **kwargs: Any) -> None:
        # The base class would store the task under its own name, with the local path of the default model.
        self.model.save_pretrained(save_directory, *args, **kwargs)
        self.tokenizer.save_pretrained(save_directory)


def without_confidence(probabilities: list[float]) -> list[float]:
    """Nearly equal scores, in the same order."""
    flattened = np.maximum(probabilities, 1e-30) ** 0.01
    return (flattened / flattened.sum()).tolist()


def to_probabilities(logits: torch.Tensor) -> np.ndarray:
    return logits.float().softmax(-1).cpu().numpy()


def batches(items: Iterable[T], cost: Callable[[T], int], budget: int, max_items: int | None) -> Iterator[list[T]]:
    """Consecutive items, until their cost reaches the budget."""
    batch, spent = [], 0
    for item in items:
        batch.append(item)
        spent += cost(item)
        if spent >= budget or len(batch) == max_items:
            yield batch
            batch, spent = [], 0
    if batch:
        yield batch


def is_lazy(inputs: Any) -> bool:
    """Whether inputs are a stream or a view of a `Dataset`, which is read, and answered, bit by bit."""
    return not isinstance(inputs, Sized) or type(inputs).__module__.partition(".")[0] in ("datasets", "transformers")
