"""The HAN paper's qualitative study: the words and phrases that carry each class over a corpus."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

LONGEST_PHRASE = 3


def carrying_phrases(results: Iterable[Mapping[str, Any]], top: int, min_narratives: int) -> list[dict[str, Any]]:
    """The `top` words and the `top` longer phrases of each predicted label, from results with `explain=True`.

    A phrase's `attention` is the mean share of a narrative's attention that it gets under that label, less the most
    that it gets under any other. So words that draw attention everywhere cancel out.
    """
    sizes: Counter[str] = Counter()
    attention: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    narratives: dict[str, Counter[str]] = defaultdict(Counter)
    for result in results:
        weighted = list(_phrases(result))
        sizes[result["label"]] += 1
        narratives[result["label"]].update({phrase for phrase, _ in weighted})
        for phrase, weight in weighted:
            attention[result["label"]][phrase] += weight

    rows = []
    for label in sorted(sizes):
        candidates: list[dict[str, Any]] = []
        for phrase, count in narratives[label].items():
            if count >= min_narratives:
                shares = {name: attention[name].get(phrase, 0) / size for name, size in sizes.items()}
                lead = shares.pop(label) - max(shares.values(), default=0)
                if lead > 0:
                    candidates.append({"label": label, "phrase": phrase, "attention": lead, "narratives": count})
        candidates.sort(key=lambda row: (-row["attention"], row["phrase"]))
        for is_long in (False, True):
            rows += [row for row in candidates if (" " in row["phrase"]) == is_long][:top]
    return rows


def _phrases(result: Mapping[str, Any]) -> Iterator[tuple[str, float]]:
    """Runs of words without punctuation. Each weighs as its lightest word, or one word would lift its neighbours."""
    for sentence in result["sentences"]:
        words = _whole_words(sentence["words"])
        for start in range(len(words)):
            for end in range(start + 1, min(start + LONGEST_PHRASE, len(words)) + 1):
                texts, weights = zip(*words[start:end], strict=True)
                if not any(map(str.isalnum, texts[-1])):
                    break
                yield " ".join(texts), sentence["weight"] * min(weights)


def _whole_words(words: list[Mapping[str, Any]]) -> list[tuple[str, float]]:
    """Puts "do" + "n't" and "didn" + "'" + "t" together again."""
    whole: list[tuple[str, float]] = []
    end = None
    for word in words:
        text = word["text"].casefold().replace("’", "'")
        if word["start"] == end and "'" in whole[-1][0][-1:] + text[:2]:
            whole[-1] = whole[-1][0] + text, whole[-1][1] + word["weight"]
        else:
            whole.append((text, word["weight"]))
        end = word["end"]
    return whole
