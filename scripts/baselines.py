"""The baseline that reads no context: a linear SVM on TF-IDF. The neural baselines are recipes."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.sparse import hstack
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import get_scorer
from sklearn.svm import LinearSVC

from hf_sern.corpora.documents import Document, all_labels, all_texts

NGRAM_RANGES = [(1, 1), (1, 2)]
PENALTIES = [0.01, 0.03, 0.1, 0.3, 1.0, 3.0, 10.0]


def svm_predictions(
    train: Sequence[Document],
    validation: Sequence[Document],
    test: Sequence[Document],
    labels: Sequence[str],
    balanced: bool = False,
    with_baseline: bool = False,
) -> np.ndarray:
    """A label for each turn or narrative of `test`, from the grid's best SVM on `validation`.

    `balanced` weighs the classes equally and chooses by UAR, not accuracy. `with_baseline` adds each person's y0.
    """
    scorer = get_scorer("balanced_accuracy" if balanced else "accuracy")
    train_labels, validation_labels = all_labels(train, labels), all_labels(validation, labels)
    candidates = []
    for ngrams in NGRAM_RANGES:
        words = TfidfVectorizer(ngram_range=ngrams, sublinear_tf=True, token_pattern=r"\w+|[!?]").fit(all_texts(train))
        seen, held_out, unseen = (
            _features(words, documents, labels if with_baseline else []) for documents in (train, validation, test)
        )
        for penalty in PENALTIES:
            svm = LinearSVC(C=penalty, class_weight="balanced" if balanced else None, random_state=0, max_iter=10_000)
            svm.fit(seen[train_labels >= 0], train_labels[train_labels >= 0])
            score = scorer(svm, held_out[validation_labels >= 0], validation_labels[validation_labels >= 0])
            candidates.append((score, svm, unseen))
    _, svm, unseen = max(candidates, key=lambda candidate: candidate[0])
    return svm.predict(unseen)


def copied_baseline(documents: Sequence[Document], labels: Sequence[str]) -> np.ndarray:
    """Each person's y0 for each of their narratives: the state-of-mind baseline that reads no text."""
    return np.array([labels.index(document.baseline) for document in documents for _ in document.texts])


def _features(words: TfidfVectorizer, documents: Sequence[Document], baselines: Sequence[str]) -> Any:
    features = words.transform(all_texts(documents))
    if baselines:
        features = hstack([features, np.eye(len(baselines))[copied_baseline(documents, baselines)]], format="csr")
    return features
