"""Messages and progress on stderr, with users' escape codes made harmless."""

import re
import sys
from time import monotonic
from typing import Self

# Control characters, and those that reverse the direction of the text after them.
_UNSAFE = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """`text` with whatever a terminal would act on spelled out, as in \\x1b."""
    return _UNSAFE.sub(lambda found: ascii(found[0])[1:-1], text)


def tell(message: str) -> None:
    Progress.wipe()
    print("hf-sern:", printable(" ".join(message.split("\n"))), file=sys.stderr)


class Progress:
    """A count on stderr that appears only once the work has proved long. A log gets it twice a minute."""

    _shown = 0  # characters of a count that stand on the terminal's last line

    def __init__(self, verb: str, total: int | None = None) -> None:
        self.verb, self.total, self.done = verb, total, 0
        self.is_terminal = sys.stderr.isatty()
        self.due = monotonic() + (2 if self.is_terminal else 30)

    def update(self, rows: int = 1) -> None:
        self.done += rows
        if monotonic() > self.due:
            self.due = monotonic() + (0.2 if self.is_terminal else 30)
            line = f"{self.verb}: {self.done:,}" + (f" of {self.total:,}" if self.total else "") + " rows"
            print(line, end="\r" if self.is_terminal else "\n", file=sys.stderr, flush=True)
            Progress._shown = len(line) * self.is_terminal

    @classmethod
    def wipe(cls) -> None:
        if cls._shown:
            print(" " * cls._shown, end="\r", file=sys.stderr, flush=True)
            cls._shown = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.wipe()
