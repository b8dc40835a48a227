"""Evaluations, every kind of head and awkward input, in headless Chromium."""

import random

import numpy as np
import pytest
from report.made_up import EMOTIONS, attention, narrative, scored, system, turn
from report.reader import centres, click, texts
from sklearn.metrics import confusion_matrix, f1_score, multilabel_confusion_matrix

MARKUP = """</script></title></style><!--<i class="injected" title='&amp;'>$title</i>"""


def test_the_matrix_matches_sklearn_and_each_cell_opens_all_its_errors(show):
    choose = random.Random(0).choice
    turns = [turn("A", choose(EMOTIONS), f"t{n}", score=0.2 + n / 110, true_label=choose(EMOTIONS)) for n in range(80)]
    page = show([turns[:30], [system(), turn("A", "joy", true_label=None), *turns[30:]]])
    expected = confusion_matrix([t["true_label"] for t in turns], [t["label"] for t in turns], labels=EMOTIONS)
    assert list(map(int, texts(page, ".cell"))) == expected.ravel().tolist()
    click(page, "text=Show more")
    assert texts(page, ".errors .quote") == [t["text"] for t in reversed(turns) if t["label"] != t["true_label"]]

    row, column = np.unravel_index(np.triu(expected, 1).argmax(), expected.shape)
    click(page, f".cell >> nth={row * 7 + column}")
    in_cell = [t["text"] for t in turns if (t["true_label"], t["label"]) == (EMOTIONS[row], EMOTIONS[column])]
    assert texts(page, ".errors .quote") == in_cell[::-1]
    click(page, ".errors a")
    assert texts(page, ".turn:focus .text") == in_cell[-1:]


def test_several_labels_are_scored_as_sklearn_does(show):
    draw = np.random.default_rng(0)
    true, predicted = draw.random((2, 40, 3)) < 0.4
    names = np.array(["billing", "delivery", "login"])
    results = [
        scored("billing", labels=names.tolist(), text=f"t{n}")
        | {"labels": names[predicted[n]].tolist(), "true_labels": names[true[n]].tolist()}
        for n in range(40)
    ]
    page = show(results)
    for name, ((_, false), (missed, found)) in zip(names, multilabel_confusion_matrix(true, predicted), strict=True):
        assert texts(page, f'tr:has-text("{name}") .cell') == [str(found), str(missed), str(false)]
    assert f"Macro F1 {f1_score(true, predicted, average='macro'):.2f}" in texts(page, ".card-head")[0]
    click(page, 'tr:has-text("login") .cell >> nth=1')
    assert set(texts(page, ".errors .quote")) == {f"t{n}" for n in np.flatnonzero(true[:, 2] & ~predicted[:, 2])}


def test_a_number_is_scored_by_its_error_and_a_named_head_has_its_own_matrix(show):
    values, truths = [1.0, 2.5, 4.0, 3.0], [1, 5, 3, 3.5]
    results = [
        {"text": f"t{n}", "value": value, "true_value": truth, "topic": "billing", "true_topic": "login"}
        for n, (value, truth) in enumerate(zip(values, truths, strict=True))
    ]
    page = show([*results, {"text": "no target", "value": 2.0, "true_value": float("nan")}])
    assert f"error 1.00 · Pearson’s r {np.corrcoef(values, truths)[0, 1]:.2f}" in texts(page, ".card-head")[0]
    assert texts(page, ".errors .quote") == ["t1", "t2", "t3", "t0"]
    click(page, "text=Topic >> visible=true")
    assert texts(page, ".cell") == ["0", "0", "4", "0"]


def test_a_matrix_of_very_many_labels_is_cut_and_says_so(show):
    page = show([scored(f"a{n}", labels=[f"a{n}", "b"], true_label=f"a{n}") for n in range(60)])
    assert page.locator(".cell").count() == 40 * 40
    assert "40 commonest of 60 labels" in texts(page, ".card-head")[0]


def test_a_model_without_valence_is_not_ranked_and_a_number_is_plotted(show):
    topics = [[turn("A", topic, labels=["billing", "login"])] * 2 for topic in ("login", "billing")]
    page = show(topics)
    assert texts(page, ".rows .name") == ["Dialog 1", "Dialog 2"]
    assert "Not ranked" in texts(page, ".titles")[0]
    click(page, ".rows a")
    assert texts(page, ".lane .code") == ["Lo", "Lo"]
    page = show([{"speaker": "A", "text": "Hi", "value": value, "team": "blue"} for value in (7, 2.5)], heads=["team"])
    assert texts(page, ".turn .verdict, .turn .tag") == ["team: blue", "7.00", "team: blue", "2.50"]
    high, low = centres(page, ".lane .dot")
    assert high[1] < low[1]


@pytest.mark.parametrize(
    ("results", "summary"),
    [
        (turn("Ana", "joy", time="00:01:02"), "1 turn · 1 speaker"),
        ([system()], "1 turn · 0 speakers"),
        ([[turn("Ana", "joy")], [], [system()]], "2 turns in 3 dialogs"),
        (scored("joy"), "1 narrative"),
        ([[scored("joy")] * 2, []], "2 narratives by 2 people"),
        ([], "There are no results to show."),
        ([[]], "0 turns · 0 speakers"),
    ],
)
def test_every_shape_is_drawn(show, results, summary):
    assert texts(show(results), ".subtitle") == [summary]


@pytest.mark.parametrize("kind", ["dialogs", "narratives"])
def test_users_text_stays_text_and_fits_a_phone(show, kind):
    common = {"labels": [MARKUP, "anger"], "id": MARKUP, "true_label": f"{MARKUP}!", "time": MARKUP}
    common |= {"feelings": {MARKUP: 0.9, "__proto__": 0.5}}
    text = MARKUP + "w" * 300
    if kind == "dialogs":
        group = [turn(MARKUP, MARKUP, text, attention=attention(1), **common)]
        group += [turn(MARKUP, "anger", text, attention=attention(0.5, 0.5), **common)]
        group += [turn(MARKUP, MARKUP, text, warning=MARKUP, **common)]
    else:
        group = [narrative(text, MARKUP, warning=MARKUP, **common)]
    page = show([group, group], title=MARKUP, names=[MARKUP] * 2, width=360)
    for step in [".tabs a >> nth=-1", ".tabs a", ".errors a >> nth=1"]:
        click(page, step)
        assert page.locator(".injected").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert page.title() == MARKUP
    assert set(texts(page, ".text, .sentence p")) == {text}
    assert set(texts(page, "span.warning")) == {MARKUP}
