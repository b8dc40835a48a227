import pytest

from hf_sern.report.page import report


@pytest.fixture(scope="module")
def tab(browser):
    return browser.new_page(timezone_id="Pacific/Honolulu")  # far from UTC, so that a date read in the wrong zone shows


@pytest.fixture
def show(tab, tmp_path):
    """Opens a saved report. Any script error, blocked content or further request fails the test."""
    opened, seen = [], []

    def record(event):
        seen.append(getattr(event, "url", event))

    def open_report(results, width=1200, view="", **options):
        path = tmp_path / f"report{len(opened)}.html"
        opened.append(path.as_uri())
        report(results, **options).save(path)
        tab.set_viewport_size({"width": width, "height": 800})
        tab.mouse.move(0, 0)
        tab.goto(opened[-1] + view)
        return tab

    for event in ("pageerror", "console", "request"):
        tab.on(event, record)
    yield open_report
    for event in ("pageerror", "console", "request"):
        tab.remove_listener(event, record)
    assert set(seen) == set(opened)
