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

    >>> pipeline("narrative-sentiment")("We drove to the coast. It was a wonderful day.")["label"]
    'positive'
    """

    engine_class = NarrativeEngine
    task_name = NarrativeEngine.task_name
    auto_class = "AutoModelForSequenceClassification"


class StateOfMindPipeline(TextPipeline):
    """A person's state after each of their narratives. This is no diagnostic tool.

    It takes `{"narratives": [...], "baseline": label}`, a list of those, or a stream. The baseline is the person's
    state before the first narrative; the bundled model also works without one.

    Args:
        explain, top_k, batch_size: As for `NarrativeSentimentPipeline`.

    Returns:
        For each person, a list with a result for each narrative, from it and the ones before it.

    >>> days = ["I feel hopeless, and I cried all night.", "What a wonderful day! I am so happy."]
    >>> first, second = pipeline("state-of-mind")({"narratives": days})
    >>> first["label"], first["valence"] < second["valence"]
    ('low', True)
    """

    engine_class = StateOfMindEngine
    task_name = StateOfMindEngine.task_name
    auto_class = "AutoModelForSequenceClassification"
