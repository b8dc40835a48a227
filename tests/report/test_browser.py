"""The report as a reader meets it, in headless Chromium."""

import random
import shutil

import pytest
from report.made_up import EMOTIONS, attention, narrative, scored, system, turn
from sklearn.metrics import confusion_matrix

from hf_sern.report.page import report

sync_api = pytest.importorskip("playwright.sync_api")
CHROMIUM = shutil.which("chromium")
pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="needs chromium on PATH")

CHAT = [
    turn("Ana", "joy", "I got the job!", attention=attention(1)),
    turn("Ben", "surprise", "Already?", attention=attention(0.7, 0.3)),
    turn("Ana", "sadness", "It is far away.", attention=attention(0.1, 0.5, 0.4)),
]
MARKUP = """</script></title></style><i class="injected" title='&amp;'>{{ 1 + 1 }}</i>"""


@pytest.fixture(scope="module")
def tab():
    with sync_api.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM).new_page()


@pytest.fixture
def show(tab, tmp_path):
    """Opens a saved report. Any script error, blocked content or further request fails the test."""
    path = tmp_path / "report.html"
    seen = []

    def record(event):
        seen.append(getattr(event, "url", event))

    def open_report(results, width=1100, **options):
        report(results, **options).save(path)
        tab.set_viewport_size({"width": width, "height": 800})
        tab.mouse.move(0, 0)
        tab.goto(path.as_uri())
        return tab

    for event in ("pageerror", "console", "request"):
        tab.on(event, record)
    yield open_report
    for event in ("pageerror", "console", "request"):
        tab.remove_listener(event, record)
    assert set(seen) == {path.as_uri()}


def texts(page, selector):
    return [" ".join(text.split()) for text in page.locator(selector).all_text_contents()]


def weights(page):
    return page.locator(".number").evaluate_all("numbers => numbers.map(number => number.dataset.weight)")


def test_pointing_at_a_turn_shows_what_it_attended_to(show):
    page = show(CHAT)
    page.locator(".turn").nth(2).hover()
    assert weights(page) == ["10%", "50%", None]
    assert texts(page, ".meter")[0] == "sadness88%"
    assert texts(page, ".meter")[3:] == ["2 · Ben: Already?50%", "1 · Ana: I got the job!10%", "This turn itself40%"]
    page.locator(".turn").nth(1).hover()
    assert weights(page) == ["70%", None, None]


def test_the_keyboard_reaches_every_turn_through_one_tab_stop(show):
    page = show(CHAT)
    for key in ("Tab", "Tab", "End", "ArrowUp"):  # the first stop is the turning point
        page.keyboard.press(key)
    assert weights(page) == ["70%", None, None]
    assert texts(page, '.turn[tabindex="0"] .text') == texts(page, ":focus .text") == ["Already?"]


def test_the_timeline_puts_negative_turns_lower_and_rings_turning_points(show):
    page = show(CHAT)
    joy, sadness = (mark.bounding_box() for mark in page.locator(".lane", has_text="Ana").locator("a").all())
    assert joy["x"] < sadness["x"] and joy["y"] < sadness["y"]
    assert texts(page, ".turning") == ["Sa"]
    assert texts(page, ".turning-points li") == ["Turn 3 Anajoy → sadness"]


def test_unlabelled_and_unreadable_turns_are_shown_but_not_counted(show):
    page = show([system(), turn("Ana", "neutral", "你好", warning="Another script."), turn("Ben", "joy")])
    assert texts(page, ".turn .verdict") == ["not labelled", "Neneutral 88%", "Jojoy 88%"]
    assert texts(page, ".turn .warning") == ["Another script."]
    assert texts(page, ".legend li") == ["Jojoy 1"]


def test_dialogs_are_listed_most_negative_first(show):
    dialogs = [[turn("A", "joy")], [turn("A", "joy"), turn("B", "anger", "Go away.")], [turn("A", "fear")]]
    page = show(dialogs, names=["007", "mixed", 3])
    assert texts(page, ".name") == ["3", "mixed", "007"]
    assert texts(page, ".negativity") == ["94% negative", "51% negative", "8% negative"]
    assert texts(page, ".quote")[1] == "Go away."


def test_an_evaluation_matches_sklearn_and_links_to_its_errors(show):
    choose = random.Random(0).choice
    turns = [turn("A", choose(EMOTIONS), f"t{n}", score=0.3 + n / 100, true_label=choose(EMOTIONS)) for n in range(60)]
    page = show([turns[:30], [system(), turn("A", "joy", true_label=None), *turns[30:]]])
    expected = confusion_matrix([t["true_label"] for t in turns], [t["label"] for t in turns], labels=EMOTIONS)
    assert list(map(int, texts(page, ".cell"))) == expected.ravel().tolist()
    errors = [t["text"] for t in reversed(turns) if t["label"] != t["true_label"]]
    assert texts(page, ".errors a") == errors[:15]
    page.locator(".errors a").first.click()
    assert texts(page, ".dialog[open] .turn:focus .text") == errors[:1]


def test_narratives_are_shaded_by_attention(show):
    page = show([narrative("We left. I felt utterly abandoned."), scored("joy", id="diary")])
    assert texts(page, ".name") == ["Narrative 1", "diary"]
    assert texts(page, ".sentence") == ["23%We left.", "77%I felt utterly abandoned."]
    underlines = page.locator("mark").evaluate_all(
        "marks => marks.map(mark => [parseFloat(getComputedStyle(mark).borderBottomWidth), mark.textContent])"
    )
    assert [word for width, word in underlines if width == 3] == ["abandoned"]


@pytest.mark.parametrize("kind", ["dialogs", "narratives"])
def test_users_text_stays_text_and_fits_a_phone(show, kind):
    common = {"labels": [MARKUP, "anger"], "id": MARKUP, "true_label": f"{MARKUP}!"}
    text = MARKUP + "w" * 300
    if kind == "dialogs":
        group = [turn(MARKUP, MARKUP, text, attention=attention(1), **common)]
        group += [turn(MARKUP, "anger", text, attention=attention(0.5, 0.5), **common)]
        group += [turn(MARKUP, MARKUP, text, warning=MARKUP, **common)]
    else:
        group = [narrative(text, MARKUP, warning=MARKUP, **common)]
    page = show([group, group], title=MARKUP, names=[MARKUP] * 2, width=360)
    page.locator(".errors a").nth(1).click()
    assert page.locator(".injected").count() == 0
    assert page.title() == MARKUP
    assert set(texts(page, ".text, .sentence p")) == {text}
    assert set(texts(page, "main .warning")) == {MARKUP}
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    if kind == "dialogs":
        assert texts(page, ".meter bdi")[1:3] == [MARKUP, f"1 · {MARKUP}: {text[:200]}"]


def test_five_thousand_turns_by_many_speakers_stay_navigable(show):
    turns = [turn(f"Person {n % 50}", "anger" if n == 4321 else "neutral", f"Line {n}") for n in range(5000)]
    page = show(turns)
    assert page.locator(".timeline > .scroll .lane").count() == 8
    assert texts(page, ".timeline summary") == ["42 more speakers"]
    page.locator(".turning-points a").first.click()
    sync_api.expect(page.locator(".turn.selected .text")).to_be_in_viewport()
    sync_api.expect(page.locator(".inspector")).to_be_in_viewport()
    assert texts(page, ".turn:focus .text") == ["Line 4321"]


def test_a_notebook_frame_works_and_keeps_styles_apart(tab):
    tab.goto("about:blank")
    tab.set_content(f"<style>.text {{ display: none }}</style><h1>Notebook</h1>{report(CHAT)._repr_html_()}")
    frame = tab.frame_locator("iframe")
    frame.locator(".turning-points a").click()
    assert frame.locator(".turn:focus .text").is_visible()
    assert weights(frame) == ["10%", "50%", None]
    assert tab.evaluate("getComputedStyle(document.querySelector('h1')).fontSize") == "32px"
    assert tab.evaluate("document.querySelector('iframe').contentDocument") is None
