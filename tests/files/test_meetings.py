"""Zoom, Teams, Otter, subtitles and speech recognition."""

import docx
import pytest

SAID = ["Ida de Wit: It sank.", "Jon: Plan: we swim.", "Ida de Wit: Never!"]


def written(template, separator=""):
    turns = (line.split(": ", 1) for line in SAID)
    return separator.join(template.format(name=name, text=text, n=n) for n, (name, text) in enumerate(turns, 1))


@pytest.mark.parametrize(
    ("title", "template"),
    [
        ("", "10:15:0{n} From {name} To Everyone:\n    {text}\n"),
        ("", "2024-03-15 10:15:0{n} From {name} to Kai(direct message):\n\t{text}\n\n"),
        ("", "10:15:0{n} Von  {name}  an  Alle:\n\t{text}\n"),
        ("", "10:15:0{n} De {name} para Todos:\n\t{text}\n"),
        ("", "10:15:0{n}\t From  {name}  to  Kai(Privately) : {text}\n"),
        ("", "10:15:0{n}\t De {name} : {text}\n"),
        ("", "00:15:0{n}\t{name}:\t{text}\n"),
        ("", "[{name}] 10:15:0{n}\n{text}\n\n"),
        (
            "Call\nFri, Mar 15, 2024 10:15AM • 1:02\nSUMMARY KEYWORDS\nboat\nSPEAKERS\nIda\n\n",
            "{name}  0:0{n}\n{text}\n\n",
        ),
        ("", "{name} 1:00:0{n}\n{text}\n\n"),
        ("", "{name} (00:0{n}):\n{text}\n\n"),
        ("", "0:0:{n}.0 --> 0:0:{n}.90\n{name}\n{text}\n"),
        ("", "00:00:0{n}.000 --> 00:00:0{n}.900\n<v {name}>{text}</v>\n\n"),
        ("WEBVTT\n\nNOTE by hand\n\n", "cue {n}\n00:0{n}.000 --> 00:0{n}.900 align:start\n<v.loud {name}>{text}\n\n"),
        ("", "{n}\n00:00:0{n},000 --> 00:00:0{n},900\n[{name}]: <i>{text}</i>\n\n"),
        ("", "{n}\n00:00:0{n},000 --> 00:00:0{n},900\n{name}: {text}\n"),
        ("", "[00:0{n}.000 --> 00:0{n}.900]  {name}: {text}\n"),
        ("", "0:00:0{n}.000,0:00:0{n}.900\n{name}: {text}\n\n"),
        ("", "0:00:0{n}.000,0:00:0{n}.900\n({name})\n{text}\n\n"),
        ("WEBVTT\n\n", '{n} "{name}" (1234)\n00:0{n}.000 --> 00:0{n}.900\n{text}\n\n'),
        ("", "[{n}.00s -> {n}.90s] {name}: {text}\n"),
        ("", "{name}\n0:0{n}\n{text}\n\n"),
        ("", "{name}\n  9:15:0{n} PM\n{text}\n"),
        ("", "{name} to Everyone 9:15:0{n} PM\n{text}\n"),
        ("Audio file\ncall.mp3\n", "00:00:0{n} {name}\n{text}\n"),
        ("", "{name}, [Mar 15, 2024 at 10:15:0{n} AM]:\n{text}\n\n"),
        ("", "10:15:0{n} From {name} to Everyone:\n\t{text}\n\tKai, Lu:👍\n"),
    ],
)
def test_every_layout_gives_the_same_turns(dialogs, title, template):
    assert dialogs(title + written(template), "call.txt") == [SAID]
    assert [time[-2:] for time in dialogs(title + written(template), "call.txt", "time")[0]] == ["01", "02", "03"]


def test_an_offset_alone_goes_on_with_the_last_speaker(dialogs):
    assert dialogs("0:01\nHm.\n\nIda  0:02\nIt sank at\n9:30\n\n0:04\nSadly.\n\nJon  0:05\nOh.\n", "otter.txt") == [
        ["A: Hm.", "Ida: It sank at\n9:30", "Ida: Sadly.", "Jon: Oh."]
    ]


def test_google_meet(dialogs):
    top = "Call (2024-03-15 10:15 GMT): Transkript\nTeilnehmer\nIda de Wit, Jon, Kai\nTranskript\nIt may hold errors.\n"
    content = top + "\n".join([*SAID[:2], "00:05:00", SAID[2], "Meeting ended after 00:06:00 👋"])
    assert dialogs(content, "call.txt") == [SAID]
    assert dialogs(content, "call.txt", "time") == [["00:00:00", "00:00:00", "00:05:00"]]


def test_several_voices_in_one_cue_and_a_title_at_its_end(dialogs):
    cues = ["<v Ida>Who?</v> <v Jon>It was Mr.</v>", "<v Jon>Lu.</v>"]
    content = "WEBVTT\n\n" + "".join(f"00:0{n}.000 --> 00:0{n}.900\n{cue}\n\n" for n, cue in enumerate(cues))
    assert dialogs(content, "call.vtt") == [["Ida: Who?", "Jon: It was Mr. Lu."]]


def test_zooms_reactions_and_quotes_are_nobodys_words(dialogs):
    texts = [
        'Replying to "It sank and we all..."\n\t\n\tOh no',
        'Hat auf "Oh no" mit 😢 reagiert',
        'Removed a 😢 reaction from "Oh no"',
    ]
    assert dialogs("".join(f"10:15:02 From Jon to Everyone:\n\t{text}\n" for text in texts), "chat.txt") == [
        ["Jon: Oh no"]
    ]


def test_cues_wrap_split_sentences_and_hold_sounds(dialogs):
    cues = [
        (1, "{\\an8}When I came home\nthe boat"),
        (2, "was gone &amp; so..."),
        (3, "...was he."),
        (4, "[door slams]"),
        (5, "- Who?\n- My brother"),
        (20, "Remember: 1999"),
        (30, "42"),
    ]
    content = "".join(
        f"{n}\n00:01:{at:02},000 --> 00:01:{at:02},900\n{text}\n\n" for n, (at, text) in enumerate(cues, 1)
    )
    texts = ["When I came home the boat was gone & so was he.", "Who?", "My brother", "Remember: 1999", "42"]
    assert dialogs(content, "film.srt") == [[f"A: {text}" for text in texts]]
    assert dialogs(content, "film.srt", "time")[0][:2] == ["00:01:01", "00:01:05"]


def test_a_sentence_joins_across_cues_only_for_one_speaker(dialogs):
    cues = ["<v Ida>船が\n沈んだ</v>", "<v Ida>のです。</v>", "<v Ida>so we</v>", "<v Jon>swam</v>"]
    content = "WEBVTT\n\n" + "".join(f"00:0{n}.000 --> 00:0{n}.900\n{cue}\n\n" for n, cue in enumerate(cues))
    assert dialogs(content, "call.vtt") == [["Ida: 船が沈んだのです。", "Ida: so we", "Jon: swam"]]


def test_youtubes_rolling_lines_are_read_once(dialogs):
    cues = [" \nthe<00:00:00.500><c> boat</c>", "the boat\n ", "the boat\nhas<00:00:02.500><c> sunk</c>"]
    content = "WEBVTT\n\n" + "".join(f"00:0{n}.000 --> 00:0{n}.900\n{cue}\n\n" for n, cue in enumerate(cues))
    assert dialogs(content, "video.vtt") == [["A: the boat has sunk"]]


@pytest.mark.parametrize(
    ("key", "segment"),
    [
        ("segments", lambda at: {"start": at, "end": at + 1}),
        ("segments", lambda at: {"start": f"00:01:{at - 60:02}", "end": f"00:01:{at - 59:02}"}),
        ("chunks", lambda at: {"timestamp": [at, at + 1 if at < 63 else None]}),
        ("transcription", lambda at: {"offsets": {"from": at * 1000, "to": at * 1000 + 900}}),
    ],
)
def test_speech_recognition_has_one_speaker_unless_it_names_them(dialogs, key, segment):
    texts = [" The boat", " has sunk.", " I swam."]
    content = {"text": "".join(texts), key: [segment(at) | {"text": text} for at, text in enumerate(texts, 61)]}
    assert dialogs(content, "talk.json") == [["A: The boat has sunk.", "A: I swam."]]
    assert dialogs(content, "talk.json", "time") == [["00:01:01", "00:01:03"]]


def test_whispers_table_and_bare_list_of_segments(dialogs):
    segments = [{"start": 61, "end": 62, "text": "The boat"}, {"start": 62, "end": 63, "text": "has sunk."}]
    table = "start\tend\ttext\n61000\t62000\tThe boat\n62000\t63000\thas sunk.\n"
    assert dialogs(segments, "talk.json") == dialogs(table, "talk.tsv") == [["A: The boat has sunk."]]
    assert dialogs(table, "talk.tsv", "time") == [["00:01:01"]]
    assert dialogs(table.replace("000", ".0"), "talk.tsv", "time") == [["00:01:01"]]
    named = [segment | {"id": 1, "speaker": "S0"} for segment in segments]
    assert dialogs(named, "talk.json") == [["S0: The boat has sunk."]]


def test_chunks_are_not_read_beside_the_same_words_with_speakers(dialogs):
    chunk = {"timestamp": [0, 1], "text": "Hi."}
    assert dialogs({"speakers": [chunk | {"speaker": "S0"}], "chunks": [chunk]}, "talk.json") == [["S0: Hi."]]


def word(tmp_path, paragraphs=(), table=()):
    document = docx.Document()
    for paragraph in paragraphs:
        document.add_paragraph(paragraph)
    if table:
        for cells, row in zip(table, document.add_table(len(table), len(table[0])).rows, strict=True):
            for text, cell in zip(cells, row.cells, strict=True):
                cell.text = text
    document.save(tmp_path / "made.docx")
    return (tmp_path / "made.docx").read_bytes()


@pytest.mark.parametrize("name", ["call.docx", "upload"])
def test_word_documents(dialogs, tmp_path, name):
    turns = written("\n{name}   0:0{n}\n{text}", "|").split("|")
    teams = ["Besprechung", "15. März 2024, 10:15", "\nJon hat die Transkription gestartet", *turns]
    assert dialogs(word(tmp_path, [*teams, "\nJon hat die Transkription beendet."]), name) == [SAID]
    assert dialogs(word(tmp_path, SAID), name) == [SAID]
    assert dialogs(word(tmp_path, ["Interview"], [["Speaker", "Text"], *(x.split(": ", 1) for x in SAID)]), name) == [
        SAID
    ]


def test_a_message_that_ends_in_a_time_is_no_heading(dialogs):
    assert dialogs("Ida: Come at 10:30\nJon: Make it 11:00\nIda: Fine\n", "chat.txt", "speaker") == [
        ["Ida", "Jon", "Ida"]
    ]
    assert len(dialogs("Come at 10:30\nI cannot\nThen by 11:00\nFine\n", "lines.txt")) == 4
