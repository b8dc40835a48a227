"""`pipeline("narrative-sentiment")` and `pipeline("state-of-mind")`."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from typing import Any, NamedTuple

from tokenizers import Encoding

from .collation import collate
from .limits import MAX_NARRATIVE_CHARACTERS
from .pipeline_base import TextPipeline, batches, is_lazy, to_probabilities, without_confidence
from .tokenization_han import SplitNarrative, narrative_example
from .turns import checked_text, is_sequence

CHARACTERS_IN_BATCH = 200_000
NARRATIVES_IN_BATCH = 256  # bounds the padding around one very long narrative

Result = dict[str, Any]


class Person(NamedTuple):
    narratives: list[Any]  # texts, and after `preprocess` SplitNarratives
    baseline: int | None


class NarrativePipeline(TextPipeline):
    """Reads people, who for sentiment have one narrative and no baseline."""

    auto_class = "AutoModelForSequenceClassification"

    def __call__(
        self, inputs: Any, *, explain: bool | None = None, batch_size: int | None = None, **kwargs: Any
    ) -> Any:
        """One input, a list of them, or a stream. `explain` adds the weight of each sentence and word."""
        explain, batch_size = self._call_options(explain, batch_size, kwargs)
        if hasattr(inputs, "columns") or hasattr(inputs, "column_names"):
            raise TypeError("Pass one column of the table, not all of it.")
        if not is_sequence(inputs):
            return next(self._read_people([self._person(inputs, None)], explain, batch_size))
        people = (self._person(item, index) for index, item in enumerate(inputs))
        if is_lazy(inputs):
            return self._read_people(people, explain, batch_size)
        return list(self._read_people(list(people), explain, batch_size))

    def _person(self, item: Any, index: int | None) -> Person:
        raise NotImplementedError

    def _read_people(self, people: Iterable[Person], explain: bool, batch_size: int | None) -> Iterator[Any]:
        size = min(batch_size or NARRATIVES_IN_BATCH, NARRATIVES_IN_BATCH)
        for batch in batches(people, lambda person: sum(map(len, person.narratives)), CHARACTERS_IN_BATCH, size):
            speaking = [person for person in batch if person.narratives]
            answers = iter(self._run(speaking, explain) if speaking else [])
            for person in batch:
                results = next(answers) if person.narratives else []
                yield results[0] if person.baseline is None else results

    def preprocess(self, people: list[Person], explain: bool) -> list[Person]:
        return [
            Person([self.tokenizer.split(text, with_offsets=explain) for text in narratives], baseline)
            for narratives, baseline in people
        ]

    def _forward(self, people: list[Person], explain: bool) -> tuple[list[Person], Any]:
        batch = collate([narrative_example(*person) for person in people])
        model = self.running_model()
        return people, model(**{key: batch[key].to(model.device) for key in batch}, output_attentions=explain)

    def postprocess(self, outputs: tuple[list[Person], Any]) -> list[list[Result]]:
        people, output = outputs
        probabilities = to_probabilities(output.logits).reshape(len(people), -1, len(self.labels)).tolist()
        answers = []
        for row, person in enumerate(people):
            results = list(map(self._narrative_verdict, probabilities[row], person.narratives))
            if output.sentence_attentions is not None:
                sentence_weights = iter(output.sentence_attentions[row].tolist())
                token_weights = iter(output.word_attentions[row].tolist())
                for result, narrative in zip(results, person.narratives, strict=True):
                    result |= _explanation(narrative, sentence_weights, token_weights)
            answers.append(results)
        return answers

    def _narrative_verdict(self, probabilities: list[float], narrative: SplitNarrative) -> Result:
        tokens = [token for sentence in narrative.sentences for token in sentence.ids]
        if not tokens:
            warning = "This narrative has no text, so the label is a guess."
            return {**self._verdict(without_confidence(probabilities), "", []), "warning": warning}
        result = self._verdict(probabilities, narrative.text, tokens)
        if narrative.cut_tokens:
            result.setdefault("warning", f"This model's length limits left {narrative.cut_tokens:,} tokens unread.")
        return result


class NarrativeSentimentPipeline(NarrativePipeline):
    """The sentiment of a whole narrative, as `{"label", "score", "scores"}`."""

    task_name = "narrative-sentiment"

    def _person(self, item: Any, index: int | None) -> Person:
        place = "the narrative" if index is None else f"narrative {index}"
        return Person([checked_text(item, place, MAX_NARRATIVE_CHARACTERS)], None)


class StateOfMindPipeline(NarrativePipeline):
    """A result after each narrative of `{"baseline": label, "narratives": [...]}`. This is no diagnostic tool."""

    task_name = "state-of-mind"

    def _person(self, item: Any, index: int | None) -> Person:
        who = "the person" if index is None else f"person {index}"
        if not isinstance(item, Mapping) or not {"baseline", "narratives"} <= item.keys():
            raise TypeError(f"Give {who} as {{'baseline': label, 'narratives': [text, ...]}}.")
        names, baseline = [label.casefold() for label in self.labels], str(item["baseline"]).strip().casefold()
        if baseline not in names:
            raise ValueError(f"The baseline of {who} is {item['baseline']!r}; it must be one of {self.labels}.")
        texts = list(item["narratives"]) if is_sequence(item["narratives"]) else [item["narratives"]]
        if (positions := self.model.config.positions) is not None and len(texts) > positions:
            raise ValueError(f"This model has weights for {positions} narratives a person, and {who} has {len(texts)}.")
        texts = [
            checked_text(text, f"narrative {k} of {who}", MAX_NARRATIVE_CHARACTERS) for k, text in enumerate(texts)
        ]
        return Person(texts, names.index(baseline))


def _explanation(
    narrative: SplitNarrative, sentence_weights: Iterator[float], token_weights: Iterator[float]
) -> Result:
    """Takes this narrative's share from the two streams of weights."""
    text, sentences = narrative.text, []
    for (start, end), encoding in zip(narrative.spans, narrative.sentences, strict=True):
        words = _words(text, start, encoding, list(islice(token_weights, len(encoding))))
        sentences.append({**_span(text, start, end, next(sentence_weights)), "words": words})
    return {"text": text, "sentences": sentences}


def _words(text: str, offset: int, encoding: Encoding, weights: list[float]) -> list[Result]:
    """Joins the tokens of each word. Special tokens hold some attention, so the rest is scaled up to 1."""
    words: list[list[Any]] = []
    last_word = None
    for word, (start, end), weight in zip(encoding.word_ids, encoding.offsets, weights, strict=True):
        if words and (word == last_word or start < words[-1][1]):
            words[-1][1:] = end, words[-1][2] + weight
        else:
            words.append([start, end, weight])
        last_word = word
    total = sum(weights) or 1.0
    return [_span(text, offset + start, offset + end, weight / total) for start, end, weight in words]


def _span(text: str, start: int, end: int, weight: float) -> Result:
    content = text[start:end].lstrip()  # some vocabularies count the space before a word as part of it
    return {"text": content, "start": end - len(content), "end": end, "weight": weight}
