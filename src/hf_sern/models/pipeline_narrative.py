"""`pipeline("narrative-sentiment")` and `pipeline("state-of-mind")`."""

from .engine_narrative import NarrativeEngine, StateOfMindEngine
from .pipeline_base import TextPipeline


class NarrativeSentimentPipeline(TextPipeline):
    """The sentiment of a whole narrative. It takes one text, a list of them, or a stream.

    Args:
        explain: Add the weight of each sentence and word.
        top_k: Keep only this many of the likeliest labels in `scores`.
        batch_size: The most narratives to read at once.

    Returns:
        What the model's heads give, for each narrative.

    >>> from transformers import pipeline
    >>> pipeline("narrative-sentiment")("We drove to the coast. I have not been so happy in years.")["label"]
    'positive'
    """

    engine_class = NarrativeEngine
    task_name = NarrativeEngine.task_name
    auto_class = "AutoModelForSequenceClassification"


class StateOfMindPipeline(TextPipeline):
    """A person's state after each of their narratives. This is no diagnostic tool.

    It takes `{"narratives": [...], "baseline": label}`, a list of those, or a stream, and the options of
    `NarrativeSentimentPipeline`. The baseline is the person's state before the first narrative.

    Returns:
        For each person, a list with a result for each narrative, from it and the ones before it.
    """

    engine_class = StateOfMindEngine
    task_name = StateOfMindEngine.task_name
    auto_class = "AutoModelForSequenceClassification"
