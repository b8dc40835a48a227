"""A list on disk, so that a million rows need not fit in memory."""

import pickle  # only for what this process wrote: cells keep their types, such as dates
import tempfile
import weakref
from array import array
from collections.abc import Iterable, Iterator

_BLOCK = 1 << 18  # bytes that wait in memory, so a small file never reaches the disk


class Spool[Value]:
    """Its file has no name and is its owner's alone: not even a killed process leaves it behind."""

    def __init__(self, values: Iterable[Value] = ()) -> None:
        self._ends = array("q", [0])
        self._waiting = bytearray()
        self._written = 0
        for value in values:
            self.append(value)

    def append(self, value: Value) -> None:
        self._waiting += pickle.dumps(value, pickle.HIGHEST_PROTOCOL)
        self._ends.append(self._written + len(self._waiting))
        if len(self._waiting) > _BLOCK:
            self._write()

    def __len__(self) -> int:
        return len(self._ends) - 1

    def __getitem__(self, index: int) -> Value:
        start, end = self._ends[index], self._ends[index + 1]
        if start >= self._written:
            return pickle.loads(self._waiting[start - self._written : end - self._written])
        self._file.seek(start)
        return pickle.loads(self._file.read(end - start))

    def __iter__(self) -> Iterator[Value]:
        return map(self.__getitem__, range(len(self)))

    def _write(self) -> None:
        try:
            if not self._written:
                self._file = tempfile.TemporaryFile()  # noqa: SIM115 - lives as long as this spool
                weakref.finalize(self, self._file.close)
            self._file.seek(self._written)
            self._file.write(self._waiting)
            self._file.flush()
        except OSError as error:
            raise OSError(f"Cannot keep rows in the temporary folder ({error}). Set TMPDIR to one with room.") from None
        self._written += len(self._waiting)
        self._waiting.clear()
