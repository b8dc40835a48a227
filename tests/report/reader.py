"""What a reader sees in a browser tab."""

import csv
from pathlib import Path


def texts(page, selector):
    return [" ".join(text.split()) for text in page.locator(selector).all_text_contents()]


def weights(page):
    return page.locator(".number").evaluate_all("numbers => numbers.map(number => number.dataset.weight)")


def centres(page, selector):
    return page.locator(selector).evaluate_all(
        "all => all.map(one => one.getBoundingClientRect()).map(b => [b.x + b.width / 2, b.y + b.height / 2])"
    )


def click(page, selector):
    """With the mouse, but without waiting for animation frames, of which the page has none."""
    page.locator(selector).first.click(force=True)


def saved_rows(page):
    with page.expect_download() as download:
        click(page, "text=Save CSV")
    with Path(download.value.path()).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))
