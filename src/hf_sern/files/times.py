"""Times as people and programs write them: dates, clocks, offsets into a recording and counts of seconds."""

import math
import re
from datetime import UTC, date, datetime, time, timedelta, timezone
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

from .cells import cell_text, unmarked

DAY_FIRST, MONTH_FIRST = DATE_ORDERS = ("dmy", "mdy")

NUMERIC_DATE = r"(\d{1,4})([./-]|[年년]) ?(\d{1,2})(?:[./-]|[月월]) ?(\d{1,4})[日일]?"
_DATE = re.compile(rf"(?<![\d:]){NUMERIC_DATE}(?![\d:])")
_CLOCK = r"(?<![\d+.:])(\d{1,2})(?:%s)(\d\d)(?:(?:[:.]| min )(\d\d)(?!\d))?(?:[.,](\d+))?(?!\d)"
_COLON_CLOCK, _ANY_CLOCK = re.compile(_CLOCK % ":"), re.compile(_CLOCK.replace("+.:", "+:") % "[:.]| ?h ?")
_ZONE = re.compile(r"\s?(?:UTC|GMT)?([+-])([01]?\d)(?::?([0-5]\d)|(?<=[TC].\d)|(?<=[TC].\d\d))\b|\s?(?:Z|UTC|GMT)\b")
_AM = re.compile(r"(?<![^\W\d])(?:a\.?\s?m|vorm|ص|π\.?μ|ÖÖ|pagi|SA)\b|上午|早上|凌晨|清晨|午前|오전|पूर्वाह्न|सुबह", re.I)
_PM = re.compile(
    r"(?<![^\W\d])(?:p\.?\s?m|nachm|abends|mittags|tarde|noite|noche|م|μ\.?μ|ÖS|sore|malam|CH)\b"
    r"|下午|中午|[晚傍][上晚]|午後|오후|अपराह्न|दोपहर|शाम|रात",
    re.I,
)
_NAMED_MONTH = re.compile(r"(?=.*[^\W\d]{2})(?=.*\d{4}|\D*\d\d?\D+\d\d\D*$).{6,50}")
_EPOCH, _EXCEL_EPOCH = datetime(1970, 1, 1), datetime(1899, 12, 30)
_MIDNIGHT = time()
_FAILURES = 20  # a column that is not of dates is soon given up, since every failure has tried every language


class Time(NamedTuple):
    """Seconds to sort by. The two differ for 01/02/2024, and one is NaN for 13/02/2024. A clock alone has no date."""

    day_first: float
    month_first: float
    has_date: bool


class TimeReader:
    """Reads the times of one file."""

    def __init__(self) -> None:
        self._failures = 0
        self._named_date = lru_cache(4096)(self._read_named_date)

    def read(self, cell: Any, is_date: bool = False) -> Time | None:
        """None for what is no time. With `is_date`, a bare number counts days and not seconds."""
        found = self._readings(cell, is_date)
        if isinstance(found, tuple):
            first = _seconds(found[0])
            return Time(first, first if found[1] is found[0] else _seconds(found[1]), True)
        return None if found is None else Time(found, found, False)

    def iso(self, cell: Any, order: str, is_date: bool = False) -> str | None:
        """ISO 8601 text, in the time zone that the cell has; for a clock or an offset, as in 00:01:02."""
        found = self._readings(cell, is_date)
        if not isinstance(found, tuple):
            return None if found is None else offset_text(found)
        moment = found[order == MONTH_FIRST]
        return moment.isoformat(timespec="seconds").removesuffix("T00:00:00") if moment else None

    def _readings(self, cell: Any, is_date: bool) -> tuple[datetime | None, datetime | None] | float | None:
        if isinstance(cell, datetime):
            return cell, cell
        if isinstance(cell, timedelta):
            return cell.total_seconds()
        text = cell_text(cell)
        if not 0 < len(text) <= 80:
            return None
        try:
            if text[4:5] == "-" == text[7:8]:
                moment = datetime.fromisoformat(text)
                return moment, moment
            if ":" not in text:
                return _from_number(float(text), is_date)
        except ValueError, OverflowError:
            pass
        return self._from_text(unmarked(text))

    def _from_text(self, text: str) -> tuple[datetime | None, datetime | None] | float | None:
        numeric = _DATE.search(text)
        rest = text.replace(numeric[0], " ", 1) if numeric else text
        seconds, zone = None, None
        if clock := _COLON_CLOCK.search(rest) or (numeric and _ANY_CLOCK.search(rest)):
            after = rest[clock.end() :]
            if found := _ZONE.search(after):
                east = timedelta(hours=int(found[2] or 0), minutes=int(found[3] or 0))
                zone, after = timezone(-east if found[1] == "-" else east), after.replace(found[0], " ", 1)
            rest = f"{rest[: clock.start()]} {after}"
            seconds = _clock_seconds(clock, rest)
        if numeric:
            days = _numeric_date(*numeric.groups())
        elif clock and re.fullmatch(r"[2-7]\d{4}", words := _without_half_of_day(rest)):
            days = (_EXCEL_EPOCH.date() + timedelta(days=int(words)),) * 2
        elif named := self._named_date(words := _without_half_of_day(rest) if clock else rest):
            days = named, named
        else:
            return None if re.search(r"\w", words) else seconds  # "Monday 10:15" cannot be put in order
        since = timedelta(seconds=seconds or 0)
        day_first = datetime.combine(days[0], _MIDNIGHT, zone) + since if days[0] else None
        if days[1] is days[0]:
            month_first = day_first
        else:
            month_first = datetime.combine(days[1], _MIDNIGHT, zone) + since if days[1] else None
        return (day_first, month_first) if day_first or month_first else None

    def _read_named_date(self, text: str) -> date | None:
        if self._failures >= _FAILURES or not _NAMED_MONTH.fullmatch(text):
            return None
        found = self._parser.get_date_data(text).date_obj
        self._failures = 0 if found else self._failures + 1
        return found.date() if found and 1 < found.year < 9000 else None

    @cached_property
    def _parser(self) -> Any:
        from dateparser.date import DateDataParser

        return DateDataParser(settings={"STRICT_PARSING": True, "PARSERS": ["absolute-time"]})


def offset_text(seconds: float) -> str:
    """
    >>> offset_text(62.5)
    '00:01:02'
    """
    minutes, rest = divmod(int(seconds), 60)
    return f"{minutes // 60:02}:{minutes % 60:02}:{rest:02}"


def unix_time(seconds: float) -> str | None:
    """Seconds since 1970, or milliseconds, as ISO 8601 text."""
    seconds = seconds / 1000 if seconds >= 1e11 else seconds
    return datetime.fromtimestamp(seconds, UTC).isoformat() if 0 < seconds < 1e10 else None


def _seconds(moment: datetime | None) -> float:
    """A time without a zone counts as UTC, so that the machine's own zone changes nothing."""
    if moment is None:
        return math.nan
    return moment.timestamp() if moment.tzinfo else (moment - _EPOCH).total_seconds()


def _from_number(number: float, is_date: bool) -> tuple[datetime, datetime] | float | None:
    if not 0 <= number < 1e19:
        return None
    if number >= 1e8:
        while number >= 1e11:  # milliseconds, microseconds or nanoseconds
            number /= 1000
        moment = datetime.fromtimestamp(number, UTC)
    elif 19_000_101 <= number <= 21_001_231:
        moment = datetime.strptime(str(int(number)), "%Y%m%d")
    elif is_date and 20_000 < number < 80_000:  # a spreadsheet's date that has lost its format
        moment = _EXCEL_EPOCH + timedelta(days=number)
    else:
        return None if is_date else number  # 3 may be the day of a study, or of any month
    return moment, moment


def _clock_seconds(clock: re.Match[str], rest: str) -> float:
    hour = int(clock[1])
    if hour <= 12 and rest.strip(" ,") and ((is_pm := bool(_PM.search(rest))) or _AM.search(rest)):
        hour = hour % 12 + 12 * is_pm
    return hour * 3600 + int(clock[2]) * 60 + float(f"{clock[3] or 0}.{clock[4] or 0}")


def _without_half_of_day(text: str) -> str:
    return " ".join(_PM.sub("", _AM.sub("", text)).replace("Uhr", "").split()).strip(" ,")


@lru_cache(4096)
def _numeric_date(first: str, separator: str, second: str, third: str) -> tuple[date | None, date | None]:
    if len(first) == 4 or separator in "年년":
        return (_date(first, second, third),) * 2
    day_first, month_first = _date(third, second, first), _date(third, first, second)
    # Those who put the month first do not write dots, though a program may.
    return (day_first, day_first) if separator == "." and day_first else (day_first, month_first)


def _date(year: str, month: str, day: str) -> date | None:
    number = int(year) if len(year) > 2 else int(year) + (2000 if int(year) < 69 else 1900)
    try:
        return date(number, int(month), int(day)) if 1000 < number < 9000 else None
    except ValueError:
        return None
