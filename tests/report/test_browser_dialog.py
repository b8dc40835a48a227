"""One dialog as a reader meets it, in headless Chromium."""

from report.made_up import CHAT, said, system, turn
from report.reader import centres, click, texts, weights

from hf_sern.report.page import report


def test_pointing_previews_a_turn_and_a_click_keeps_it(show):
    page = show(CHAT)
    page.locator(".turn").nth(2).hover()
    assert weights(page) == ["10%", "50%", None, None]
    assert texts(page, ".inspector .meter")[0] == "sadness88%"
    assert texts(page, ".attended .meter") == [
        "2 · Ben: Already?50%",
        "This turn itself40%",
        "1 · Ana: I got the job!10%",
    ]
    click(page, "text=How far?")
    page.locator(".turn").nth(1).hover()
    assert texts(page, ".attended .meter") == ["3 · Ana: It is far away.100%"]  # and none with 0%
    page.keyboard.press("Escape")
    page.locator(".turn").nth(1).hover()
    assert weights(page) == ["70%", None, None, None]


def test_the_keyboard_moves_by_turn_or_follows_one_speaker(show):
    page = show(CHAT)
    page.locator(".turning-points a").last.focus()
    page.keyboard.press("Tab")
    for key, number in [("ArrowRight", 3), ("ArrowRight", 3), ("ArrowUp", 2), ("End", 4), ("ArrowLeft", 2)]:
        page.keyboard.press(key)
        assert texts(page, '.turn[tabindex="0"] .number') == texts(page, ".selected:focus .number") == [str(number)]
    page.locator(".lane .plot").last.focus()
    page.keyboard.press("ArrowRight")
    page.keyboard.press("Enter")
    assert texts(page, ".selected .text") == ["How far?"]


def test_each_speaker_has_one_lane_that_plots_their_valence(show):
    page = show([said("Ana", 1), said("Ben", 0), said("ANA", -1), said("ana", 0.5)], width=360)
    assert texts(page, ".lane .speaker") == ["Ana", "Ben"]
    (_, top), (_, bottom), (_, half) = centres(page, ".lane:first-child .code")
    assert round((bottom - half) / (bottom - top), 2) == 0.75
    assert all(0 < x < 360 for x, _ in centres(page, ".lane .speaker, .lane .code"))


def test_one_outburst_in_a_long_chat_is_drawn_and_a_click_away(show):
    turns = [said(f"Person {n % 10}", n % 7 / 30, f"Line {n}") for n in range(6000)]
    turns[4329] = said("Person 9", -0.9, "Enough!")
    page = show(turns)
    assert texts(page, ".lanes summary") == ["2 more speakers"]
    assert texts(page, ".reason .quote") == ["Enough!"]
    page.mouse.click(*centres(page, ".track .vermillion")[0])
    assert texts(page, ".selected:focus .text") == ["Enough!"]
    assert all(0 < y < 800 for _, y in centres(page, ".selected, .inspector"))
    page.keyboard.press("End")
    assert texts(page, ".selected .text") == ["Line 5999"]


def test_a_search_narrows_a_dialog_and_context_comes_back(show):
    page = show(CHAT)
    page.fill("[type=search]", "far")
    assert texts(page, ".turn .number") == ["3", "4"]
    click(page, ".turn >> text=away")
    click(page, "text=All 4")
    assert texts(page, ".faded .number") == ["1", "2"]
    assert texts(page, ".selected .number") == ["3"]


def test_unlabelled_and_unreadable_turns_are_shown_but_not_counted(show):
    page = show([system(), turn("Ana", "anger", "你好", warning="Another script."), turn("Ben", "joy")])
    assert texts(page, ".subtitle") == ["3 turns · 2 speakers"]
    assert texts(page, ".turn .verdict") == ["not labelled", "Ananger 88%", "Jojoy 88%"]
    assert texts(page, ".legend .meter") == ["Jojoy1"]
    assert texts(page, ".reason") == []
    click(page, "text=1 result has a warning")
    assert texts(page, ".turn .warning") == ["Another script."]


def test_right_to_left_text_reads_from_the_right_and_leaves_its_neighbours_in_order(show):
    page = show([said("דנה", 0.5, "שלום!"), said("דנה", -0.9, "لماذا؟ (order 12)"), said("Ben", 0, "\u202eHi")])
    directions = page.locator(".text, .quote").evaluate_all("all => all.map(one => getComputedStyle(one).direction)")
    assert directions == ["rtl", "rtl", "rtl", "ltr"]
    across = [x for x, _ in centres(page, ".turning-points :is(a, bdi)")]
    assert len(across) == 4 and across == sorted(across)


def test_a_notebook_frame_works_and_keeps_styles_apart(tab):
    tab.goto("about:blank")
    tab.set_content(f"<style>.text {{ display: none }}</style><h1>Notebook</h1>{report(CHAT)._repr_html_()}")
    frame = tab.frame_locator("iframe")
    click(frame, ".turning-points a")
    assert frame.locator(".turn:focus .text").is_visible()
    assert weights(frame) == ["10%", "50%", None, None]
    with tab.expect_download():
        click(frame, "text=Save CSV")
    assert tab.url == "about:blank"
    assert tab.evaluate("getComputedStyle(document.querySelector('h1')).fontSize") == "32px"
    assert tab.evaluate("document.querySelector('iframe').contentDocument") is None
