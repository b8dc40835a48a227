"""Turn the pipelines' results into one self-contained HTML page."""

import html
import json
import re
from base64 import b64encode
from collections.abc import Iterable
from hashlib import sha256
from os import PathLike
from pathlib import Path
from string import Template

from hf_sern.report import assets
from hf_sern.report.content import page_content
from hf_sern.report.shapes import Result

# Half an emoji, as cut-off chat exports hold, cannot be saved as UTF-8; browsers drop NUL unseen.
_UNWRITABLE = re.compile("[\0\ud800-\udfff]")


class Report(str):
    """A whole HTML page. It shows inline in a notebook."""

    def save(self, path: str | PathLike[str]) -> None:
        """Write the page to `path` as UTF-8."""
        Path(path).write_bytes(self.encode())

    def __repr__(self) -> str:
        return f"<Report of {len(self):,} characters: write it with .save(path)>"

    def _repr_html_(self) -> str:
        return (
            f'<iframe title="Report" sandbox="allow-scripts allow-downloads" srcdoc="{html.escape(self)}" '
            'style="width:100%;height:720px;border:0;resize:vertical"></iframe>'
        )


def report(
    results: Result | Iterable[Result] | Iterable[Iterable[Result]],
    *,
    title: str | None = None,
    names: Iterable[object] | None = None,
    heads: Iterable[str] = (),
) -> Report:
    """One HTML page of whatever a pipeline returned. It needs no other file and makes no requests.

    Args:
        results: Turns, dialogs or narratives. A result may also carry `time`, `id`, `person` and true answers.
        title: The page's heading.
        names: One name for each dialog, for each narrative of a list, or for each person's list of narratives.
        heads: Named heads to show besides `valence`, `arousal` and `feelings`: pass the pipeline's `.heads`.

    Returns:
        The page, a string with a `save(path)` method.

    >>> turn = {"speaker": "Ana", "text": "I got the job!", "label": "joy", "score": 0.9, "scores": {"joy": 0.9}}
    >>> report([turn], title="Monday's chat")[:15]
    '<!doctype html>'
    """
    content = page_content(results, names, heads)
    data = json.dumps(content, ensure_ascii=False, allow_nan=False, separators=(",", ":"))
    script = assets.script()
    page = Template(assets.skeleton()).substitute(
        title=html.escape(str(title or ("Emotion report" if content["isDialogs"] else "Narrative report"))),
        content=data.replace("<", "\\u003c"),  # so that no text can close the element that holds it
        style=assets.style(),
        script=script,
        script_hash=b64encode(sha256(script.encode()).digest()).decode(),
    )
    return Report(_UNWRITABLE.sub("\ufffd", page))
