"""Draw docs/report.png: the report of a short chat, labelled by the bundled model. Needs Chromium on PATH."""

import shutil
from io import BytesIO
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright
from transformers import pipeline

from hf_sern.report.page import report

PICTURE = Path(__file__).parents[1] / "docs" / "report.png"
CHAT = [
    ("Ana", "I got the job! They called this morning!"),
    ("Ben", "What? Already? The interview was only yesterday!"),
    ("Ana", "It starts in March, in Lisbon."),
    ("Ben", "You're moving, and you never told me? That is so unfair!"),
    ("Ana", "I'm sorry. I feel terrible. I didn't know how to say it."),
    ("Ben", "I'm just going to miss you so much."),
    ("Ana", "The flat has a spare room."),
    ("Ben", "Then I'm coming in April. Congratulations, I'm so happy for you!"),
]
SELECTED_TURN = 5


def main() -> None:
    chromium = shutil.which("chromium")
    if chromium is None:
        raise SystemExit("There is no chromium on PATH")
    results = pipeline("dialog-emotion")([{"speaker": speaker, "text": text} for speaker, text in CHAT], explain=True)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        page = browser.new_page(viewport={"width": 1080, "height": 600}, device_scale_factor=1.5)
        page.set_content(report(results, title="Ana has news"))
        page.locator(".turn").nth(SELECTED_TURN).hover()
        screenshot = Image.open(BytesIO(page.screenshot(full_page=True)))
    screenshot.quantize(method=Image.Quantize.FASTOCTREE).save(PICTURE, optimize=True)
    print(f"{PICTURE}: {PICTURE.stat().st_size // 1000} KB")


if __name__ == "__main__":
    main()
