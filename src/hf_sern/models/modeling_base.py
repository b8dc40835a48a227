"""What SERN and HAN share as Hugging Face models: initialisation, embeddings, strict loading and saving."""

import os
import re
from functools import cache
from pathlib import Path
from typing import Any, ClassVar

import torch
from safetensors import SafetensorError
from torch import Tensor, nn
from transformers import PreTrainedModel
from transformers.dynamic_module_utils import custom_object_save

from .configuration_base import TextModelConfig
from .installed import Installed, PrivateByDefault
from .modeling_digest import WeightsDigest
from .modeling_encoder import TextEncoder
from .modeling_heads import NamedHeads, layer_name

HEAD_WEIGHTS = r"(^|\.)(heads|\w*classifiers?)\."


@cache
def _use_one_thread_after_a_fork() -> None:
    """A fork, as in `Dataset.map(num_proc=2)`, inherits OpenMP's pool without its threads, and would wait for ever."""
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=lambda: torch.set_num_threads(1))


class Part(nn.Module):
    """One method of a module, as a module that a back end can run or export."""

    def __init__(self, method: Any) -> None:
        super().__init__()
        self.method = method
        owner = method.__self__
        self.used = nn.ModuleDict({name: each for name, each in owner.named_children() if name != "text_encoder"})
        self.own = nn.ParameterDict(dict(owner.named_parameters(recurse=False)))
        self.training = owner.training

    def forward(self, *inputs: Tensor, **position: int) -> tuple[Tensor, ...]:
        return self.method(*inputs, **position)


class TextModel(PrivateByDefault, PreTrainedModel):
    """A body. The classes that add heads to one also have a `pipeline_class`."""

    _supports_sdpa = True
    supports_gradient_checkpointing = True
    _keys_to_ignore_on_load_unexpected: ClassVar = [HEAD_WEIGHTS]
    pipeline_class: ClassVar[Any] = None

    text_encoder: TextEncoder

    def __init__(self, config: TextModelConfig) -> None:
        config.check()
        super().__init__(config)
        self.accepts_loss_kwargs = not config.heads  # Trainer counts the targets of the main head alone
        _use_one_thread_after_a_fork()

    def parts(self) -> dict[str, nn.Module]:
        """The modules that an engine's back end runs."""
        raise TypeError(f"A {type(self).__name__} has no heads. Load the checkpoint with its task's Auto class.")

    def weights_digest(self) -> bytes:
        """Changes whenever a weight has, by whatever means."""
        digest = vars(self).get("_digest")
        if digest is None or digest.module is not self:
            digest = self._digest = WeightsDigest(self)
        return digest()

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in super().__getstate__().items() if name != "_digest"}

    def head_weights(self) -> dict[str, nn.Parameter]:
        """The weights of the main head. Its logits are linear in them."""
        return {
            name: weight for name, weight in self.named_parameters() if "classifier" in name and "heads." not in name
        }

    def head_layers(self) -> dict[str, nn.Module]:
        """The linear layer of each named head."""
        layers = next(module for module in self.modules() if isinstance(module, NamedHeads))
        return {name: layers[layer_name(name)] for name in self.config.named_heads}

    def get_input_embeddings(self) -> nn.Module:
        reader = self.text_encoder.reader
        return reader.embeddings if reader.backbone is None else reader.backbone.get_input_embeddings()

    def set_input_embeddings(self, embeddings: nn.Embedding) -> None:
        reader = self.text_encoder.reader
        self.config.vocab_size = embeddings.num_embeddings
        if reader.backbone is None:
            reader.embeddings = embeddings
        else:
            reader.backbone.set_input_embeddings(embeddings)
            reader.backbone.config.vocab_size = self.config.encoder_config.vocab_size = embeddings.num_embeddings

    def _init_weights(self, module: nn.Module) -> None:
        # Only torch.nn.init leaves loaded weights alone, and the default scheme leaves a GRU uninitialised.
        if isinstance(module, nn.Embedding):
            nn.init.normal_(module.weight, std=0.1)
        elif reset := getattr(module, "reset_parameters", None):
            reset()

    @classmethod
    def from_pretrained(cls, source: Any, *args: Any, **kwargs: Any) -> Any:
        """As in transformers, but in fp32 unless `dtype` says otherwise, and never with missing weights.

        `ignore_mismatched_sizes=True` allows new heads.
        """
        wants_info = kwargs.pop("output_loading_info", False)
        if kwargs.get("dtype") in (None, "auto") and kwargs.get("torch_dtype") in (None, "auto"):
            kwargs["dtype"] = torch.float32  # half precision is a way to store weights; most CPUs run it slowly
        kwargs |= {"use_safetensors": True, "output_loading_info": True}
        try:
            if Installed.hooks and (weights := Installed.hooks.bundled_weights(source)):
                if kwargs.get("config") is None:
                    config, kwargs = cls.config_class.from_pretrained(source, return_unused_kwargs=True, **kwargs)
                    kwargs = {"dtype": config.dtype, **kwargs, "config": config}
                model, info = super().from_pretrained(None, *args, state_dict=weights, **kwargs)
                model.name_or_path = model.config.name_or_path = str(source)
            else:
                model, info = super().from_pretrained(source, *args, **kwargs)
        except SafetensorError as error:
            raise OSError(f"The weights file in {source} is truncated or damaged: {error}") from error
        may_be_new = HEAD_WEIGHTS if kwargs.get("ignore_mismatched_sizes") else "$^"
        if missing := sorted(name for name in info["missing_keys"] if not re.search(may_be_new, name)):
            raise OSError(f"{source} is no whole {cls.__name__} checkpoint: it lacks the weights {', '.join(missing)}.")
        for weight in model.state_dict(keep_vars=True).values():
            # Memory that is mapped from the file cannot be watched for writes, and would be hashed at every call.
            if not weight.untyped_storage().resizable():
                weight.data = weight.data.clone()
        return (model, info) if wants_info else model

    def _save_files(self, folder: str, is_main_process: bool = True, **kwargs: Any) -> None:
        """Also stores the pipeline, so that the folder works even without hf_sern."""
        pipeline = self.pipeline_class
        body = next(each for each in type(self).__mro__ if issubclass(each, TextModel) and each.pipeline_class is None)
        self.config.auto_map = {"AutoModel": _stored_name(body)}
        # Under the task's own name, transformers would demand trust_remote_code even with hf_sern installed.
        self.config.custom_pipelines = {
            f"remote-{each.task_name}": {"impl": _stored_name(each), "pt": [each.auto_class]}
            for each in [pipeline]
            if each
        }
        super()._save_files(folder, is_main_process, **kwargs)
        if self.should_save_on_this_rank(is_main_process):
            if pipeline:
                custom_object_save(pipeline, folder)
            if Installed.hooks:
                Installed.hooks.finish_saving(self, Path(folder))


def _stored_name(cls: type) -> str:
    return f"{cls.__module__.rpartition('.')[2]}.{cls.__name__}"
