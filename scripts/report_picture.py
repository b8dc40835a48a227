"""Draw docs/report.png: the report of made-up support chats, labelled by the bundled model. Needs Chromium on PATH."""

import random
from datetime import datetime, timedelta
from io import BytesIO
from pathlib import Path

from chromium import chromium_tab
from PIL import Image

from hf_sern.report.page import report
from hf_sern.runtime.loading import load_engine

PICTURE = Path(__file__).parents[1] / "docs" / "report.png"
AGENT = ["I'm sorry to hear that. Let me look into it.", "Thanks for waiting. I have passed this on to the team."]
# The customer's three turns, with the agent's two between them.
UNHAPPY = [
    ("I was charged twice.", "This is the third time I have had to ask.", "Useless. Cancel my account."),
    ("Mein Router geht nicht.", "Schon wieder kaputt! Das ist eine Frechheit.", "Ich bin wirklich enttäuscht."),
    ("Where is order 4471?", "I was really hoping to have it for her birthday.", "That's so disappointing."),
    ("Hola, no puedo entrar en mi cuenta.", "¡Estoy harta de esperar y nadie me ayuda!", "Vale."),
    ("There's a payment I don't know.", "I'm scared that someone has my card.", "Oh, what a relief. Thank you!"),
    ("The app logs me out.", "It's so annoying, it happens every day.", "Okay, I'll wait for the update."),
]
ROUTINE = [
    ("Can I change my address?", "It's 12 Mill Lane.", "Great, thank you!"),
    ("Where do I find my invoice?", "The one for February.", "Got it."),
    ("Bonjour, je voudrais changer de forfait.", "Le plus petit.", "Parfait, merci beaucoup !"),
    ("Do you ship to Norway?", "How long does it take?", "Thanks, that's all."),
    ("The code doesn't work, I'm confused.", "Oh, I see, it was the old one.", "You've been a wonderful help!"),
]


def main() -> None:
    draw = random.Random(0)
    chats = [*UNHAPPY, *draw.choices(ROUTINE, k=42)]
    draw.shuffle(chats)
    dialogs = [
        [
            {"speaker": ("customer", "agent")[index % 2], "text": text}
            for index, text in enumerate([opening, AGENT[0], middle, AGENT[1], closing])
        ]
        for opening, middle, closing in chats
    ]
    starts = sorted(
        datetime(2026, 3, 2, 9) + timedelta(days=draw.randrange(12), minutes=draw.randrange(480)) for _ in chats
    )
    results = [
        [result | {"time": (start + timedelta(minutes=index)).isoformat()} for index, result in enumerate(dialog)]
        for start, dialog in zip(starts, load_engine(task="dialog-emotion")(dialogs), strict=True)
    ]
    names = [f"Ticket {4101 + number}" for number in range(len(chats))]
    with chromium_tab(1180, 1000, pixel_ratio=1.5) as tab:
        tab.set_content(report(results, title="Support chats", names=names))
        bottom = tab.locator(".rows li").nth(4).evaluate("row => row.getBoundingClientRect().bottom")
        screenshot = Image.open(BytesIO(tab.screenshot(clip={"x": 0, "y": 0, "width": 1180, "height": bottom + 1})))
    screenshot.save(PICTURE, optimize=True)
    print(f"{PICTURE}: {PICTURE.stat().st_size // 1000} KB")


if __name__ == "__main__":
    main()
