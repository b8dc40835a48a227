"""Time building, opening and filtering a large report in Chromium, for docs/report.md. Run nothing else meanwhile."""

import argparse
import random
import string
import tempfile
import time
from datetime import datetime, timedelta
from pathlib import Path
from statistics import median

from chromium import chromium_tab
from experiments import machine, table, write_tables
from playwright.sync_api import Page

from hf_sern.report.page import report
from hf_sern.report.shapes import Result

EMOTIONS = ["anger", "disgust", "fear", "joy", "neutral", "sadness", "surprise"]
FEELINGS = ["annoyance", "confusion", "disappointment", "gratitude", "nervousness"]
WINDOW = 20
# A timer set in an animation frame fires once that frame is laid out and painted.
PAINTED = "new Promise((done) => requestAnimationFrame(() => setTimeout(() => done(performance.now()))))"
SET_FIELD = f"""async ([name, value]) => {{
  const field = document.querySelector(`[name="${{name}}"]`);
  const start = performance.now();
  field.value = value;
  field.dispatchEvent(new Event(name === "q" ? "input" : "change"));
  return (await {PAINTED}) - start;
}}"""
SEARCHES = [("q", "e"), ("q", "er"), ("q", "er a")]  # the first, made at once, also finishes the index
FILTERS = [("speaker", "0"), ("is.label", "anger"), ("is.feelings", "annoyance"), ("from", "2026-01-15")]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--turns", type=int, default=50_000)
    parser.add_argument("--repeats", type=int, default=5)
    args = parser.parse_args()
    rows = []
    with tempfile.TemporaryDirectory() as folder, chromium_tab(1280, 900) as tab:
        path = Path(folder) / "report.html"
        for length in (20, args.turns):
            dialogs = made_up_dialogs(args.turns, length)
            start = time.perf_counter()
            report(dialogs).save(path)
            building = time.perf_counter() - start
            visits = [visit(tab, path) for _ in range(args.repeats)]
            opening, *waits = (median(times) for times in zip(*visits, strict=True))
            rows.append(
                [
                    f"{len(dialogs):,} × {length:,}",
                    f"{path.stat().st_size / 1e6:.0f} MB",
                    f"{building:.1f} s",
                    f"{opening / 1000:.1f} s",
                    *(f"{wait:.0f} ms" for wait in waits),
                ]
            )
    header = ["dialogs × turns", "size", "build", "open", "first search", "slowest later search", "slowest filter"]
    write_tables("report.md", {"speed": f"{table(header, rows)}\n\nOn {machine()}."})


def visit(tab: Page, path: Path) -> tuple[float, float, float, float]:
    """Milliseconds until the page is painted: after opening, and after each change of a search or a filter."""
    tab.goto("about:blank")
    tab.goto(path.as_uri())
    opening = tab.evaluate(PAINTED)
    first, *later = (tab.evaluate(SET_FIELD, change) for change in [*SEARCHES, ("q", "")])
    filters = [tab.evaluate(SET_FIELD, (name, value)) for name, wanted in FILTERS for value in (wanted, "")]
    if not tab.locator(".rows a, .turn").count():
        raise RuntimeError("The page drew nothing")
    return opening, first, max(later), max(filters)


def made_up_dialogs(turns: int, length: int) -> list[list[Result]]:
    """A year of turns of 12 words on average, with every head and attention. The page's cost needs no model."""
    draw = random.Random(0)
    words = ["".join(draw.choices(string.ascii_lowercase + "äé", k=draw.randint(2, 8))) for _ in range(5000)]

    def shares(count: int) -> list[float]:
        weights = [draw.random() ** 4 for _ in range(count)]
        total = sum(weights)
        return [weight / total for weight in weights]

    def turn(number: int) -> Result:
        scores = dict(zip(EMOTIONS, shares(len(EMOTIONS)), strict=True))
        label = max(scores, key=scores.__getitem__)
        window = range(max(0, number % length - WINDOW), number % length + 1)
        return {
            "speaker": ("customer", "agent")[number % 2],
            "text": " ".join(draw.choices(words, k=draw.randint(2, 22))),
            "time": (datetime(2026, 1, 1) + timedelta(days=365 * number / turns)).isoformat(timespec="seconds"),
            "label": label,
            "score": scores[label],
            "scores": scores,
            "valence": draw.triangular(-1, 1),
            "arousal": draw.random(),
            "feelings": {name: draw.random() for name in draw.sample(FEELINGS, draw.randint(0, 2))},
            "attention": [{"turn": n, "weight": w} for n, w in zip(window, shares(len(window)), strict=True)],
        }

    return [[turn(number) for number in range(start, start + length)] for start in range(0, turns, length)]


if __name__ == "__main__":
    main()
