"""Engines without a network, whose scores betray any change in a text's history, its order or who spoke."""

from zlib import crc32

from hf_sern.models.engine_heads import MAIN_KEYS, NUMBER, SEVERAL_LABELS, Head
from hf_sern.models.engine_turns import read_turns

HEADS = {"valence": Head(NUMBER), "arousal": Head(NUMBER), "feelings": Head(SEVERAL_LABELS, ["love", "grief"])}
VALENCES = {"awful": -0.9, "bad": -0.5, "good": 0.5}


class StandIn:
    """`score` is a hash of all that a model may depend on. `valence` is told by the text's first word."""

    def __init__(self, task_name="dialog-emotion", main_head=None, heads=HEADS):
        self.task_name, self.main_head, self.heads = task_name, main_head or Head(labels=["anger", "joy"]), heads
        self.labels = list(self.main_head.labels)
        self.result_keys = (*MAIN_KEYS[self.main_head.problem_type], *heads, "warning")

    def __call__(self, inputs, explain=False):
        if self.task_name == "dialog-emotion":
            return (self.conversation().extend(dialog) for dialog in inputs)
        if self.task_name == "narrative-sentiment":
            return self.result(inputs, 0) if isinstance(inputs, str) else (self.result(text, 0) for text in inputs)
        return (self.follow(person) for person in inputs)

    def follow(self, person):
        texts = person["narratives"]
        return [self.result(text, (person.get("baseline"), texts[:at])) for at, text in enumerate(texts)]

    def result(self, text, history):
        score, valence = crc32(repr((history, text)).encode()) / 2**32, VALENCES.get(text.partition(" ")[0], 0.0)
        label = self.labels[valence >= 0] if self.labels else None
        values = {"label": label, "score": score, "value": score, "labels": [label], "valence": valence}
        values |= {"scores": dict.fromkeys(self.labels, score), "arousal": abs(valence), "topic": "other"}
        values["feelings"] = {"grief": 0.75} if valence < 0 else {}
        return {key: values[key] for key in self.result_keys[:-1]} | ({"warning": "?"} if "???" in text else {})

    def conversation(self):
        return Chat(self)

    def advance(self, additions, explain=False):
        return [chat.extend(turns) for chat, turns in additions]


class Chat:
    def __init__(self, engine):
        self.engine, self.history, self.spoken, self.speakers = engine, 0, 0, {}

    def add(self, message, explain=False):
        return self.extend([message])[0]

    def extend(self, messages):
        results = []
        for speaker, text, identity in read_turns(messages, spoken=self.spoken):
            result = dict.fromkeys(self.engine.result_keys[:-1])
            if identity is not None:
                self.history = crc32(
                    f"{self.history} {self.speakers.setdefault(identity, len(self.speakers))} {text}".encode()
                )
                result, self.spoken = self.engine.result(text, self.history), self.spoken + 1
            results.append({"speaker": speaker, "text": text, **result})
        return results
