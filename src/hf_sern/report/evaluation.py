"""The confusion matrix and the most confident errors of results that carry a true label."""

from collections import Counter
from heapq import nlargest
from typing import NamedTuple

from hf_sern.report.shapes import Result

MATRIX_LABELS = 40
CONFIDENT_ERRORS = 15


class Judged(NamedTuple):
    group: int
    index_in_group: int
    true_label: str
    result: Result


class Evaluation:
    def __init__(self, groups: list[list[Result]]) -> None:
        judged = [
            Judged(number, index, str(result["true_label"]), result)
            for number, group in enumerate(groups)
            for index, result in enumerate(group)
            if result.get("true_label") is not None and result["label"] is not None
        ]
        errors = [item for item in judged if item.true_label != item.result["label"]]
        self.total, self.wrong = len(judged), len(errors)
        self.errors = nlargest(CONFIDENT_ERRORS, errors, key=lambda item: item.result["score"])
        self.cells = Counter((item.true_label, item.result["label"]) for item in judged)
        self.support = Counter(item.true_label for item in judged)
        self.uses = self.support + Counter(item.result["label"] for item in judged)
        self.labels = sorted(label for label, _ in self.uses.most_common(MATRIX_LABELS))
