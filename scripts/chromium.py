"""A tab in the system's Chromium, for the scripts that open a report."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager

from playwright.sync_api import Page, sync_playwright


@contextmanager
def chromium_tab(width: int, height: int, pixel_ratio: float = 1) -> Iterator[Page]:
    if (chromium := shutil.which("chromium")) is None:
        raise SystemExit("There is no chromium on PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        yield browser.new_page(viewport={"width": width, "height": height}, device_scale_factor=pixel_ratio)
