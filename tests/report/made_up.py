"""Results in the pipelines' shapes, with scores chosen by the test."""

import re

EMOTIONS = ["anger", "disgust", "fear", "joy", "neutral", "sadness", "surprise"]


def scored(label, score=0.88, labels=EMOTIONS, **extra):
    scores = {name: score if name == label else (1 - score) / (len(labels) - 1) for name in labels}
    return {"label": label, "score": score, "scores": scores, **extra}


def turn(speaker, label, text="Some words.", **extra):
    return scored(label, speaker=speaker, text=text, **extra)


def system(text="Be brief."):
    return {"speaker": "system", "text": text, "label": None, "score": None, "scores": None}


def attention(*weights):
    return [{"turn": index, "weight": weight} for index, weight in enumerate(weights)]


def spans(pattern, text, start, end):
    """Weighted by length, so that the longest span has the most attention."""
    matches = list(re.compile(pattern).finditer(text, start, end))
    total = sum(len(match[0]) for match in matches)
    return [{"text": m[0], "start": m.start(), "end": m.end(), "weight": len(m[0]) / total} for m in matches]


def narrative(text, label="negative", **extra):
    sentences = spans(r"[^.\s][^.]*", text, 0, len(text))
    for sentence in sentences:
        sentence["words"] = spans(r"\w+", text, sentence["start"], sentence["end"])
    return scored(label, **{"labels": ["negative", "positive"], **extra}, text=text, sentences=sentences)
