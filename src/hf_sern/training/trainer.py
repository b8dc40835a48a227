"""Trainer, set up from a recipe so that the result does not depend on the number of processes."""

import math
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from safetensors.torch import save_file
from transformers import AutoConfig, PrinterCallback, Trainer, TrainerCallback, TrainingArguments
from transformers.utils import SAFE_WEIGHTS_NAME

from ..corpora.schema import MAIN
from ..evaluation.metrics import SHOWN, by_head
from ..models import modeling_heads
from ..models.engine_heads import ONE_LABEL
from ..models.tokenization_collate import collate
from .examples import Example, GlobalBatches, Split, with_filler
from .hardware import fastest_precision, uses_cpu
from .origins import start_location
from .recipe import Recipe
from .run_folder import RunFolder
from .scoring import Logits, predict_logits, score_logits, selection_score, with_thresholds
from .targets import heads_of


def training_arguments(recipe: Recipe, folder: RunFolder) -> TrainingArguments:
    """Making these starts the process group, so they come before any other work."""
    arguments = TrainingArguments(
        output_dir=str(folder.checkpoints),
        seed=recipe.seed,
        num_train_epochs=recipe.epochs,
        learning_rate=recipe.learning_rate,
        lr_scheduler_type=recipe.schedule,
        warmup_steps=0.1 if recipe.schedule == "linear" else 0,
        weight_decay=recipe.weight_decay,
        max_grad_norm=recipe.clip_norm or 0,
        use_cpu=uses_cpu(),
        bf16=precision(recipe) == "bf16",
        fp16=precision(recipe) == "fp16",
        **{
            f"{event}_{setting}": value
            for event in ("eval", "save", "logging")
            for setting, value in [
                ("strategy", "steps" if recipe.eval_steps else "epoch"),
                ("steps", recipe.eval_steps),
            ]
            if value
        },
        load_best_model_at_end=recipe.select_by != "last",
        metric_for_best_model=None if recipe.select_by == "last" else "selection",
        greater_is_better=True,
        remove_unused_columns=False,
        dataloader_pin_memory=False,
        disable_tqdm=not recipe.progress,
        report_to="none",
    )
    arguments._n_gpu = min(arguments.n_gpu, 1)  # several GPUs take a process each, never DataParallel
    arguments.per_device_train_batch_size = math.ceil(recipe.batch_size / arguments.world_size)
    return arguments


def precision(recipe: Recipe) -> str:
    """`auto` is half precision only for training a pretrained encoder."""
    if recipe.precision != "auto":
        return recipe.precision
    has_encoder = bool(recipe.encoder)
    if recipe.init_from:
        config = AutoConfig.from_pretrained(start_location(recipe.task, recipe.init_from))
        has_encoder = getattr(config, "encoder_config", None) is not None
    return fastest_precision() if has_encoder and recipe.freeze != "encoder" else "fp32"


class RecipeSteps(TrainerCallback):
    """Value clipping, early stopping, and marking a checkpoint as whole."""

    def __init__(self, recipe: Recipe, folder: RunFolder) -> None:
        self.recipe, self.folder = recipe, folder

    def on_train_begin(self, args: TrainingArguments, state: Any, control: Any, **_: Any) -> None:
        if state.best_global_step:  # the saved path is wrong if the folder has moved since
            state.best_model_checkpoint = str(self.folder.checkpoints / f"checkpoint-{state.best_global_step}")

    def on_pre_optimizer_step(self, *_: Any, model: torch.nn.Module, optimizer: Any, **__: Any) -> None:
        if self.recipe.clip_value:
            torch.nn.utils.clip_grad_value_(model.parameters(), self.recipe.clip_value)

    def on_save(self, args: TrainingArguments, state: Any, control: Any, **_: Any) -> None:
        args.distributed_state.wait_for_everyone()
        # Read off the saved state, so that it holds across a resume. The checkpoint that ends a run is not marked:
        # resuming from it would train on.
        checks_since_best = sum(
            "eval_loss" in entry and entry["step"] > (state.best_global_step or state.global_step)
            for entry in state.log_history
        )
        if self.recipe.patience and checks_since_best >= self.recipe.patience:
            control.should_training_stop = True
        elif state.is_world_process_zero:
            self.folder.keep_checkpoints(state.global_step, state.best_global_step)


class Candidate(NamedTuple):
    score: float  # on validation; higher is better
    weights: dict[str, torch.Tensor]


class RecipeTrainer(Trainer):
    control: Any

    def __init__(
        self,
        recipe: Recipe,
        folder: RunFolder,
        args: TrainingArguments,
        model: Any,
        examples: list[Example],
        validation: Split,
    ) -> None:
        self.recipe, self.validation = recipe, validation
        super().__init__(
            model=model,
            args=args,
            data_collator=collate,
            train_dataset=with_filler(examples),
            eval_dataset=validation.examples,
            callbacks=[RecipeSteps(recipe, folder)],
        )
        self.remove_callback(PrinterCallback)
        self.model_accepts_loss_kwargs = True
        heads, entries = heads_of(model.config), sum(len(document.ids) for document in validation.documents)
        self._metrics({name: np.zeros((entries, head.size)) for name, head in heads.items()})  # refuses a bad select_by

    def _get_num_items_in_batch(self, batch_samples: list[Example], device: torch.device) -> dict[str, torch.Tensor]:
        """The targets of each head, on all processes together."""
        if not batch_samples:
            return {}
        given = {modeling_heads.MAIN: batch_samples[0]["labels"], **batch_samples[0].get("targets", {})}
        counts = torch.stack([modeling_heads.is_given(targets).sum() for targets in given.values()])
        return dict(zip(given, self.accelerator.reduce(counts.to(device), "sum"), strict=True))

    def _get_train_sampler(self, train_dataset: Any = None) -> GlobalBatches:
        slots = self.args.per_device_train_batch_size * self.args.world_size
        return GlobalBatches(len(self.train_dataset) - 1, self.recipe.batch_size, slots, self.recipe.seed)

    def get_resumed_dataloader(self, dataloader: Any, num_batches: int) -> Any:
        # With several processes, the loader that skips batches hides the sampler from set_epoch.
        dataloader.set_epoch(int(self.state.epoch))
        return super().get_resumed_dataloader(dataloader, num_batches)

    def create_optimizer(self, model: Any = None) -> torch.optim.Optimizer:
        """Adam with decoupled weight decay, and a rate of its own for a pretrained encoder."""
        groups: dict[tuple[float, float], list[torch.Tensor]] = {}
        for name, weight in self.model.named_parameters():
            if weight.requires_grad:
                rate = self.recipe.encoder_learning_rate if ".backbone." in name else self.recipe.learning_rate
                groups.setdefault((rate, self.recipe.weight_decay if weight.ndim > 1 else 0.0), []).append(weight)
        self.optimizer = torch.optim.AdamW(
            [{"params": weights, "lr": rate, "weight_decay": decay} for (rate, decay), weights in groups.items()],
            fused=True,
        )
        return self.optimizer

    def _save(self, output_dir: str, state_dict: Any = None) -> None:
        """A resume needs the weights alone; the code and the config would double a small model's time to save."""
        if self.args.should_save:
            Path(output_dir).mkdir(parents=True, exist_ok=True)
            # Copies, since cuDNN makes a recurrent layer's weights views of one buffer, which safetensors refuses.
            weights = {name: weight.to("cpu", copy=True) for name, weight in self.model.state_dict().items()}
            save_file(weights, str(Path(output_dir) / SAFE_WEIGHTS_NAME))

    def evaluate(self, *_: Any, **__: Any) -> dict[str, float]:
        metrics = self._metrics(predict_logits(self.model, self.validation))
        self.log(dict(metrics))
        self.control = self.callback_handler.on_evaluate(self.args, self.state, self.control, metrics)
        return metrics

    def candidate(self) -> Candidate:
        """The weights as they are now, to go back to."""
        learning = ((name, weight) for name, weight in self.model.named_parameters() if weight.requires_grad)
        score = self._metrics(predict_logits(self.model, self.validation))["eval_selection"]
        return Candidate(score, {name: weight.detach().to("cpu", copy=True) for name, weight in learning})

    def _metrics(self, logits: Logits) -> dict[str, float]:
        heads = with_thresholds(heads_of(self.model.config), logits, self.validation.documents)
        scores = score_logits(logits, self.validation.documents, heads)
        metrics = {"loss": scores["loss"]}
        for name, each in by_head(scores).items():
            metrics |= {key if name == MAIN else f"{name}.{key}": each[key] for key in SHOWN[heads[name].problem_type]}
        usual = f"{MAIN}.accuracy" if heads[MAIN].problem_type == ONE_LABEL else "loss"
        if self.recipe.select_by != "last":
            metrics["selection"] = selection_score(scores, self.recipe.select_by or usual)
        return {f"eval_{name}": value for name, value in metrics.items()}
