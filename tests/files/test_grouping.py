"""Which rows belong together, and in which order."""

import logging

import pytest

from hf_sern.files import grouping, read


def table(header, *rows):
    return "".join(f"{row}\n" for row in (header, *rows))


@pytest.mark.parametrize(
    "content",
    [
        table("id,text", "1,a", "2,b", "3,c"),
        table("date,text,question", "2024-03-01,a,Why?", "2024-03-02,b,How?", "2024-03-03,c,Why?"),
        table("author,text", ",a", ",b", ",c"),
        "a\nb\nc\n",
    ],
)
def test_rows_stand_alone_when_nothing_marks_a_conversation(dialogs, content):
    assert dialogs(content, "rows.txt", "text") == [["a"], ["b"], ["c"]]
    assert dialogs(content, "rows.txt", "text", dialog_column="") == [["a", "b", "c"]]


def test_a_crowd_of_authors_is_no_conversation_but_a_meeting_with_guests_is(dialogs):
    crowd = [f"user{n},Hi" for n in range(20)]
    assert len(dialogs(table("author,text", *crowd, "USER1,Again"))) == 21
    assert len(dialogs(table("author,text", *crowd[:4]))) == 1
    assert len(dialogs(table("author,text", *crowd, *["Ida,Hi", "Jon,Ho"] * 30))) == 1


@pytest.mark.parametrize("column", ["case_id", "Case Number", "TicketNo", "interaction_id", "conversation_uuid"])
def test_usual_names_of_a_dialog(dialogs, column):
    assert dialogs(table(f"{column},text", "1,a", "2,b", "1.0,c"), key="text") == [["a", "c"], ["b"]]


@pytest.mark.parametrize(
    "header",
    [
        "Support Case ID,Created By,Sent,Body",
        "id,speaker,time,text",
        "order_id,from,sent_on,text",
        "Vorgang,Absender,Zeitstempel,Nachricht",
        "ID du ticket,Auteur,Horodatage,Texte",
    ],
)
def test_help_desks_own_names(dialogs, header):
    rows = "7,Jon,2024-03-15 10:16,b\n7,Ida,2024-03-15 10:15,a\n8,Kai,2024-03-15 10:15,c\n"
    assert dialogs(f"{header}\n{rows}") == [["Ida: a", "Jon: b"], ["Kai: c"]]


@pytest.mark.parametrize(("column", "them", "us"), [("Direction", "inbound", "outbound"), ("is_agent", "0", "1")])
def test_the_side_that_wrote_is_the_speaker_of_a_chat_without_names(dialogs, column, them, us):
    chat = table(f"chat_id,{column},text", f"1,{them},a", f"1,{them},b", f"1,{us},c")
    assert dialogs(chat, key="speaker") == [[them, them, us]]
    assert dialogs(chat, key="speaker", speaker_column="") == [[None] * 3]
    assert dialogs(table(f"chat_id,{column},author,text", f"1,{them},Ida,a"), key="speaker") == [["Ida"]]
    assert dialogs(table(f"{column},text", f"{them},a", f"{us},b"), key="text") == [["a"], ["b"]]


@pytest.mark.parametrize(("header", "is_told"), [("chat_id,side,text", True), ("chat_id,author,text", False)])
def test_it_is_said_when_speakers_are_taken_to_alternate(dialogs, caplog, header, is_told):
    with caplog.at_level(logging.INFO, "hf_sern"):
        dialogs(table(header, "1,x,a", "1,x,b"))
    assert ("two speakers alternate (--speaker_column" in caplog.text) == is_told


@pytest.mark.parametrize("ids", ["1234", "1212", "1123", "1111"])
def test_an_id_of_rows_is_no_dialog(dialogs, ids):
    assert len(dialogs("id,speaker,text\n" + "".join(f"{each},Ida,a\n" for each in ids))) == 1


@pytest.mark.parametrize("table", ["Created at,text\n45366.875,a\n", "date,time,text\n45366,9:00 pm,a\n"])
def test_an_excel_date_that_lost_its_format(dialogs, table):
    assert dialogs(table, key="time") == [["2024-03-15T21:00:00"]]


def test_ids_that_differ_in_case(dialogs, save):
    assert len(dialogs(table("case_id,text", "5003000000D8cuI,a", "5003000000D8cui,b"))) == 2
    with pytest.raises(ValueError, match=r"'c-1' .*line 2.* and 'C-1' .*line 3.* may be one dialog or two"):
        dialogs(table("case_id,text", "c-1,a", "C-1,b"))
    people = read(save(table("person,text", "Ana,a", "Bo,b", "ana,c", "Ana,d")), "state-of-mind")
    assert [person["narratives"] for person in people] == [["a", "c", "d"], ["b"]]


@pytest.mark.parametrize(
    "times",
    [
        ("2024-03-09T23:00:00+02:00", "2024-03-09T22:00:00Z", "2024-03-10 01:00"),
        ("31/01/2024 10:15", "01/02/2024 09:00", "02/02/2024 08:00"),
        ("1/31/24 9:15 PM", "2/1/24 12:05 AM", "2/1/24 12:05 PM"),
        ("2.1.2024", "1.2.2024", "1.10.2024"),
        ("Wed Jan 31 21:00:00 +0000 2024", "Thu Feb 01 09:00:00 +0000 2024", "Mon Apr 01 09:00:00 +0000 2024"),
        ("31. Januar 2024", "1. März 2024 09:00", "1. März 2024 10:00"),
        ("999999999", "1700000000000", "1700000001.5"),
        ("9.5", "10", "100"),
        ("9:58", "10:02", "10:11"),
        ("20240131", "20240201", "20241001"),
    ],
)
@pytest.mark.parametrize("order", [(2, 1, 0), (1, 2, 0), (0, 1, 2)])
def test_rows_are_read_by_their_times(dialogs, times, order):
    assert dialogs(table("speaker,time,text", *(f"Ida,{times[at]},{at}" for at in order)), key="text") == [
        ["0", "1", "2"]
    ]


def test_equal_times_follow_the_direction_of_the_file(dialogs):
    rows = ["1,2024-03-01 10:15,a", "1,2024-03-01 10:15,b", "1,2024-03-01 10:16,c", "2,2024-03-02,d", "2,2024-03-02,e"]
    assert dialogs(table("chat,time,text", *rows), key="text") == [["a", "b", "c"], ["d", "e"]]
    assert dialogs(table("chat,time,text", *rows[::-1]), key="text") == [["d", "e"], ["a", "b", "c"]]


def test_a_date_and_a_clock_in_two_columns_and_rows_without_either(dialogs, caplog):
    rows = ["Ida,2024-03-02,09:00,c", "Jon,2024-03-01,22:00,a", "Ida,,,b", "Jon,soon,,b2", "Ida,2024-03-02,10:00,d"]
    assert dialogs(table("speaker,date,time,text", *rows), key="text") == [["a", "b", "b2", "c", "d"]]
    assert "line 5: 'soon' is no time" in caplog.text
    with pytest.raises(ValueError, match="line 5: 'soon' is not a date"):
        dialogs(table("speaker,when,time,text", *rows), date_column="when")


def test_bare_clocks_may_pass_midnight(dialogs):
    assert dialogs(table("speaker,time,text", "Ida,23:58,a", "Jon,23:59,b", "Ida,00:01,c"), key="text") == [
        ["a", "b", "c"]
    ]


@pytest.mark.parametrize(
    ("header", "cells"),
    [("day,time", ["Mon,10:30", "Tue,10:15", "Wed,10:45"]), ("day,month", ["30,May", "1,June", "2,June"])],
)
def test_half_a_date_reorders_nothing(dialogs, header, cells):
    rows = (f"Ida,{cell},{text}" for cell, text in zip(cells, "abc", strict=True))
    assert dialogs(table(f"speaker,{header},text", *rows), key="text") == [["a", "b", "c"]]


def test_dates_that_order_nothing_are_never_refused(dialogs):
    assert len(dialogs(table("date,text", "13/02/2024,a", "02/14/2024,b", "soon,c"))) == 3


def test_a_position_outranks_a_time_unless_the_user_says_otherwise(dialogs):
    content = table("turn,time,text", "2,2024-03-01,a", "3,2024-03-03,c", "1,2024-03-02,b")
    assert dialogs(content, key="text") == [["b", "a", "c"]]
    assert dialogs(content, key="text", time_column="time", dialog_column="") == [["a", "b", "c"]]
    assert dialogs(content, key="text", position_column="", dialog_column="") == [["a", "c", "b"]]


def test_day_and_month_are_asked_for_only_when_it_matters(dialogs, caplog):
    content = table("speaker,date,text", "Ida,01/02/2024,a", "Jon,02/01/2024,b")
    with pytest.raises(ValueError, match=r"line \d: day and month cannot be told apart.*--date_order dmy"):
        dialogs(content)
    assert dialogs(content, key="text", date_order="dmy") == [["b", "a"]]
    assert dialogs(content, key="time", date_order="mdy") == [["2024-01-02", "2024-02-01"]]
    assert not caplog.text
    assert dialogs(content.replace("02/01", "01/03"), key="time") == [["2024-01-02", "2024-01-03"]]
    assert "read with the month first" in caplog.text
    with pytest.raises(ValueError, match=r"line 3 is not dmy and .*line 2 is not mdy"):
        dialogs(table("speaker,date,text", "Ida,13/02/2024,a", "Jon,02/14/2024,b"))


def test_replies_make_threads_even_without_times(dialogs):
    rows = ["c,t1_b,Ida,3", "x,t3_post,Kai,other", "b,t1_a,Jon,2", "a,,Ida,1", "p,q,Ida,loop", "q,p,Jon,loop"]
    assert dialogs(table("id,parent_id,author,body", *rows), key="text") == [
        ["1", "2", "3"],
        ["other"],
        ["loop", "loop"],
    ]


@pytest.mark.parametrize("header", ["text", "id,parent_id,text", "chat,date,text"])
def test_a_header_alone_is_refused(dialogs, header):
    with pytest.raises(ValueError, match="has no rows"):
        dialogs(table(header))


def test_a_speaker_is_spelled_as_at_first(dialogs):
    assert dialogs(table("speaker,text", "Zoë,a", "ZOE\u0308:,b", "zoë.,c"), key="speaker") == [["Zoë"] * 3]


def test_the_limit_on_speakers(dialogs, monkeypatch):
    monkeypatch.setattr(grouping, "MAX_SPEAKERS", 2)
    assert len(dialogs(table("speaker,text", "a,1", "b,2", "A,3"))) == 1
    with pytest.raises(ValueError, match=r"line 2: .* more than 2 speakers"):
        dialogs(table("speaker,text", "a,1", "b,2", "c,3"))


def test_how_a_file_was_read_is_told(dialogs, caplog):
    caplog.set_level(logging.INFO)
    dialogs(table("case_id,role,content,created_at", "1,user,b,2024-03-02", "1,system,a,2024-03-01", "2,user,c,"))
    assert caplog.messages[0].endswith(
        "chats.csv as a table: 2 turns in 2 dialogs by 'case_id', in the order of 'created_at'; "
        "no label for 1 notice or system message."
    )
