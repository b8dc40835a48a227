"""CSV, TSV and Excel."""

import csv
import io
from datetime import datetime

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from opened import opened

from hf_sern.files import cell_key

HEADER = ["dialog", "speaker", "text"]
ROWS = [
    ["007", "Zoë", 'Well, she said "no";\nthen left'],
    ["7", "Ben", "NA"],
    ["007", "Ana", "42"],
    ["7", "Cy", "null"],
]


def written(rows=(HEADER, *ROWS), **dialect):
    stream = io.StringIO()
    csv.writer(stream, **{"lineterminator": "\n", **dialect}).writerows(rows)
    return stream.getvalue()


def cells(path, **options):
    return [list(row.values.values()) for row in opened(path, **options)]


SAVED_AS = {
    "clean": written(),
    "mark": written().encode("utf-8-sig"),
    "utf-16": written(delimiter="\t").encode("utf-16"),
    "crlf": written().replace("\n", "\r\n"),
    "cr": written().replace("\n", "\r"),
    "semicolons": written(delimiter=";"),
    "code fence": f"```csv\n{written()}```\n",
    "sep line": "sep=;\n" + written(delimiter=";"),
    "title": 'Transcript\n\n"Exported, by Ana",today,,\n' + written(),
    "empty rows": written([[], HEADER, ["", "", ""], *ROWS, [], [" "]]),
    "trailing delimiter": written([*row, ""] for row in [HEADER, *ROWS]),
    "joined": written([HEADER, *ROWS[:2]]).encode("utf-8-sig") + written([HEADER, *ROWS[2:]]).encode("utf-8-sig"),
    "padded header": written([["dialog ", " speaker", "text "], *ROWS]),
}


@pytest.mark.parametrize("name", ["chats.csv", "chats.txt"])
@pytest.mark.parametrize("form", SAVED_AS)
def test_a_file_as_people_save_it_reads_like_a_clean_one(save, form, name):
    path = save(SAVED_AS[form], name)
    assert opened(path).columns == HEADER
    assert cells(path) == ROWS


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(st.lists(st.text('ab,;\t|"\n =é😭', max_size=8), min_size=1, max_size=5), st.sampled_from(",;|"))
def test_any_text_survives(tmp_path_factory, texts, delimiter):
    path = tmp_path_factory.getbasetemp() / "any.csv"
    rows = [["d", "Ana", text] for text in texts]
    path.write_text(written([HEADER, *rows], delimiter=delimiter), encoding="utf-8")
    assert cells(path) == rows


def test_places_count_lines_and_a_title_is_reported(save):
    table = opened(save("Monday\n" + written()))
    assert [row.place.rpartition("/")[2] for row in table][:2] == ["chats.csv, line 3", "chats.csv, line 5"]
    assert "title" in table.notes[0]


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ('speaker, text\nAna, "Hi, you"\n', [["Ana", "Hi, you"]]),
        ("text\nHi, you\ntext\n", [["Hi, you"], ["text"]]),
        ("speaker,text,label\nAna,Hi\n", [["Ana", "Hi", ""]]),
        (",text\n0,Hi\n", [["0", "Hi"]]),
        ("speaker,text\nAna,Hi\nname,message\n", [["Ana", "Hi"], ["name", "message"]]),
        ("wer;was\nAna;Ja, gut, danke\n", [["Ana", "Ja, gut, danke"]]),
        ("speaker;text\nAna;a, b, message, name, id\n", [["Ana", "a, b, message, name, id"]]),
        ('speaker\ttext\nAna\t"Hi\nBen\tbye"\n', [["Ana", '"Hi'], ["Ben", 'bye"']]),
        ('speaker\ttext\nAna\t"Hi" he said\n', [["Ana", '"Hi" he said']]),
        ('speaker\ttext\nAna\t"a ""b"""\n', [["Ana", 'a "b"']]),
        ("Transcript\nwer,text\nAna,Hi\n", [["Ana", "Hi"]]),
    ],
)
def test_typed_by_hand(save, content, expected):
    assert cells(save(content)) == expected


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("speaker,text\nAna,Hi\nZoë,Hi\n".encode("cp1252"), "line 3.*--encoding"),
        ("speaker,text\nAna,Hi, you\n", "line 2.*quotes"),
        ("speaker,text\nAna,Hi\nthere\n", "line 3.*line break"),
        ('speaker,text\nAna,"Hi\nBen,Bye\n', "line 2.*quoted cell"),
        ("speaker,text\nAna,H\0i\n", "line 2.*NUL"),
        ("text,text\na,b\n", "two columns are called 'text'"),
        ("\n\n", "empty"),
        (b"\xd0\xcf\x11\xe0 an old workbook", "Save it as .xlsx"),
        (b"PK\3\4 cut off", "Excel"),
        (b"PAR1 cut off", "Parquet"),
    ],
)
def test_refusals_name_the_place_and_the_cause(save, content, message):
    with pytest.raises(ValueError, match=f"chats.csv.*{message}"):
        cells(save(content))


def test_options_settle_what_cannot_be_told(save):
    path = save("Liste~heute\nwer~was\nZoë~Hi\n".encode("cp1252"))
    assert cells(path, encoding="cp1252", delimiter="~", text_column="Was") == [["Zoë", "Hi"]]
    with pytest.raises(ValueError, match="not a known text encoding"):
        cells(path, encoding="klingon")


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return book


def test_excel_finds_the_data_and_keeps_what_was_typed(tmp_path):
    path, day = tmp_path / "chats.xlsx", datetime(2024, 3, 1)
    rows = [
        ["Monday"],
        [],
        ["Dialog", "Text", "When"],
        [7, "=)", day],
        [],
        ["007", 42],
        [8, "a_x000D_\nb_xD83D__xDE22_", None, "x"],
    ]
    book = workbook(path, About=[["Made by Ana"]], Chats=rows)
    book["Chats"]["A4"].number_format = "000"
    book.save(path)
    assert cells(path) == [["007", "=)", day, None], ["007", 42, None, None], [8, "a\nb😢", None, "x"]]
    assert next(iter(opened(path))).place.endswith("chats.xlsx, sheet Chats, row 4")


def test_excel_does_not_choose_between_sheets_of_data(tmp_path):
    workbook(path := tmp_path / "chats.xlsx", May=[["text"], ["Hi"]], June=[["text"], ["Bye"]])
    with pytest.raises(ValueError, match=r"\['May', 'June'\] with --sheet"):
        opened(path)
    assert cells(path, sheet="june") == [["Bye"]]


def test_ids_agree_across_types_but_keep_their_zeros():
    assert [cell_key(cell) for cell in (7, 7.0, " 7", "7.0", "007", "NA", float("nan"))] == [*"7777", "007", "", ""]
