"""Where training runs, and in what precision."""

from typing import Any

import torch
from accelerate.utils import parse_flag_from_env


def uses_cpu() -> bool:
    """Accelerate must be told: otherwise CPU processes all take themselves for the first."""
    return parse_flag_from_env("ACCELERATE_USE_CPU") or not torch.accelerator.is_available()


def fastest_precision(on_cpu: bool = False) -> str:
    """For a pretrained encoder: half precision on hardware that is built for it."""
    if on_cpu or uses_cpu():
        return "bf16" if torch.cpu.get_capabilities().get("avx512_bf16") else "fp32"
    if torch.cuda.is_available():
        return "bf16" if torch.cuda.is_bf16_supported(including_emulation=False) else "fp16"
    return "fp32"


def mixed_precision(choice: str, device: Any) -> torch.autocast:
    """For passes over the train split outside Trainer. `choice` is a recipe's `precision`."""
    choice = fastest_precision() if choice == "auto" else choice
    return torch.autocast(device.type, torch.float16 if choice == "fp16" else torch.bfloat16, enabled=choice != "fp32")
