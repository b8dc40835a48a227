"""What the three pipelines share. Each is a thin wrapper round its engine."""

from collections.abc import Iterator
from typing import Any, ClassVar

from transformers import Pipeline, PreTrainedModel
from transformers.pipelines.pt_utils import KeyDataset
from transformers.utils import is_torch_mps_available

from .engine_base import Engine, read_options
from .installed import Installed, PrivateByDefault
from .pipeline_backend import TorchBackend

BACKENDS = ("auto", "torch", "onnx", "onnx-fp32")


class TextPipeline(PrivateByDefault, Pipeline):
    """The engine takes a call's whole input: the base class would pad one axis only."""

    _load_tokenizer = True
    _load_processor = _load_image_processor = _load_video_processor = _load_feature_extractor = False

    engine_class: ClassVar[type[Engine]]
    task_name: ClassVar[str]
    auto_class: ClassVar[str]

    def __init__(self, model: PreTrainedModel, tokenizer: Any = None, backend: str = "auto", **kwargs: Any) -> None:
        if backend not in BACKENDS:
            raise ValueError(f"backend is {backend!r}; it must be one of {', '.join(BACKENDS)}.")
        if Installed.hooks is None and backend.startswith("onnx"):
            raise ValueError(f"backend={backend!r} needs the hf_sern package.")
        found = getattr(getattr(model, "pipeline_class", None), "task_name", None)
        if found != self.task_name:
            kind = f"one for {found}" if found else f"a {type(model).__name__}"
            raise ValueError(f"The task {self.task_name} needs an hf_sern model trained for it; this is {kind}.")
        kwargs.pop("local_files_only", None)  # transformers has used it, and passes it on all the same
        is_unplaced = kwargs.get("device") is None and not getattr(model, "hf_device_map", None)
        if is_unplaced and model.device.type == "cpu" and backend != "torch" and Installed.hooks:
            # The fast path needs the CPU. A Mac's GPU is transformers' default, and slower for models this small.
            kwargs["device"] = "cpu" if backend != "auto" or is_torch_mps_available() else None
        super().__init__(model, tokenizer, **kwargs)

        settings = model.config.engine_settings(self.task_name)
        engine = self.engine_class(settings, tokenizer.backend_tokenizer, tokenizer.init_kwargs, TorchBackend(model))
        self.engine: Any = Installed.hooks.equip(engine, model, backend) if Installed.hooks else engine
        self.labels, self.result_keys = engine.labels, engine.result_keys
        self.main_head, self.heads = engine.main_head, engine.heads

    @property
    def backend(self) -> str:
        """What does the arithmetic, and why if that is a fallback."""
        return self.engine.backend.current().description

    def __call__(self, inputs: Any, **options: Any) -> Any:
        if isinstance(inputs, KeyDataset):
            return self._read_column((inputs[row] for row in range(len(inputs))), self._options(options))
        return self.run_single(inputs, {}, self._options(options), {})

    def annotate(self, table: Any, **columns: str | None) -> Any:
        """Label a table that has one row for each turn or narrative.

        Args:
            table: A pandas or Spark `DataFrame`, or a `Dataset`.
            columns: `text_column`, `dialog_column` and the like, for columns whose names are not the usual ones.

        Returns:
            A copy of the table, with a column for each key of a result.

        >>> emotions.annotate(pd.DataFrame({"speaker": ["Ana"], "text": ["I got the job!"]}))["label"].tolist()
        ['joy']
        """
        if Installed.hooks is None:
            raise ImportError(
                "annotate needs the hf_sern package: install it, and import it before you load the model."
            )
        return Installed.hooks.annotate(self.engine, table, **columns)

    def _read_column(self, items: Iterator[Any], options: dict[str, Any]) -> Iterator[Any]:
        return self.engine(items, **options)

    def _options(self, given: dict[str, Any]) -> dict[str, Any]:
        """A call's options, over those of `pipeline(...)`. As in transformers, `top_k=None` means all labels."""
        given = {
            name: value for name, value in given.items() if value is not None or name not in ("explain", "batch_size")
        }
        return {"batch_size": self._batch_size, **self._forward_params, **given}

    def _sanitize_parameters(self, **options: Any) -> tuple[dict, dict, dict]:
        read_options(**options)
        return {}, options, {}

    def preprocess(self, inputs: Any) -> Any:
        return inputs

    def forward(self, inputs: Any, **options: Any) -> Any:
        """The base class would search the whole input and output for tensors."""
        return self._forward(inputs, **options)

    def _forward(self, inputs: Any, **options: Any) -> Any:
        return self.engine(inputs, **options)

    def postprocess(self, results: Any) -> Any:
        return results

    def _save_files(self, folder: str, *args: Any, **kwargs: Any) -> None:
        # The base class would store the task under its own name, with the local path of the default model.
        self.model.save_pretrained(folder, *args, **kwargs)
        self.tokenizer.save_pretrained(folder)
