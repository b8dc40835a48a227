"""Whatever is done to a file, reading it gives rows or a ValueError. HF_SERN_FUZZ sets more rounds."""

import io
import json
import os
import random
import zipfile

import docx
import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from stand_in import StandIn

from hf_sern.commands.output import to_json
from hf_sern.commands.summary import speakers_summary, weeks_summary
from hf_sern.files import Source
from hf_sern.files.prediction import Prediction

ROUNDS = int(os.environ.get("HF_SERN_FUZZ", 40))
PIECES = [
    *'\n\r\t:,;"<>[]{}()-./09 \0\u200e',
    " --> ",
    "<v ",
    "<![",
    "99:99",
    "0000-00-00",
    "9999-12-31T23:59+23:59",
    "1e999",
    "²",
    "٣",
]
VALUES = [
    None,
    True,
    -1,
    1e308,
    10**400,
    float("nan"),
    "",
    "x",
    "9999-12-31T23:59:59-23:00",
    [],
    [[]],
    [None],
    {},
    {"text": {}},
]
AUTHOR = {"name": "Ida", "role": "user"}
TEXTS = {
    "whatsapp.txt": "17/06/2023, 21:05 - Ida: Hi <This message was edited>\nyou\n"
    "18/06/2023, 9:06 pm - Jon: a.jpg (file attached)\n",
    "iphone.txt": "[17.06.23, 21:05:00] Ida: Hi\n\u200e[17.06.23, 21:06:00] Jon: \u200eimage omitted\n",
    "zoom.txt": '10:15:02 From Ida to Everyone:\n\tHi\n10:15:09\t From  Jon : Reacted to "Hi" with x\n',
    "otter.txt": "Ida  0:03\nHi\n\nJon  1:00:09\nHo\n\nJon stopped transcription\n",
    "discord.txt": f"{'=' * 30}\nGuild: a\n[3/15/2024 10:15 AM] ida\nHi\n{{Embed}}\n",
    "call.vtt": "WEBVTT\n\n1\n00:01.000 --> 00:02.000\n<v Ida>Hi<00:01.5><c> you</c>\n"
    "- JON: Ho\n\n00:03.000 --> 00:04.000\nand\n",
    "chat.txt": "Title\n[10:15] Ida: Hi\nyou\n[Mar 12, 2024 at 9:15 a.m.] Jon (10:15): Ho\n",
    "diary.md": "---\na: b\n---\n# 2024-03-15 10:15 - Rain\nWet\n\n01/02/2024\nSun\n",
    "table.csv": "id,parent_id,author,date,time,turn,text\n"
    '1,,Ida,01/02/2024,9:15 PM,1,"a, b"\n2,1,Jon,45000,10:15+01:00,2,c\n',
}
RECORDS = {
    "chatgpt": {
        "create_time": 1,
        "current_node": "a",
        "mapping": {
            "a": {"parent": None, "message": {"author": AUTHOR, "create_time": 1, "content": {"parts": ["Hi"]}}}
        },
    },
    "dayone": {"entries": [{"creationDate": "2024-03-15T02:30:00Z", "timeZone": "Asia/Tokyo", "text": "Hi"}]},
    "discord": {
        "guild": {},
        "channel": {"id": 1},
        "messages": [{"type": "Reply", "timestamp": "2024-03-15", "author": AUTHOR, "content": "Hi"}],
    },
    "intercom": {
        "type": "conversation",
        "created_at": 1,
        "source": {"body": "<p>Hi</p>", "author": AUTHOR},
        "conversation_parts": {"conversation_parts": [{"body": "a"}]},
    },
    "meta": {"messages": [{"sender_name": "Ida", "timestamp_ms": 1710000000000, "content": "Hi"}] * 2},
    "slack": [{"type": "message", "ts": "1710000000.1", "user": "U1", "text": "<@U1>", "user_profile": AUTHOR}] * 2,
    "telegram": {
        "messages": [{"id": 1, "type": "message", "date": "2024-03-15", "from": "Ida", "text": ["a", {"text": "b"}]}]
    },
    "whisper": {"segments": [{"start": 1, "end": 2, "text": "Hi"}], "chunks": [{"timestamp": [1, 2], "text": "Ho"}]},
    "messages": {
        "chat_id": 1,
        "messages": [
            {
                "role": "user",
                "name": "Ida",
                "time": 1,
                "turn": 1,
                "content": [{"type": "text", "text": "Hi"}],
                "tool_calls": None,
            }
        ]
        * 2,
    },
}


def stored(write):
    write(stream := io.BytesIO())
    return stream.getvalue()


def zipped(members):
    def write(stream):
        with zipfile.ZipFile(stream, "w") as archive:
            for name, content in members.items():
                archive.writestr(name, content)

    return stored(write)


def documents():
    book, document = openpyxl.Workbook(), docx.Document()
    for row in (["text", "date"], ["=1", 45000]):
        book.active.append(row)
    document.add_paragraph("Ida: Hi")
    document.add_table(2, 2).cell(0, 0).text = "Jon: Ho"
    return {
        "a.xlsx": stored(book.save),
        "a.docx": stored(document.save),
        "a.zip": zipped({"users.json": "[]", "a/2024-03-15.json": json.dumps(RECORDS["slack"])}),
        "a.parquet": stored(lambda stream: pq.write_table(pa.table({"text": ["Hi"], "time": [1]}), stream)),
    }


def garbled(content, chance):
    for _ in range(chance.randint(1, 3)):
        at = chance.randrange(len(content) + 1)
        piece = chance.choice([chance.choice(PIECES).encode(), b"", content[chance.randrange(at + 1) : at][:40]])
        content = content[:at] + piece + content[at + chance.choice([0, 1, len(piece), 9]) :]
    return content


def with_odd_value(value, chance):
    if not isinstance(value, dict | list) or not value or chance.random() < 0.1:
        return chance.choice([*VALUES, garbled(str(value).encode(), chance).decode(errors="replace")])
    changed, key = value.copy(), chance.choice(list(value) if isinstance(value, dict) else range(len(value)))
    changed[key] = with_odd_value(value[key], chance)
    return changed


def with_garbled_part(content, chance):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    name = chance.choice([name for name in parts if "theme" not in name and len(parts[name]) < 9000])
    return zipped(parts | {name: garbled(parts[name], chance)})


def reads(content, name, task):
    prediction = Prediction(StandIn(task))
    try:
        prediction.read([Source.of_bytes(content, name)], {})
    except ValueError as error:
        assert name in str(error), content
        return False
    prediction.label()
    summary = speakers_summary if prediction.task.reads_dialogs else weeks_summary
    assert len([json.loads(to_json(row)) for row in prediction.rows()]) == len(prediction)
    list(summary(prediction).rows())
    return True


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", [*TEXTS, *RECORDS, "a.xlsx", "a.docx", "a.zip", "a.parquet"])
def test_a_damaged_file_gives_rows_or_a_message_that_names_it(name):
    chance, task = random.Random(name), "state-of-mind" if name in ("diary.md", "dayone") else "dialog-emotion"
    whole = (
        TEXTS[name].encode()
        if name in TEXTS
        else json.dumps(RECORDS[name]).encode()
        if name in RECORDS
        else documents()[name]
    )
    assert reads(whole, name, task)
    for number in range(ROUNDS if "." not in name or name in TEXTS else ROUNDS // 4):
        if name in RECORDS and number % 4:
            content = json.dumps(with_odd_value(RECORDS[name], chance)).encode()
        else:
            content = (with_garbled_part if whole.startswith(b"PK") and number % 2 else garbled)(whole, chance)
        reads(content, name, task)
