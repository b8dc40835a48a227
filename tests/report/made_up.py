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


def said(speaker, valence, text="Some words.", **extra):
    """A turn whose label follows its valence."""
    label = "anger" if valence < -0.6 else "sadness" if valence < -0.2 else "joy" if valence > 0.3 else "neutral"
    return turn(speaker, label, text, valence=valence, **extra)


def entry(day, valence, text="Some words.", **extra):
    label = "negative" if valence < 0 else "positive"
    return scored(label, labels=["negative", "positive"], text=text, time=str(day), valence=valence, **extra)


CHAT = [
    turn("Ana", "joy", "I got the job!", attention=attention(1)),
    turn("Ben", "surprise", "Already?", attention=attention(0.7, 0.3)),
    turn("ana", "sadness", "It is far away.", attention=attention(0.1, 0.5, 0.4)),
    turn("Ben", "neutral", "How far?", attention=attention(0.002, 0.001, 0.997, 0)),
]
DESK = {
    "thanks": [
        said("customer", 0, "Where is my Rückerstattung?", time="2026-03-02T09:00:00"),
        said("agent", 0, "It went out today.", time="2026-03-02T09:05:00"),
        said("customer", 0.8, "Thank you!", time="2026-03-02T09:06:00", feelings={"gratitude": 0.9}),
    ],
    "apologies": [
        said("customer", 0, "My parcel is late.", time="2026-03-03T23:30:00-08:00"),
        *[said("agent", -0.4, "I'm so sorry.", time="2026-03-03T23:31:00-08:00")] * 4,
    ],
    "leaving": [
        *[said("agent", 0.4, "Happy to help!", time="2026-03-10 10:00")] * 4,
        said("customer", -0.5, "My parcel is lost again.", time="2026-03-10 10:01", feelings={"annoyance": 0.6}),
        said("customer", -0.9, "Cancel my account.", time="2026-03-10 10:02", feelings={"anger": 0.7}),
    ],
}
