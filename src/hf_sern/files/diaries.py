"""Diaries as people keep them: one text with a date over each entry, or a dated file for each."""

import re
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import PurePath

from .blocks import blocks
from .source import Source
from .table import Row, Table
from .times import NUMERIC_DATE, TimeReader
from .transcript import read_text

_DECORATION = " \t#*_=-–—[]():|"
_FRONT_MATTER = re.compile(r"\A---\n(?:[^\n]*\n){0,50}?---(?:\n|\Z)")
_RULE = re.compile(r"\s*(?:[-=*_] ?){3,}")
_WORD = r"[^\W\d]{2,12}\.?"
_DAY = r"\d\d?(?:\.|st|nd|rd|th|er)?"
# 15 March 2024, 15 de marzo de 2024 or March 15th, 2024; the year may be missing.
_NAMED_DATE = rf"(?:{_DAY} (?:(?:of|de) )?{_WORD}|{_WORD} {_DAY}(?!\d))(?:,? (?:de )?(?P<year>\d{{4}}))?"
_CLOCK = r"(?:(?:,? (?:at |um )?|T)\d\d?:\d\d(?::\d\d)?(?: ?[AaPp]\.?[Mm]\.?)?(?: [A-Z]{3,4}\b|Z)?)?"
_HEADING = re.compile(
    rf"(?:{_WORD}[,:]? (?:den |the |le )?)??(?P<date>(?:(?P<numeric>{NUMERIC_DATE})|{_NAMED_DATE}){_CLOCK})(?P<rest>.*)"
)
_TITLE = re.compile(r"[.,]?\s*(?:[-–—:|\]*(（]|$)")
_IN_NAME = re.compile(
    r"(?<!\d)(?:(?P<year>(?:19|20)\d\d)[-_./ ]?(?P<month>0[1-9]|1[0-2]|(?<=\D)[1-9](?=\D))[-_./ ]?"
    r"(?P<day>[0-3]\d|(?<=\D)[1-9])|(?P<other>\d\d?[-_.]\d\d?[-_.](?:19|20)\d\d))(?!\d)"
)
_ABOUT_TIME = re.compile(
    r"\d{4}.*|\d\d?(?:\W.*)?|(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(?:uary|ruary|ch|il|e|y|ust|tember|ober|ember)?"
)


def read_diary(source: Source) -> Table | None:
    """An entry for each date heading; None if the text has none near its top."""
    heading = partial(_heading, TimeReader())
    body = _FRONT_MATTER.sub("", "".join(source.sample))
    top = [line.rstrip() for line in body.split("\n") if line.strip() and not _RULE.fullmatch(line)][:4]
    if not any(map(heading, top)):
        return None

    def rows() -> Iterator[Row]:
        for place, (date, title), lines in blocks(source, heading):
            text = "\n".join([title, *(line for line in lines if not _RULE.fullmatch(line))]).strip()
            yield Row({"date": date, "text": text}, place, bool(text))

    above = [] if heading(top[0]) else [f"{source.name}: what stands above the first date was taken as a title."]
    return Table(source.name, ["date", "text"], rows, above, "a diary with a date over each entry", is_whole=True)


def _heading(times: TimeReader, line: str) -> tuple[str, str] | None:
    """The date and the title of a line that opens an entry. A sentence that begins with a date does not."""
    found = _HEADING.fullmatch(line.lstrip(_DECORATION).replace("\t", " "))
    if not found or not (line.startswith(("#", "[")) or _TITLE.match(found["rest"])):
        return None
    title, has_year = found["rest"].lstrip(_DECORATION + ".,").rstrip("#*= "), found["numeric"] or found["year"]
    is_listed = line.lstrip().startswith(("- ", "* "))
    if is_listed or (title and not has_year and not line.startswith("#")):
        return None
    is_date = times.read(found["date"]) if has_year else _has_month_name(times, found["date"])
    return (found["date"], title) if is_date else None


def _has_month_name(times: TimeReader, text: str) -> bool:
    time = times.read(f"{text} 2000") if not re.match(r"(?i)(day|week|part|step|page|chapter) ", text) else None
    return time is not None


def date_in_name(source: Source, times: TimeReader) -> str | None:
    """As in 2024-03-15 Beach.md, 15.03.2024.txt, 2024/03/15.md or March 15, 2024.docx."""
    path = PurePath(source.name)
    found = _IN_NAME.search(path.stem) or _IN_NAME.fullmatch("/".join(path.with_suffix("").parts[-3:]))
    if found:
        date = (
            found["other"].replace("_", "-")
            if found["other"]
            else "{year}-{month:0>2}-{day:0>2}".format(**found.groupdict())
        )
        return date if times.read(date) else None
    heading = _heading(times, f"# {path.stem}")
    return heading[0] if heading and times.read(heading[0]) else None


def dated_files(name: str, entries: Iterable[tuple[str, str, Source]]) -> Table:
    """One diary of (date, name, file). Each folder that is not a year or a month is a person's."""
    entries = list(entries)
    folders = [
        [part for part in PurePath(file).parent.parts if not _ABOUT_TIME.fullmatch(part)] for _, file, _ in entries
    ]
    shared = next(
        (at for at, parts in enumerate(zip(*folders, strict=False)) if len(set(parts)) > 1), min(map(len, folders))
    )
    people = ["/".join(parts[shared:]) or "." for parts in folders]
    columns = ["file", *["person"] * (len(set(people)) > 1), "date", "text"]

    def rows() -> Iterator[Row]:
        for (date, file, source), person in zip(entries, people, strict=True):
            [row] = read_text(source)
            text = _FRONT_MATTER.sub("", row.values["text"]).strip()
            values = {"file": file, "person": person, "date": date, "text": text}
            yield Row({column: values[column] for column in columns}, file, bool(text))

    return Table(name, columns, rows, kind="a diary of dated files", is_whole=True)
