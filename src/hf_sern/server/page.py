"""The page at `/`. It is the same for every model, and learns of this server's from /v1/models."""

from base64 import b64encode
from functools import cache
from hashlib import sha256
from pathlib import Path
from string import Template
from typing import Any

from hf_sern.report import assets
from hf_sern.report.palette import swatches
from hf_sern.tasks import TASKS

from .bodies import MAX_BODY_BYTES
from .uploads import options_of


@cache
def html() -> str:
    return Template(_read("html")).substitute(style=assets.style() + _read("css"), script=_read("js"))


@cache
def headers() -> dict[str, str]:
    """A report in the page's frame is under this policy as well as its own."""
    hashes = (b64encode(sha256(script.encode()).digest()).decode() for script in (_read("js"), assets.script()))
    scripts = " ".join(f"'sha256-{each}'" for each in hashes)
    return {
        "Content-Security-Policy": f"default-src 'none'; script-src {scripts}; style-src 'unsafe-inline'; "
        "connect-src 'self'; img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    }


def described(engine: Any) -> dict[str, Any]:
    return {
        "task": engine.task_name,
        "reads_dialogs": TASKS[engine.task_name].reads_dialogs,
        "reads_people": TASKS[engine.task_name].reads_people,
        "labels": engine.labels,
        "heads": list(engine.heads),
        "backend": engine.backend.current().description,
        "swatches": {label: swatch._asdict() for label, swatch in swatches(engine.labels).items()},
        "file_options": options_of(engine),
        "max_body_bytes": MAX_BODY_BYTES,
    }


def _read(suffix: str) -> str:
    return Path(__file__).with_suffix(f".{suffix}").read_text(encoding="utf-8")
