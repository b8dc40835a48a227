"""What all builders share: options, a cache keyed on content, and errors that say where a corpus is obtained."""

import hashlib
import logging
import os
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

from datasets import Dataset, DatasetDict, DatasetInfo, DownloadManager, Features, GeneratorBasedBuilder, SplitGenerator

from hf_sern.models.engine_heads import Head

from .reading import code_digest, digest, local_path
from .schema import MAIN, SPLITS, Dialog, Heads, Narrative, dialog_features, has_target, narrative_features, stored_row

logger = logging.getLogger(__name__)

# Each option's permitted values, the default first. No values: any is permitted, and the default is None.
Choices = dict[str, tuple[Any, ...]]


@dataclass(frozen=True)
class Source:
    """Who made a corpus, on what terms, and where its publisher offers it (None if nowhere)."""

    title: str
    credit: str
    licence: str
    url: str | None


class CorpusBuilder(GeneratorBasedBuilder):
    """A subclass names its `files` and can `read` them into rows whose labels are names."""

    source: ClassVar[Source]
    layout: ClassVar[str]  # what data_dir must hold, to follow "Expected"
    choices: ClassVar[Choices] = {}
    is_private: ClassVar[bool] = False  # then its rows stay in memory, and no cache gets a copy
    labels: Sequence[str]  # needed only once every split has been read

    def __init__(self, data_dir: str | os.PathLike[str], *, splits: Sequence[str] = SPLITS, **options: Any) -> None:
        requested = [splits] if isinstance(splits, str) else list(splits)
        if not requested or not set(requested) <= set(SPLITS):
            raise ValueError(f"splits must be some of {', '.join(SPLITS)}, not {requested}.")
        self.splits = [split for split in SPLITS if split in requested]
        self.options = self._checked(options)
        self.notes: list[str] = []
        if not data_dir:
            raise ValueError(f"{self.source.title} needs a data_dir. {self._directions()}")
        self.root = local_path(data_dir)
        if not self.root.exists():
            raise self.not_found("it does not exist")
        self._key = self._content_key()
        super().__init__(dataset_name=f"hf_sern_{type(self).__name__.lower()}", config_id=self._key)

    @property
    def heads(self) -> Heads:
        """What the rows have targets for. A subclass with more than one label for each declares its own."""
        return {MAIN: Head(labels=list(self.labels))}

    def files(self, split: str) -> list[Path]:
        """Every file that the split's rows depend on."""
        raise NotImplementedError

    def read(self, split: str) -> list[Any]:
        raise NotImplementedError

    def load(self) -> DatasetDict:
        if self.is_private:
            return DatasetDict({each.name: self._in_memory(each) for each in self._split_generators(None)})
        folder = Path(self._cache_dir_root, self.dataset_name)
        folder.mkdir(exist_ok=True)
        folder.chmod(0o700)  # a licence may forbid others to read it
        self.download_and_prepare()
        return self.as_dataset()

    def find(self, *names: str) -> Path:
        """The first of these that data_dir holds."""
        for name in names:
            if (self.root / name).exists():
                return self.root / name
        raise self.not_found(f"it holds no {names[0]}")

    def not_found(self, cause: str) -> FileNotFoundError:
        return FileNotFoundError(f"Cannot read {self.source.title} from {self.root}: {cause}. {self._directions()}")

    def note(self, count: int, what: str) -> None:
        """A number to report. It is logged once the files are read, and kept in the dataset's description."""
        if count:
            self.notes.append(f"{what}: {count:,}.")

    def _directions(self) -> str:
        offer = f" Its publisher offers it at {self.source.url}" if self.source.url else ""
        return f"Expected {self.layout}.{offer}"

    def _checked(self, given: dict[str, Any]) -> dict[str, Any]:
        if unknown := sorted(set(given) - set(self.choices)):
            known = ", ".join(self.choices) or "none"
            raise ValueError(f"Unknown option {', '.join(unknown)} for {self.source.title}. Its options: {known}.")
        options = {}
        for name, values in self.choices.items():
            value = given.get(name)
            # Compared as text, so that a value typed on a command line serves too.
            spellings = {str(choice).lower(): choice for choice in values}
            if values and value is not None and str(value).lower() not in spellings:
                raise ValueError(f"The option {name} must be one of {', '.join(spellings)}, not {value!r}.")
            options[name] = spellings.get(str(value).lower(), values[0]) if values else _as_text(value)
        return options

    def _content_key(self) -> str:
        files = [path for split in self.splits for path in self.files(split)]
        content = digest(files, self.root if self.root.is_dir() else self.root.parent)
        return hashlib.sha256(repr((code_digest(), content, self.splits, self.options)).encode()).hexdigest()[:32]

    def _info(self) -> DatasetInfo:
        source = self.source
        return DatasetInfo(citation=source.credit, license=source.licence, homepage=source.url or "")

    def _features(self) -> Features:
        raise NotImplementedError

    def _finish(self, split: str, rows: list[Any]) -> list[Any]:
        return rows

    def _split_generators(self, dl_manager: DownloadManager | None) -> list[SplitGenerator]:
        # All reading happens here: `datasets` hides the message of an error raised in _generate_examples.
        try:
            rows = {split: self._finish(split, self.read(split)) for split in self.splits}
        except (zipfile.BadZipFile, zlib.error) as error:
            raise ValueError(f"A zip file in {self.root} is damaged: {error}. {self._directions()}") from None
        if empty := [split for split in rows if not rows[split]]:
            raise ValueError(f"{self.root} has nothing in its {empty[0]} split. {self._directions()}")
        if self._content_key() != self._key:
            raise OSError(f"{self.root} changed while it was being read. Try again.")
        self.info.features = self._features()
        self.info.description = "\n".join(dict.fromkeys(self.notes))
        for note in self.info.description.splitlines():
            logger.warning("%s: %s", self.source.title, note)
        return [SplitGenerator(split, gen_kwargs={"rows": iter(rows[split])}) for split in rows]

    def _in_memory(self, split: SplitGenerator) -> Dataset:
        rows = [row for _, row in self._generate_examples(**split.gen_kwargs)]
        return Dataset.from_list(rows, self.info.features, self.info.copy(), split.name)


def _as_text(value: Any) -> str | None:
    return None if value is None else str(value)


class DialogBuilder(CorpusBuilder):
    choices: ClassVar[Choices] = {"drop_unlabelled": (False, True)}

    def _features(self) -> Features:
        return dialog_features(self.heads)

    def _finish(self, split: str, rows: list[Dialog]) -> list[Dialog]:
        labelled = [Dialog(id=row["id"], turns=list(filter(has_target, row["turns"]))) for row in rows]
        labelled = [row for row in labelled if row["turns"]]
        drop = self.options["drop_unlabelled"]
        self.note(len(rows) - len(labelled), f"{split} dialogs with no labelled turn, {'left out' if drop else 'kept'}")
        return labelled if drop else rows

    def _generate_examples(self, rows: Iterator[Dialog]) -> Iterator[tuple[int, dict[str, Any]]]:
        heads = self.heads
        return enumerate({**row, "turns": [stored_row(turn, heads) for turn in row["turns"]]} for row in rows)


class NarrativeBuilder(CorpusBuilder):
    def _features(self) -> Features:
        return narrative_features(self.heads)

    def _finish(self, split: str, rows: list[Narrative]) -> list[Narrative]:
        self.note(sum(not has_target(row) for row in rows), f"{split} narratives with no label, kept")
        return rows

    def _generate_examples(self, rows: Iterator[Narrative]) -> Iterator[tuple[int, dict[str, Any]]]:
        heads = self.heads
        return enumerate(stored_row(row, heads) for row in rows)
