"""Many dialogs: ranking, finding, the address, the trend, CSV and paper, in headless Chromium."""

import random

from report.made_up import DESK, said
from report.reader import centres, click, saved_rows, texts

from hf_sern.report.triage import worst


def desk(show, **options):
    return show(list(DESK.values()), names=DESK, **options)


def test_the_customer_who_is_leaving_comes_first_with_the_reason(show):
    page = desk(show)
    assert texts(page, ".rows .name") == ["leaving", "apologies", "thanks"]
    assert texts(page, ".rows .quote")[0] == "Cancel my account."
    assert texts(page, ".tile b") == ["3", "14", "2 (67%)", "2 (67%)"]
    for order, names in [("newest", "leaving apologies thanks"), ("given", "thanks apologies leaving")]:
        page.select_option(".order", order)
        assert texts(page, ".rows .name") == names.split()


def test_the_page_ranks_as_the_command_line_does(show):
    draw = random.Random(0)
    dialogs = [[said(draw.choice("AaB"), draw.uniform(-1, 1)) for _ in range(draw.randint(1, 9))] for _ in range(70)]
    rows = saved_rows(show(dialogs, names=range(70)))
    expected = [(str(name), str(concern.turn + 1)) for name, concern in worst(enumerate(dialogs), 70)]
    assert [(row["dialog"], row["turn"]) for row in rows] == expected


def test_search_and_filters_find_their_dialogs(show):
    page = desk(show)
    for words, names in [
        ("RUCKERSTATTUNG", ["thanks"]),
        ("is parcel", ["leaving", "apologies"]),
        ('"is parcel"', []),
        ("I’m (.*", []),
        ("I’m", ["apologies"]),
        ("leaving", ["leaving"]),
    ]:
        page.fill("[type=search]", words)
        assert texts(page, ".rows .name") == names
    page.fill("[type=search]", "ruck")
    assert texts(page, ".found") == ["Rück"]
    for field, value, names in [
        ("speaker", "agent", ["apologies", "thanks", "leaving"]),  # ranked by that speaker
        ("is.label", "sadness", ["leaving", "apologies"]),
        ("is.feelings", "gratitude", ["thanks"]),
    ]:
        click(page, "text=Clear")
        page.select_option(f'[name="{field}"]', label=value)
        assert texts(page, ".rows .name") == names
    click(page, "text=Clear")
    page.fill("[name=from]", "2026-03-03")
    page.fill("[name=to]", "2026-03-03")
    assert texts(page, ".rows .name") == ["apologies"]


def test_back_and_a_bookmark_give_the_same_view(show):
    page = desk(show)
    page.locator("[type=search]").press_sequentially("parcel")
    click(page, ".rows a")
    assert texts(page, ".selected .text") == ["My parcel is lost again."]
    click(page, "text=Next ›")
    page.reload()
    assert texts(page, ".dialog-name bdi") == ["apologies"]
    page.go_back()
    page.go_back()
    assert page.input_value("[type=search]") == "parcel"
    assert texts(page, ".rows .name") == ["leaving", "apologies"]
    page.go_back()
    assert len(texts(page, ".rows .name")) == 3


def test_back_returns_to_the_same_place_in_a_long_list(show):
    page = show([[said("Ana", n / 100 - 1)] for n in range(120)])
    click(page, "text=Show more")
    row = page.locator(".rows a").nth(90)
    row.scroll_into_view_if_needed()
    place = row.bounding_box()
    row.click()
    assert texts(page, ".dialog-name bdi") == ["Dialog 91"]
    page.go_back()
    assert texts(page, ":focus .name") == ["Dialog 91"]
    assert page.locator(":focus").bounding_box() == place


def test_an_address_that_makes_no_sense_still_shows_the_report(show):
    page = desk(show, view="#open=99&at=length&tab=constructor&sort=x&by=toString&from=2026-13-45&%=%zz")
    assert len(texts(page, ".rows .name")) == 3
    assert texts(desk(show, view="#open=1&at=length"), ".selected") == []


def test_the_trend_counts_by_day_or_week_and_a_bar_filters(show):
    page = desk(show)
    assert len(centres(page, ".bar")) == 3
    click(page, "text=Week")
    first_week, _ = centres(page, ".bar")
    page.mouse.move(*first_week)
    assert texts(page, ".tip :is(b, p)") == [
        "Week of 2 Mar 2026",
        "2 dialogs · 1 low",
        "Mean valence at the end: −0.20",
    ]
    page.mouse.click(*first_week)
    assert texts(page, ".rows .name") == ["apologies", "thanks"]


def test_csv_holds_what_is_shown_and_no_formula(show):
    awkward = ["=1+1", " @SUM(A1)", "-2+3", 'He said "no",\nthen left 😠']
    turns = [said("+Ana", -0.5, text, feelings={"annoyance": 0.6, "anger": 0.5}) for text in awkward]
    rows = saved_rows(show([*turns, said("Ben", 0)], view="#is.feelings=anger"))
    assert [row["text"] for row in rows] == ["'=1+1", "' @SUM(A1)", "'-2+3", awkward[3]]
    assert {(row["speaker"], row["valence"], row["feelings"]) for row in rows} == {
        ("'+Ana", "-0.5", "annoyance; anger")
    }


def test_paper_has_the_dialogs_in_full(show):
    long_chat = [said("Ana", 0, f"Line {n}") for n in range(300)]
    for results, turns in [(list(DESK.values()), 14), (long_chat, 300)]:
        page = show(results)
        on_screen = texts(page, "main")
        page.evaluate("addEventListener('beforeprint', () => { printed = document.querySelectorAll('.text').length })")
        page.pdf(page_ranges="1")
        assert page.evaluate("printed") == turns
        assert texts(page, "main") == on_screen
