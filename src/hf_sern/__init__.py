"""Emotion in conversations and personal narratives.

Importing this registers the models and the three tasks with transformers, whichever of the two is imported first. The
public names load on first use, so that labelling a file needs no PyTorch.
"""

from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from .registration import register_with_transformers

if TYPE_CHECKING:
    from .files import read
    from .models.configuration_han import HanConfig, HanStateOfMindConfig
    from .models.configuration_sern import SernConfig
    from .models.modeling_han import HanForSequenceClassification, HanModel
    from .models.modeling_han_mind import HanForStateOfMind, HanStateOfMindModel
    from .models.modeling_sern import SernForTokenClassification, SernModel
    from .models.tokenization_collate import collate
    from .models.tokenization_han import HanTokenizer
    from .models.tokenization_sern import SernTokenizer
    from .report.page import report
    from .training.arguments import TrainingArguments

__version__ = "0.3.0"
__all__ = [
    "HanConfig",
    "HanForSequenceClassification",
    "HanForStateOfMind",
    "HanModel",
    "HanStateOfMindConfig",
    "HanStateOfMindModel",
    "HanTokenizer",
    "SernConfig",
    "SernForTokenClassification",
    "SernModel",
    "SernTokenizer",
    "TrainingArguments",
    "collate",
    "read",
    "report",
]
_HOMES = {
    "files": "read",
    "models.configuration_han": "HanConfig HanStateOfMindConfig",
    "models.configuration_sern": "SernConfig",
    "models.modeling_han": "HanForSequenceClassification HanModel",
    "models.modeling_han_mind": "HanForStateOfMind HanStateOfMindModel",
    "models.modeling_sern": "SernForTokenClassification SernModel",
    "models.tokenization_collate": "collate",
    "models.tokenization_han": "HanTokenizer",
    "models.tokenization_sern": "SernTokenizer",
    "training.arguments": "TrainingArguments",
}


def __getattr__(name: str) -> Any:
    if name == "report":  # the subpackage, which is callable
        return resolve_name("hf_sern.report:")
    for home, names in _HOMES.items():
        if name in names.split():
            return resolve_name(f"hf_sern.{home}:{name}")
    raise AttributeError(f"module 'hf_sern' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]


register_with_transformers()
