"""Pang and Lee's polarity dataset 2.0, as a stand-in for long narratives."""

import re
import zipfile
from pathlib import Path

from .builder import NarrativeBuilder, Source
from .reading import Readable, read_text, visible_files
from .schema import SENTIMENTS, Narrative

FOLDS = {"train": "0123456", "validation": "7", "test": "89"}
REVIEW = re.compile(r"(?:^|/)(?P<id>(?P<polarity>neg|pos)/cv(?P<fold>\d)\d+_\d+)\.txt$")


class MovieReviews(NarrativeBuilder):
    source = Source(
        title="Movie Reviews",
        credit="Pang and Lee (2004), A Sentimental Education: Sentiment Analysis Using Subjectivity Summarization "
        "Based on Minimum Cuts",
        licence="CC BY 4.0, as NLTK states",
        url="https://www.cs.cornell.edu/people/pabo/movie-review-data/",
    )
    layout = "NLTK's movie_reviews.zip, or a folder with that file or with neg/ and pos/ full of cv*.txt files"
    labels = SENTIMENTS

    def files(self, split: str) -> list[Path]:
        if self.root.is_file():
            return [self.root]
        found = self.find("pos", "movie_reviews/pos", "txt_sentoken/pos", "movie_reviews.zip")
        if found.is_file():
            return [found]
        return [path for path in visible_files(found.parent, "*/cv*.txt") if _match(path.as_posix(), split)]

    def read(self, split: str) -> list[Narrative]:
        files = self.files(split)
        if len(files) == 1 and files[0].suffix != ".txt":
            with zipfile.ZipFile(files[0]) as archive:
                return self._reviews({name: zipfile.Path(archive, name) for name in archive.namelist()}, split)
        return self._reviews({path.as_posix(): path for path in files}, split)

    def _reviews(self, files: dict[str, Readable], split: str) -> list[Narrative]:
        reviews = []
        for name in sorted(files):
            if match := _match(name, split):
                label = "positive" if match["polarity"] == "pos" else "negative"
                text = read_text(files[name])
                reviews.append(
                    Narrative(id=match["id"], person=match["id"], position=1, text=text, label=label, baseline=None)
                )
        if missing := set(SENTIMENTS) - {review["label"] for review in reviews}:
            raise self.not_found(f"it holds no {min(missing)} review for the {split} split")
        return reviews


def _match(name: str, split: str) -> re.Match[str] | None:
    match = REVIEW.search(name)
    return match if match and match["fold"] in FOLDS[split] else None
