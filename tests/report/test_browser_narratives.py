"""Narratives and diaries, in headless Chromium."""

from datetime import date, timedelta

import pytest
from report.made_up import entry, narrative, scored
from report.reader import centres, click, saved_rows, texts

# Sinks from January to March, with a gap in February.
DAYS = [n for n in range(90) if not 35 < n < 55]
DIARY = [entry(date(2026, 1, 1) + timedelta(n), 0.9 - n / 50, f"Day {n}", arousal=n / 100) for n in DAYS]


def test_narratives_are_shaded_by_attention(show):
    page = show([narrative("We left. I felt utterly abandoned."), scored("joy", id="diary")])
    assert texts(page, ".name") == ["Narrative 1", "diary"]
    assert texts(page, ".sentence") == ["23%We left.", "77%I felt utterly abandoned."]
    underlines = page.locator("mark").evaluate_all(
        "marks => marks.map(mark => [parseFloat(getComputedStyle(mark).borderBottomWidth), mark.textContent])"
    )
    assert [word for width, word in underlines if width == 3] == ["abandoned"]


def test_a_diary_is_plotted_over_its_dates_with_a_trend_that_breaks_at_a_gap(show):
    page = show(DIARY[::-1])
    valence, arousal = (centres(page, f".series:nth-child({n}) .dot") for n in (1, 2))
    (left, _), (right, _) = valence[0], valence[-1]
    assert [round(89 * (x - left) / (right - left)) for x, _ in valence] == DAYS
    assert valence[0][1] < valence[-1][1] and arousal[0][1] > arousal[-1][1]
    before_gap, after_gap = centres(page, ".series.main polyline")
    assert before_gap[1] < after_gap[1]
    middles = [89 * (x - left) / (right - left) for x, _ in (before_gap, after_gap)]
    assert middles == pytest.approx([(0 + 35) / 2, (55 + 89) / 2], abs=0.5)  # no trend on days without entries


def test_the_extremes_and_any_day_of_the_calendar_are_one_click_away(show):
    page = show(DIARY)
    assert texts(page, ".extremes .quote") == ["Day 89", "Day 88", "Day 87", "Day 0", "Day 1", "Day 2"]
    click(page, ".extremes a")
    assert page.locator(".selected .text").text_content() == "Day 89"
    page.go_back()
    assert page.evaluate("scrollY") == 0
    thursday, _, _, sunday, monday = centres(page, ".month button")[:5]
    assert monday[0] < thursday[0] < sunday[0] and monday[1] > sunday[1]
    click(page, '.month [title^="Sun, 1 Mar 2026"]')
    assert page.locator(".selected .text").text_content() == "Day 59"


def test_each_person_has_a_row_that_opens_their_diary(show):
    page = show([item | {"person": ["Ana", "ana", "Ben"][n % 3]} for n, item in enumerate(DIARY[:6])])
    assert texts(page, ".subtitle") == ["6 narratives by 2 people · 1 Jan 2026 – 6 Jan 2026"]
    click(page, ".tabs >> text=People")
    assert [(row["person"], row["mean"]) for row in saved_rows(page)] == [("Ana", "0.86"), ("Ben", "0.83")]
    click(page, ".rows >> text=Ben")
    assert texts(page, ".text") == ["Day 2", "Day 5"]
    assert len(centres(page, ".series.main .dot")) == 2


def test_an_entry_that_is_named_after_its_date_shows_it_once(show):
    page = show(DIARY[:2], names=["2026-01-01", "Skating"])
    assert texts(page, ".heading") == ["Thu, 1 Jan 2026", "Fri, 2 Jan 2026Skating"]
