import pytest
from opened import opened


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        (tmp_path / "chat.txt").write_text(content, encoding="utf-8")
        return list(opened(tmp_path / "chat.txt", **options))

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


@pytest.mark.parametrize(
    "opening",
    [
        "**{}:** ",
        "**{}**: ",
        "10:15:22 From {} to Everyone: ",
        "10:15:22 From  {}  to  Cem (Direct Message):\n\t",
        "2024/3/12 下午3:15 - {}: ",
        "{}, [12.03.2024 10:15]\n",
        "[3/12/2024 10:15 AM] {}\n",
        "{} — Today at 10:15 AM\n",
        "{}  [10:15 AM]\n",
        "{}  0:15\n",
    ],
)
def test_dressed_names_and_names_above_their_messages(read, opening):
    said = [("Ana Lopez", "See you at 10:30"), ("ben", "No, sorry.\nI can't!"), ("Ana Lopez", "ok")]
    assert turns(read("".join(f"{opening.format(name)}{text}\n\n" for name, text in said))) == said


def test_irc_names(read):
    assert turns(read("[10:15] <ana> hi: you\n[10:16] <@ben> yo\n")) == [("ana", "hi: you"), ("ben", "yo")]


@pytest.mark.parametrize("name", ["Customer (Ana Lopez, order 123)", "Dr. Maria de la Cruz"])
def test_a_long_name_is_a_name_and_a_long_clause_is_not(read, name):
    said = [(name, "It broke!"), ("Agent", "Sorry\nHere is what I would try first: a restart"), (name, "No")]
    assert turns(read("".join(f"{speaker}: {text}\n" for speaker, text in said))) == said


def test_a_known_speaker_needs_no_space_after_the_colon(read):
    rows = read("Ben: Hi\nAna: How old?\nBen:42\nAna: Oh\nBen:(sighs) ok\n")
    assert turns(rows)[2::2] == [("Ben", "42"), ("Ben", "(sighs) ok")]


def test_whatsapp_notices_are_not_spoken(read):
    ios = "[12/03/24, 10:15:00] Trip: \u200eMessages are encrypted.\n[12/03/24, 10:15:09] Ana: Hi\n"
    assert [row.spoken for row in read(ios)] == [False, True]
    android = '1/2/24, 10:14 - Ana changed the group name to "Trip: Rome"\n1/2/24, 10:15 - Ana: Plan\n[11:00] lunch\n'
    assert turns(read(android)) == [
        (None, 'Ana changed the group name to "Trip: Rome"'),
        ("Ana", "Plan\n[11:00] lunch"),
    ]


def test_a_title_is_no_header_in_a_file_without_a_suffix(tmp_path):
    (tmp_path / "chat").write_text("Transcript\nAna: Hi\nBen: Bye\n")
    assert turns(opened(tmp_path / "chat")) == [("Ana", "Hi"), ("Ben", "Bye")]


@pytest.mark.parametrize(("name", "remedy"), [("chat.gz", "Unpack"), ("chat.html", "plain text")])
def test_an_export_of_another_kind_gets_its_remedy(save, name, remedy):
    with pytest.raises(ValueError, match=remedy):
        opened(save("<p>Ana: Hi</p>", name))


@pytest.mark.parametrize("names", [("Note", "Note"), ("Mum", "Mum"), ("Mum", "Verdict")])
@pytest.mark.parametrize("first", [0, 1, 30])
def test_two_colons_among_many_lines_join_none(read, names, first):
    lines = [f"Line number {n}" for n in range(100)]
    lines[first], lines[50] = (f"{name}: it rained" for name in names)
    assert turns(read("\n".join(lines))) == [(None, line) for line in lines]


def test_long_messages_of_two_people_are_a_transcript(read):
    said = [(name, "\n".join(["and so on"] * 20)) for name in ["Ana", "Ben"] * 2]
    assert turns(read("".join(f"{name}: {text}\n" for name, text in said))) == said
