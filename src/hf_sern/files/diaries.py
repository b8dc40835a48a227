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
_DATE_FIELD = re.compile(r"""^(?:date|created) ?: *["']?([^"'\n]+)""", re.IGNORECASE | re.MULTILINE)
_DAY_ONE_FIELD = re.compile(r"\t[^\W\d]+:\t.*")  # the weather and the place, in its text export
_MONTH_HEADING = re.compile(r"#+ (?:[^\W\d]{3,10} )?\d{4}|#+ [^\W\d]{3,10}")  # with no text under it
_RULE = re.compile(r"\s*(?:[-=*_] ?){3,}")
_WORD = r"[^\W\d]{2,12}\.?"
_DAY = r"\d\d?(?:\.|st|nd|rd|th|er)?"
# 15 March 2024, 15 de marzo de 2024 or March 15th, 2024; the year may be missing.
_NO_NUMBERS = r"(?![./-]?\d|\W{2,3}\d+[./-]\d)"  # as follow "Mon 3" in "Mon 3/11/24", and "Day 3" in "Day 3: 3/11/24"
_NAMED_DATE = rf"(?:{_DAY} (?:(?:of|de) )?{_WORD}|{_WORD} {_DAY}{_NO_NUMBERS})(?:,? (?:de )?(?P<year>\d{{4}}))?"
# What a language puts after a date: "year", or the day of the week.
_AFTER_DATE = r"(?: ?[гр]\.| года| r\.)?(?: ?[(（][^\W\d]{1,9}\.?[)）]| ?(?:星期|周).| ?.曜日| ?.요일)?"
_ZONE = r"(?: [A-Z]{3,4}\b(?:[+-]\d\d?(?::\d\d)?)?|Z)?"
_CLOCK = rf"(?:(?:,? (?:at |um |à )?|T)\d\d?:\d\d(?::\d\d)?(?:\s?[AaPp]\.?[Mm]\.?)?{_ZONE})?"
_HEADING = re.compile(
    rf"(?:{_WORD}(?:[,:]? | \d{{1,4}}(?: [-–—]|[:,]) )(?:den |the |le )?)??"
    rf"(?P<day>(?P<numeric>{NUMERIC_DATE})|{_NAMED_DATE}){_AFTER_DATE}(?P<clock>{_CLOCK})(?P<rest>.*)"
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
            while lines and (not lines[-1] or _MONTH_HEADING.fullmatch(lines[-1])):
                lines.pop()
            own = (line for line in lines if not (_RULE.fullmatch(line) or _DAY_ONE_FIELD.fullmatch(line)))
            text = "\n".join([title, *own]).strip()
            yield Row({"date": date, "text": text}, place, bool(text))

    above = [] if heading(top[0]) else [f"{source.name}: what stands above the first date was taken as a title."]
    return Table(source.name, ["date", "text"], rows, above, "a diary with a date over each entry", is_whole=True)


def _heading(times: TimeReader, line: str) -> tuple[str, str] | None:
    """The date and the title of a line that opens an entry. A sentence that begins with a date does not."""
    found = _HEADING.fullmatch(line.lstrip(_DECORATION).replace("\t", " "))
    if not found:
        return None
    starts_a_line = found["numeric"] and line.startswith(found["day"]) and found["rest"].lstrip()[:1].isupper()
    if not (line.startswith(("#", "[")) or starts_a_line or _TITLE.match(found["rest"])):
        return None
    title, has_year = found["rest"].lstrip(_DECORATION + ".,").rstrip("#*= "), found["numeric"] or found["year"]
    is_listed = line.lstrip().startswith(("- ", "* "))
    if is_listed or (title and not has_year and not line.startswith("#")):
        return None
    date = found["day"] + found["clock"]
    return (date, title) if (times.read(date) if has_year else _has_month_name(times, date)) else None


def _has_month_name(times: TimeReader, text: str) -> bool:
    time = times.read(f"{text} 2000") if not re.match(r"(?i)(day|week|part|step|page|chapter) ", text) else None
    return time is not None


def date_in_name(source: Source, times: TimeReader) -> str | None:
    """As in 2024-03-15 Beach.md, 15.03.2024.txt, 2024/03/15.md, 2024/March/15.md or March 15, 2024.docx."""
    path = PurePath(source.name)
    found = _IN_NAME.search(path.stem) or _IN_NAME.fullmatch("/".join(path.with_suffix("").parts[-3:]))
    if found:
        date = (
            found["other"].replace("_", "-")
            if found["other"]
            else "{year}-{month:0>2}-{day:0>2}".format(**found.groupdict())
        )
        return date if times.read(date) else None
    year, month = ["", "", *path.parent.parts][-2:]
    by_folders = f"{path.stem} {month} {year}" if path.stem.isdecimal() and year.isdecimal() else path.stem
    heading = _heading(times, f"# {by_folders}")
    return heading[0] if heading and times.read(heading[0]) else None


def date_in_front_matter(source: Source, times: TimeReader) -> str | None:
    """As Obsidian and blogs keep it."""
    front = _FRONT_MATTER.match("".join(source.sample))
    return next((date.strip() for date in _DATE_FIELD.findall(front[0] if front else "") if times.read(date)), None)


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
            diary = read_diary(source.afresh())
            [row] = diary if diary and not diary.notes else read_text(source)
            text = _FRONT_MATTER.sub("", row.values["text"]).strip()
            values = {"file": file, "person": person, "date": date, "text": text}
            yield Row({column: values[column] for column in columns}, file, bool(text))

    return Table(name, columns, rows, kind="a diary of dated files", is_whole=True)
