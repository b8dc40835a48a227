import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

from hf_sern.training.metrics import EmotionMetrics

# The SERN paper's Tables 4, 9 and 10, with the precision that it prints under each column.
TABLE_4 = [
    [110, 2, 29, 0, 22, 7],
    [9, 156, 8, 74, 27, 25],
    [71, 6, 193, 1, 87, 23],
    [14, 19, 0, 80, 29, 1],
    [35, 34, 83, 11, 197, 24],
    [9, 12, 42, 7, 11, 164],
]
TABLE_9 = [[122, 0, 0, 35, 13], [7, 102, 121, 36, 33], [10, 18, 71, 27, 17], [34, 8, 21, 278, 43], [15, 5, 11, 30, 184]]
TABLE_10 = [[116, 1, 37, 16], [19, 337, 42, 44], [37, 40, 277, 30], [16, 20, 29, 180]]


def score_matrix(matrix):
    true, predicted = (np.repeat(axis.ravel(), np.ravel(matrix)) for axis in np.indices(np.shape(matrix)))
    return EmotionMetrics().compute(predictions=predicted, references=true)


def test_table_4_gives_the_last_row_of_table_11():
    scores = score_matrix(TABLE_4)
    figures = [scores[name] for name in ("accuracy", "macro_precision", "uar", "paper_f1")]
    assert figures == pytest.approx([0.555, 0.555, 0.570, 0.562], abs=6e-4)
    assert scores["confusion_matrix"] == TABLE_4


@pytest.mark.parametrize(
    ("matrix", "precision", "recall"),
    [
        (TABLE_9, [0.649, 0.767, 0.317, 0.685, 0.635], [0.718, 0.341, 0.497, 0.724, 0.751]),
        (TABLE_10, [0.617, 0.847, 0.720, 0.667], [0.682, 0.762, 0.721, 0.735]),
    ],
)
def test_per_class_figures_are_the_papers(matrix, precision, recall):
    classes = score_matrix(matrix)["per_class"].values()
    assert [each["precision"] for each in classes] == pytest.approx(precision, abs=6e-4)
    assert [each["recall"] for each in classes] == pytest.approx(recall, abs=6e-4)


@pytest.mark.filterwarnings("ignore")
@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 3)), min_size=1, max_size=30))
def test_scores_agree_with_scikit_learn_and_skip_unlabelled_rows(pairs):
    true, predicted = map(list, zip(*pairs, strict=True))
    labels = ["neutral", "joy", "anger", "fear", "never"]
    scores = EmotionMetrics().compute(predictions=[*predicted, 1], references=[*true, -100], labels=labels)
    expected = {
        "accuracy": metrics.accuracy_score(true, predicted),
        "uar": metrics.balanced_accuracy_score(true, predicted),
        "macro_precision": metrics.precision_score(true, predicted, average="macro"),
        "micro_f1_without_neutral": metrics.f1_score(true, predicted, average="micro", labels=[1, 2, 3]),
        **{f"{kind}_f1": metrics.f1_score(true, predicted, average=kind) for kind in ("weighted", "macro", "micro")},
    }
    assert {name: scores[name] for name in expected} == pytest.approx(expected)
