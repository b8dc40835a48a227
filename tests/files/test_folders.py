"""Folders, zips, uploads and standard input."""

import io
import sys
import tempfile
import zipfile

import openpyxl
import pytest

from hf_sern.files import Source, archives, excel, open_tables, read, spool, word


def test_a_folder_gives_its_files_in_natural_order_and_tells_what_it_left_out(save):
    files = dict.fromkeys(("10.txt", "2.CSV", "._2.txt", "~$open.xlsx", "photo.jpg", "old/1.txt"), "text\nHi\n")
    save({"a.txt": "Ida: Hi", "__MACOSX/._a.txt": b"\0"}, "chats/3.zip")
    notes = []
    tables = open_tables([save(files, "chats/")], {}, tell=notes.append)
    assert [table.name.partition("chats/")[2] for table in tables] == ["2.CSV", "3.zip/a.txt", "10.txt", "old/1.txt"]
    assert notes[0].endswith("left out 1 files of other kinds, such as photo.jpg.")


def workbook():
    book, stream = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["text"])
    book.active.append(["Hi"])
    book.save(stream)
    return stream.getvalue()


@pytest.mark.parametrize("kind", ["text", "workbook", "zip"])
def test_bytes_without_a_name_are_told_by_their_content_and_leave_no_file(save, kind, monkeypatch, tmp_path):
    content = {"text": b"Ida: Hi", "workbook": workbook(), "zip": save({"a.xlsx": workbook()}, "a.zip").read_bytes()}[
        kind
    ]
    (folder := tmp_path / "temporary").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content)))
    for table in open_tables(["-", Source.of_bytes(content, "upload")], {}):
        assert [row.values["text"] for row in table] == ["Hi"]
        assert sys.platform == "win32" or not list(folder.iterdir())


@pytest.mark.parametrize(
    ("name", "module", "limit"),
    [
        ("a.zip", archives, "MAX_UNPACKED_BYTES"),
        ("a.xlsx", excel, "MAX_UNPACKED_BYTES"),
        ("a.docx", word, "MAX_DOCUMENT_BYTES"),
    ],
)
def test_what_unpacks_past_the_limit_is_refused(save, monkeypatch, name, module, limit):
    monkeypatch.setattr(module, limit, 1000)
    content = save({"a.txt": "Ida: Hi\n" * 200}, "made.zip").read_bytes()
    with pytest.raises(ValueError, match=f"{name}.*unpacks to more than 1,000 bytes"):
        read(save(content, name))


def test_photos_do_not_count_towards_the_limit(dialogs, monkeypatch):
    monkeypatch.setattr(archives, "MAX_UNPACKED_BYTES", 1000)
    assert dialogs({"a.txt": "Ida: Hi", "a.jpg": bytes(5000)}, "a.zip") == [["Ida: Hi"]]


def test_zips_that_cannot_be_read(save):
    with zipfile.ZipFile(path := save(b"", "a.zip"), "w", zipfile.ZIP_BZIP2) as archive:
        archive.writestr("a.txt", "Ida: Hi")
    with pytest.raises(ValueError, match="another method"):
        read(path)
    with pytest.raises(ValueError, match="cannot be read as a zip file"):
        read(save(path.read_bytes()[:40], "cut.zip"))
    with pytest.raises(ValueError, match="holds no file that ends in"):
        read(save({"inner.zip": path.read_bytes()}, "outer.zip"))


def test_a_spool_is_a_list_wherever_its_values_lie(monkeypatch):
    monkeypatch.setattr(spool, "_BLOCK", 50)
    kept, values = spool.Spool(), [{"n": "x" * n} for n in range(40)]
    for value in values:
        kept.append(value)
        assert kept[len(kept) // 2] == values[len(kept) // 2]
    assert list(kept) == values
