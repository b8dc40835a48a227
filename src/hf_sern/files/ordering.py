"""The order in which a dialog's rows, or a person's, are read: by position, then by time, else as they stand."""

import math
from array import array
from collections.abc import Callable, Sequence
from itertools import pairwise

from .items import Item, ItemReader
from .times import DATE_ORDERS, DAY_FIRST, MONTH_FIRST, TimeReader

Rows = Sequence[int]
_ONE_SITTING = 6 * 3600  # clocks further apart may belong to different days


class Ordering:
    """Keeps three numbers of each row, and sorts rows by them once all are in."""

    def __init__(self, reader: ItemReader, in_order: bool, place: Callable[[int], str]) -> None:
        self.reader, self.in_order, self.place = reader, in_order, place
        self.date_order: str = reader.options.get("date_order") or DAY_FIRST
        if self.date_order not in DATE_ORDERS:
            raise ValueError(f"date_order is {' or '.join(DATE_ORDERS)}, not {self.date_order!r}.")
        self.dates_are_guessed = False  # nothing tells day from month, though the order does not depend on it
        self.has_positions = self.has_times = False
        self.unread_times: list[int] = []
        self._clock = TimeReader()
        self._is_date = reader.counts_days
        self._has_dates = self._has_clocks = False
        self._positions = array("d")
        self._times = {order: array("d") for order in DATE_ORDERS}

    def add(self, item: Item) -> None:
        self._positions.append(math.nan if item.position is None else item.position)
        self.has_positions |= item.position is not None
        if not self.reader.time_columns:
            return
        time = self._clock.read(item.time, self._is_date)
        if time:
            self.has_times = True
            self._has_dates |= time.has_date
            self._has_clocks |= not time.has_date and ":" in str(item.time)
        elif item.time is not None and str(item.time).strip() and not item.silent:
            if any(self.reader.options.get(f"{role}_column") for role in ("time", "date")):
                raise ValueError(f"{item.place}: {item.time!r} is not a date or a time. Write it as 2024-03-15 10:15.")
            self.unread_times.append(len(self._positions) - 1)
        self._times[DAY_FIRST].append(time.day_first if time else math.nan)
        self._times[MONTH_FIRST].append(time.month_first if time else math.nan)

    def time_of(self, item: Item) -> str | None:
        """An item's time as ISO 8601 text, once it is settled which of day and month comes first."""
        return self._clock.iso(item.time, self.date_order, self._is_date) if self.has_times else None

    def sort(self, groups: list[Rows]) -> list[Rows]:
        task = self.reader.task
        self.settle_dates(
            groups, (task.reads_dialogs or task.reads_people) and not (self.in_order or self.has_positions)
        )
        ordered = self._by_time(groups, self.date_order) if self.has_times else groups
        if self.has_positions:
            return [self._by_position(rows, by_time) for rows, by_time in zip(groups, ordered, strict=True)]
        return ordered

    def _by_position(self, rows: Rows, by_time: Rows) -> Rows:
        position = self._positions
        numbered = [row for row in rows if not math.isnan(position[row])]
        step_back = next((now for before, now in pairwise(numbered) if position[now] < position[before]), None)
        if step_back is not None and len({position[row] for row in numbered}) < len(numbered):
            raise ValueError(
                f"{self.place(step_back)}: the numbering of the rows goes back and repeats, so their order is unclear. "
                "Name the column that tells dialogs apart with --dialog_column (for people, --person_column), or pass "
                "--position_column '' to read the rows as they stand."
            )
        if len(numbered) == len(rows):
            return sorted(by_time, key=position.__getitem__)
        if step_back is not None:
            bare = next(row for row in rows if math.isnan(position[row]))
            raise ValueError(
                f"{self.place(bare)}: the row has no position, and the others are out of order. Fill it in, or pass "
                "--position_column '' to read the rows as they stand."
            )
        return rows if numbered else by_time

    def _by_time(self, groups: list[Rows], order: str) -> list[Rows]:
        """Where the newest row comes first, so does the newer of two with the same time."""
        times = [self._filled(rows, order) for rows in groups]
        forward, back = _steps(times)
        is_chat = self.reader.task.reads_dialogs and not self._has_dates
        ordered: list[Rows] = []
        for rows, own in zip(groups, times, strict=True):
            # A chat's own order is right even when the clocks change, and bare clocks may pass midnight.
            if self.in_order or (self._has_clocks and not (is_chat and max(own) - min(own) <= _ONE_SITTING)):
                ordered.append(rows[::-1] if back > 1 and not forward else rows)
            elif not back:
                ordered.append(rows)
            else:
                places = range(len(rows))
                ordered.append(
                    [rows[at] for at in sorted(places[::-1] if back > forward else places, key=own.__getitem__)]
                )
        return ordered

    def _filled(self, rows: Rows, order: str) -> list[float]:
        """A row without a time stays beside the one above it."""
        times = [self._times[order][row] for row in rows]
        last = next((time for time in times if time == time), 0.0)
        return [last := time if time == time else last for time in times]

    def settle_dates(self, groups: list[Rows], matters: bool) -> None:
        """Whether the day or the month comes first. Doubt is an error only if the order of the rows `matters`."""
        day_first, month_first = self._times.values()
        if day_first.tobytes() == month_first.tobytes():
            return
        impossible = {DAY_FIRST: _first_gap(day_first, month_first), MONTH_FIRST: _first_gap(month_first, day_first)}
        wanted = [chosen] if (chosen := self.reader.options.get("date_order")) else DATE_ORDERS
        possible = [order for order in wanted if impossible[order] is None]
        if not possible and matters:
            found = " and ".join(f"{self.place(impossible[order] or 0)} is not {order}" for order in wanted)
            raise ValueError(
                f"Day and month do not stand in one order: {found}. Write the dates as 2024-03-15, or pass "
                "--position_column '' to read the rows as they stand."
            )
        possible = possible or list(wanted)
        self.date_order = possible[0] if len(possible) == 1 else self._likelier_order(groups, matters)

    def _likelier_order(self, groups: list[Rows], matters: bool) -> str:
        times = {order: [self._filled(rows, order) for rows in groups] for order in DATE_ORDERS}
        steps = {order: _steps(times[order]) for order in DATE_ORDERS}
        is_sorted = [order for order, (forward, back) in steps.items() if not back or not (forward or self.in_order)]
        if len(is_sorted) == 1:
            return is_sorted[0]
        orders = (map(list, self._by_time(groups, order)) for order in DATE_ORDERS)
        for one, other in zip(*orders, strict=True) if matters else ():
            if one != other:
                row = next(row for row, rival in zip(one, other, strict=True) if row != rival)
                raise ValueError(
                    f"{self.place(row)}: day and month cannot be told apart in these dates, and the order of the rows "
                    "depends on it. Pass --date_order dmy (day first) or --date_order mdy (month first)."
                )
        self.dates_are_guessed = True  # days that follow one another are likelier than the same day of each month
        return min(DATE_ORDERS, key=lambda order: sum(max(own) - min(own) for own in times[order]))


def _first_gap(times: Sequence[float], others: Sequence[float]) -> int | None:
    """The first row that has a time only if it is read the other way."""
    return next((row for row, time in enumerate(times) if math.isnan(time) and not math.isnan(others[row])), None)


def _steps(groups: list[list[float]]) -> tuple[int, int]:
    """How often time goes forward from one row to the next, and how often back."""
    forward = back = 0
    for times in groups:
        for before, now in pairwise(times):
            forward += now > before
            back += now < before
    return forward, back
