"""What SERN and HAN share as Hugging Face models: initialisation, strict loading, saving and the loss."""

import hashlib
import os
import shutil
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, ClassVar

import torch
from safetensors import SafetensorError
from torch import Tensor, nn
from transformers import AutoTokenizer, PreTrainedModel
from transformers.dynamic_module_utils import custom_object_save
from transformers.utils import cached_file

from .card import CARD, RUN_FILES, card_text, pointed_at, stamp_of
from .collation import IGNORED
from .sharing import PrivateByDefault


def label_loss(logits: Tensor, labels: Tensor, num_items_in_batch: Tensor | int | None = None) -> Tensor:
    """Mean cross-entropy over the labelled items. `labels` holds class indices, or a weight for every class.

    Trainer's `num_items_in_batch` counts the labelled cells on all processes, so that every turn weighs the same
    however the dialogs are shared out.
    """
    count = torch.as_tensor(labels.ne(IGNORED).sum() if num_items_in_batch is None else num_items_in_batch)
    classes = logits.shape[-1]
    if labels.is_floating_point():
        labels, count = labels.clamp(min=0).reshape(-1, classes), count / classes
    else:
        labels = labels.flatten()
    return nn.functional.cross_entropy(logits.reshape(-1, classes).float(), labels, reduction="sum") / count.clamp(
        min=1
    )


def weights_digest(module: nn.Module) -> bytes:
    """Identifies a set of weights, whether they were loaded in single or in half precision."""
    digest = hashlib.sha256()
    for _, tensor in sorted(module.state_dict().items()):
        digest.update(tensor.to("cpu", torch.float16).contiguous().numpy())
    return digest.digest()


@cache
def _use_one_thread_after_a_fork() -> None:
    """A fork, as in `Dataset.map(num_proc=2)`, inherits OpenMP's pool without its threads, and would wait for ever."""
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=lambda: torch.set_num_threads(1))


class TextModel(PrivateByDefault, PreTrainedModel):
    _supports_sdpa = True
    accepts_loss_kwargs = True
    pipeline_class: ClassVar[Any]

    def __init__(self, config: Any) -> None:
        config.check()
        super().__init__(config)
        self._mode_changes = 0
        _use_one_thread_after_a_fork()

    def train(self, mode: bool = True) -> Any:
        self._mode_changes += mode != self.training
        return super().train(mode)

    def weights_version(self) -> tuple[int, ...]:
        """Changes when the weights may have. Fused optimizers leave no trace on a tensor, so modes count too."""
        modules: list[Any] = [self]
        version = [self._mode_changes]
        for module in modules:  # this runs for every live turn, and `parameters()` takes five times as long
            if module is not None:
                modules += module._modules.values()
                for weight in (*module._parameters.values(), *module._buffers.values()):
                    if weight is not None:
                        version.append(weight.data_ptr() + weight._version)
        return tuple(version)

    def head_weights(self) -> dict[str, nn.Parameter]:
        """The weights that belong to the label set. The logits are linear in them."""
        return {name: weight for name, weight in self.named_parameters() if "classifier" in name}

    def _init_weights(self, module: nn.Module) -> None:
        # Only torch.nn.init leaves loaded weights alone, and the default scheme leaves a GRU uninitialised.
        if isinstance(module, nn.Embedding):
            nn.init.normal_(module.weight, std=0.1)
        elif reset := getattr(module, "reset_parameters", None):
            reset()

    @classmethod
    def from_pretrained(cls, source: Any, *args: Any, **kwargs: Any) -> Any:
        """As in transformers, but in fp32 unless `dtype` says otherwise, and never with missing weights."""
        wants_info = kwargs.pop("output_loading_info", False)
        if kwargs.get("dtype") in (None, "auto") and kwargs.get("torch_dtype") in (None, "auto"):
            kwargs["dtype"] = torch.float32  # half precision is a way to store weights; most CPUs run it slowly
        kwargs["use_safetensors"] = True
        try:
            model, info = super().from_pretrained(source, *args, output_loading_info=True, **kwargs)
        except SafetensorError as error:
            raise OSError(f"The weights file in {source} is truncated or damaged: {error}") from error
        if missing := sorted(info["missing_keys"]):
            raise OSError(f"{source} is no whole {cls.__name__} checkpoint: it lacks the weights {', '.join(missing)}.")
        return (model, info) if wants_info else model

    def stamp(self) -> str:
        """Ties a card to the weights and labels that it is about."""
        return hashlib.sha256(weights_digest(self) + ascii(self.config.labels).encode()).hexdigest()[:16]

    def own_card_folder(self) -> Path | None:
        """Where the model was loaded from, if the card there is still about these weights. Nothing is downloaded."""
        with suppress(OSError, ValueError):
            card = Path(cached_file(self.name_or_path, CARD, local_files_only=True))
            if stamp_of(card.read_text(encoding="utf-8")) == self.stamp():
                return card.parent
        return None

    def _save_files(self, folder: str, is_main_process: bool = True, **kwargs: Any) -> None:
        """Also stores the pipeline, a card and the tokenizer, so that the folder works even without hf_sern."""
        pipeline = self.pipeline_class
        module = pipeline.__module__.rpartition(".")[2]
        # Under the task's own name, transformers would demand trust_remote_code even with hf_sern installed.
        self.config.custom_pipelines = {
            f"remote-{pipeline.task_name}": {"impl": f"{module}.{pipeline.__name__}", "pt": [pipeline.auto_class]}
        }
        super()._save_files(folder, is_main_process, **kwargs)
        if self.should_save_on_this_rank(is_main_process):
            custom_object_save(pipeline, folder)
            self._save_card(Path(folder))
            if self.name_or_path and not Path(folder, "tokenizer.json").exists():
                self._save_own_tokenizer(folder)

    def _save_card(self, folder: Path) -> None:
        """Results go only with the weights that had them. A card that someone else wrote is left alone."""
        if (folder / CARD).exists():
            if stamp_of((folder / CARD).read_text(encoding="utf-8", errors="replace")) in (None, self.stamp()):
                return
            for name in RUN_FILES:
                (folder / name).unlink(missing_ok=True)
        card = card_text(self)
        if source := self.own_card_folder():
            card = pointed_at((source / CARD).read_text(encoding="utf-8"), ".")
            for name in RUN_FILES:
                if (source / name).exists():
                    shutil.copyfile(source / name, folder / name)
        (folder / CARD).write_text(card, encoding="utf-8")

    def _save_own_tokenizer(self, folder: str) -> None:
        """The one that lies where the model was loaded from, if there is one."""
        try:
            tokenizer = AutoTokenizer.from_pretrained(
                self.name_or_path, config=self.config, local_files_only=True, trust_remote_code=False
            )
        except (OSError, ValueError):
            return
        if len(tokenizer) == self.config.vocab_size and isinstance(tokenizer, PrivateByDefault):
            tokenizer.save_pretrained(folder)
