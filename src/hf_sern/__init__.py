"""Emotion in conversations and personal narratives. Importing this registers the models and the three tasks."""

from .models.collation import collate
from .models.configuration_han import HanConfig, HanStateOfMindConfig
from .models.configuration_sern import SernConfig
from .models.modeling_han import HanForSequenceClassification, HanForStateOfMind
from .models.modeling_sern import SernForTokenClassification
from .models.tokenization_han import HanTokenizer
from .models.tokenization_sern import SernTokenizer
from .registration import register
from .report.page import report

__all__ = [
    "HanConfig",
    "HanForSequenceClassification",
    "HanForStateOfMind",
    "HanStateOfMindConfig",
    "HanTokenizer",
    "SernConfig",
    "SernForTokenClassification",
    "SernTokenizer",
    "collate",
    "report",
]

register()
