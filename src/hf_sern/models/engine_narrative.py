"""The engines of `narrative-sentiment` and `state-of-mind`."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, islice
from typing import Any, NamedTuple

import numpy as np
from tokenizers import Encoding

from .engine_base import Backend, Engine, Options, is_lazy, is_table, read_options, summarise
from .engine_batching import ABSENT, SENTENCE_BUDGET, batches, padded_groups, spans
from .engine_heads import ONE_LABEL, Result
from .engine_legibility import Doubt
from .engine_sentences import SplitNarrative, Splitting, split_narrative
from .engine_turns import MAX_NARRATIVE_CHARACTERS, checked_text, is_sequence

CHARACTERS_IN_BATCH = 200_000
PEOPLE_IN_BATCH = 1024


class Person(NamedTuple):
    narratives: list[str]
    baseline: int = ABSENT


class NarrativeEngine(Engine):
    """The sentiment of a whole narrative."""

    task_name = "narrative-sentiment"

    def __call__(self, inputs: Any, **arguments: Any) -> Any:
        options = read_options(**arguments)
        if is_table(inputs):
            raise TypeError("Pass the table to annotate(table), or pass one of its columns.")
        if not is_sequence(inputs):
            return next(self._read_people([self._person(inputs, None)], options))
        people = (self._person(item, index) for index, item in enumerate(inputs))
        return self._read_people(people, options) if is_lazy(inputs) else list(self._read_people(list(people), options))

    def _person(self, item: Any, index: int | None) -> Person:
        place = "the narrative" if index is None else f"narrative {index}"
        return Person([checked_text(item, place, MAX_NARRATIVE_CHARACTERS)])

    def _logits(self, backend: Backend, narratives: np.ndarray, people: list[Person]) -> np.ndarray:
        """From what the part `narrative` gave, which here is the logits themselves."""
        return narratives

    def _answer(self, results: list[Result]) -> Any:
        return results[0]

    def _read_people(self, people: Iterable[Person], options: Options) -> Iterator[Any]:
        size = min(options.batch_size or PEOPLE_IN_BATCH, PEOPLE_IN_BATCH)
        for batch in batches(people, lambda person: sum(map(len, person.narratives)), CHARACTERS_IN_BATCH, size):
            speaking = [person for person in batch if person.narratives]
            results = iter(self._read_batch(speaking, options) if speaking else [])
            for person in batch:
                yield self._answer(list(islice(results, len(person.narratives))))

    def _read_batch(self, people: list[Person], options: Options) -> list[Result]:
        backend, splitting = self.backend.current(), Splitting.from_config(self.tokenizer_config)
        texts = [text for person in people for text in person.narratives]
        narratives = [split_narrative(text, self.tokenizer, splitting, options.explain) for text in texts]
        tokens = [[sentence.ids for sentence in narrative.sentences] for narrative in narratives]
        counts, positions = np.array([len(sentences) for sentences in tokens], np.int64), None
        if self.settings.reads_by_position:
            told = np.array([len(person.narratives) for person in people])
            positions = spans(np.zeros_like(told), told)

        # One empty sentence that nothing reads gives the vectors their width where there is no text at all.
        sentences = list(chain.from_iterable(tokens)) or [[]]
        places = None if positions is None or not counts.any() else np.repeat(positions, counts)
        vectors, token_weights = self.text_vectors(backend, sentences, places)
        rows, sentence_weights = summarise(
            backend, "narrative", vectors[: counts.sum()], counts, positions, SENTENCE_BUDGET
        )

        doubts = list(map(self._doubt, narratives, tokens))
        results = self.results(self._logits(backend, rows, people), doubts, options.top_k)
        if options.explain:
            weights = iter(sentence_weights.tolist()), iter(token_weights.tolist())
            for result, narrative in zip(results, narratives, strict=True):
                result |= _explanation(narrative, *weights)
        return results

    def _doubt(self, narrative: SplitNarrative, sentences: list[list[int]]) -> Doubt | None:
        if not (tokens := list(chain.from_iterable(sentences))):
            return Doubt("This narrative has no text, so the label is a guess.")
        doubt = self.legibility.doubt(narrative.text, tokens)
        if narrative.cut_tokens and not doubt:
            return Doubt(f"This model's length limits left {narrative.cut_tokens:,} tokens unread.", is_guess=False)
        return doubt


class StateOfMindEngine(NarrativeEngine):
    """A result after each of a person's narratives, from it and the ones before it."""

    task_name = "state-of-mind"

    def _person(self, item: Any, index: int | None) -> Person:
        who = "the person" if index is None else f"person {index}"
        if not isinstance(item, Mapping) or "narratives" not in item:
            raise TypeError(f"Give {who} as {{'baseline': label, 'narratives': [text, ...]}}.")
        texts = list(item["narratives"]) if is_sequence(item["narratives"]) else [item["narratives"]]
        if (positions := self.settings.positions) is not None and len(texts) > positions:
            raise ValueError(f"This model has weights for {positions} narratives a person, and {who} has {len(texts)}.")
        texts = [
            checked_text(text, f"narrative {k} of {who}", MAX_NARRATIVE_CHARACTERS) for k, text in enumerate(texts)
        ]
        return Person(texts, self._baseline(item.get("baseline"), who))

    def _baseline(self, baseline: Any, who: str) -> int:
        if baseline is None or baseline != baseline:
            if self.settings.needs_baseline:
                raise ValueError(f"This model needs the baseline of {who}: one of {self.labels}.")
            return ABSENT
        if self.main_head.problem_type != ONE_LABEL:
            raise ValueError(f"This model reads no baseline, since it does not give one label, and {who} has one.")
        names, name = [label.casefold() for label in self.labels], str(baseline).strip().casefold()
        if name not in names:
            raise ValueError(f"The baseline of {who} is {baseline!r}; it must be one of {self.labels}.")
        return names.index(name)

    def _logits(self, backend: Backend, narratives: np.ndarray, people: list[Person]) -> np.ndarray:
        counts = np.array([len(person.narratives) for person in people])
        baselines = np.array([person.baseline for person in people], np.int64)
        padded = np.concatenate([narratives, np.zeros_like(narratives[:1])])
        logits = np.empty(
            (len(padded), self.main_head.size + sum(head.size for head in self.heads.values())), np.float32
        )
        for rows, cells, _ in padded_groups(counts, None, SENTENCE_BUDGET):
            logits[cells] = np.concatenate(backend.run("person", padded[cells], baselines[rows]), -1)
        return logits[:-1]

    def _answer(self, results: list[Result]) -> Any:
        return results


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
