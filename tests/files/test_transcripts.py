import pytest

from hf_sern.corpora.files import open_table


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        (tmp_path / "chat.txt").write_text(content, encoding="utf-8")
        return list(open_table(tmp_path / "chat.txt", **options))

    return read


def turns(rows):
    return [(row.values.get("speaker"), row.values["text"]) for row in rows]


@pytest.mark.parametrize(
    "opening",
    [
        "{}: ",
        "{}:",
        "{} : ",
        "[10:15] {}: ",
        "10:15:02 {}: ",
        "(00:01:02.500) {}: ",
        "12/03/2024, 10:15 - {}: ",
        "3/12/24, 9:15\u202fPM - {}: ",
        "\u200e[12.03.24, 10:15:02] {}: ",
        "[10:15, 12/03/2024] {}: ",
        "2024-03-12T10:15:02Z {}: ",
        "[Mar 12, 2024 at 9:15 a.m.] {}: ",
        "{} (10:15): ",
        "{} [2024-03-12 10:15]: ",
    ],
)
def test_names_and_times_as_apps_write_them(read, opening):
    said = [
        ("Ana María", "Meet at 10:30: ok?\nhttps://example.org"),
        ("+44 7700 900123", "No, text, sorry"),
        ("Amy", "ok"),
    ]
    assert turns(read("".join(f"{opening.format(name)}{text}\n" for name, text in said))) == said


def test_only_a_time_opens_a_message_in_a_timed_chat(read):
    rows = read(
        "1/2/24, 10:14 - Ana joined\n1/2/24, 10:15 - Ana: Hi\n\nPS: cake\n10:30 works for me\n2.50 each: cheap\n"
        "1/2/24, 10:16 - Ben: Yes\n"
    )
    message = "Hi\n\nPS: cake\n10:30 works for me\n2.50 each: cheap"
    assert turns(rows) == [(None, "Ana joined"), ("Ana", message), ("Ben", "Yes")]
    assert [(row.spoken, row.values["time"][-2:], row.place[-6:]) for row in rows] == [
        (False, "14", "line 1"),
        (True, "15", "line 2"),
        (True, "16", "line 7"),
    ]


def test_a_title_and_trailing_spaces_change_nothing(read):
    assert turns(read("Monday's call\n\nAna: Hi  \nthere \nBen: Bye\n")) == [("Ana", "Hi\nthere"), ("Ben", "Bye")]


def test_lines_without_names_are_turns(read):
    texts = ["Hi, you", "See you at 10:30", "10:30 it is: good", "Fine :)", "Bye"]
    assert turns(read("\n\n".join(texts))) == [(None, text) for text in texts]


def test_one_colon_among_plain_lines_is_not_guessed_at(read):
    content = "Look: a cat\nWhere?\nThere\n"
    with pytest.raises(ValueError, match=r"line 1: 'Look' may be a speaker.*--format"):
        read(content)
    assert len(read(content, format="lines")) == 3
    assert turns(read(content, format="transcript")) == [("Look", "a cat\nWhere?\nThere")]


@pytest.mark.parametrize(
    "story", ["Story\n\nDear diary: it rained, and rained.\nThen: sun.", "Well, story, time\nIt rained."]
)
def test_a_narrative_is_the_whole_file(read, story):
    assert turns(read(story + "\n", narratives=True)) == [(None, story)]
