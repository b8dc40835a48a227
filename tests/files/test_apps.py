"""Apps that export JSON, alone, in a folder and in a zip."""

import pytest

from hf_sern.files import read


def slack(user, text, ts, **more):
    return {"type": "message", "user": user, "text": text, "ts": f"17100000{ts:02}.000100", **more}


SLACK = {
    "users.json": [{"id": "U1", "name": "ida", "profile": {"display_name": "", "real_name": "Ida"}}],
    "channels.json": [{"id": "C1", "name": "boats"}],
    "boats/2024-03-09.json": [
        slack("U2", "<@U1> see <https://a.example|this> &lt;3", 1),
        slack("U1", "left", 2, subtype="channel_leave"),
    ],
    "boats/2024-03-10.json": [
        slack("U1", "<!here> in <#C1|boats>", 4),
        slack("U2", "Well?", 3, user_profile={"real_name": "Jon"}),
    ],
    "cars/2024-03-09.json": [slack("U1", "Vroom", 1)],
}


@pytest.mark.parametrize(("name", "top"), [("slack/", ""), ("slack.zip", ""), ("slack.zip", "Team export/")])
def test_slacks_channels_are_dialogs_across_days(dialogs, name, top):
    assert dialogs({top + path: content for path, content in SLACK.items()}, name) == [
        ["Jon: @Ida see this <3", "Jon: Well?", "Ida: @here in #boats"],
        ["Ida: Vroom"],
    ]


def test_one_slack_channel_and_the_apis_answer(dialogs):
    days = {path.removeprefix("boats/"): content for path, content in SLACK.items() if "boats/" in path}
    assert dialogs(days, "boats/", "speaker") == [["Jon", "Jon", "U1"]]
    assert dialogs({"ok": True, "messages": [slack("U1", "b", 2), slack("U2", "a", 1)]}, "a.json") == [
        ["U2: a", "U1: b"]
    ]


def meta(*messages):
    def garbled(text):
        return text.encode().decode("latin-1")

    return {
        "messages": [
            {"sender_name": garbled(name), "timestamp_ms": 1_710_000_000_000 + at, "content": garbled(text), **more}
            for at, name, text, more in messages
        ]
    }


def test_metas_parts_are_one_dialog_oldest_first(dialogs):
    chat = "your_facebook_activity/messages/inbox/zoe_1/"
    files = {
        chat + "message_1.json": meta((5, "Zoë", "don’t 😭", {}), (4, "Jon", "Jon sent an attachment.", {})),
        chat + "message_2.json": meta(
            (3, "Jon", "x", {"is_unsent": True}),
            (2, "Jon", "Zoë left.", {"type": "Unsubscribe"}),
            (1, "Jon", "Bye", {}),
        ),
        chat.replace("zoe", "kai") + "message_1.json": meta((1, "Kai", "Hi", {})),
        "ads_information/advertisers.json": {"advertisers": []},
    }
    assert dialogs(files, "facebook.zip") == [["Kai: Hi"], ["Jon: Bye", "Zoë: don’t 😭"]]
    own = {path.removeprefix(chat): content for path, content in files.items() if path.startswith(chat)}
    assert dialogs(own, "zoe/") == [["Jon: Bye", "Zoë: don’t 😭"]]


def chatgpt(*nodes, current):
    def node(parent, role, parts, more):
        return {
            "parent": parent,
            "message": {"author": {"role": role}, "content": {"content_type": "text", "parts": parts}, **more},
        }

    return {
        "title": "Same",
        "create_time": 1,
        "current_node": current,
        "mapping": {key: node(*rest) for key, *rest in nodes},
    }


def test_chatgpt_gives_the_branch_that_was_shown_without_tools(dialogs):
    first = chatgpt(
        ("a", None, "user", [{"content_type": "image_asset_pointer"}, "Is it broken?"], {}),
        ("b", "a", "assistant", ["search(boat)"], {"recipient": "web"}),
        ("c", "b", "tool", ["Results"], {}),
        ("d", "c", "assistant", ["Sadly, yes. \ue200cite\ue202turn0search1\ue201"], {}),
        ("e", "a", "assistant", ["A retry that was not kept"], {}),
        current="d",
    )
    second = chatgpt(("a", "a", "user", [{"content_type": "audio_transcription", "text": "Hello"}], {}), current="a")
    expected = [["user: Is it broken?", "assistant: Sadly, yes."], ["user: Hello"]]
    assert dialogs([first, second], "conversations.json") == expected
    assert (
        dialogs({"conversations.json": [first, second], "user.json": {"id": 1}, "chat.html": "<p>"}, "a.zip")
        == expected
    )


def test_intercom_keeps_paragraphs_and_leaves_out_notes(dialogs):
    def part(kind, body, **author):
        return {"part_type": kind, "body": body, "author": author, "created_at": 1_710_000_000}

    parts = [part("note", "<p>A pest</p>", name="Jon"), part("close", "<p>Fixed.</p><p>Bye<br>Jon</p>", name="Jon")]
    chat = {"type": "conversation", "source": part("", "<p>It&#39;s&nbsp;broken</p>", name=None, id=7)}
    chats = [chat | {"id": 1, "conversation_parts": {"conversation_parts": parts}}, chat | {"id": 2}]
    expected = [["7: It's broken", "Jon: Fixed.\nBye\nJon"], ["7: It's broken"]]
    assert (
        dialogs(chats, "a.json") == dialogs({"type": "conversation.list", "conversations": chats}, "a.json") == expected
    )


def test_telegram_reads_captions_and_deleted_accounts_but_no_attachment(dialogs):
    said = {"id": 1, "type": "message", "date": "2024-03-15T10:15:02", "from": None, "from_id": "user7"}
    messages = [said | {"text": ["So ", {"type": "bold", "text": "sad"}], "photo": "a.jpg"}, said | {"text": ""}]
    files = {"result.json": {"name": None, "id": 1, "messages": messages}, "files/list.txt": "milk"}
    assert dialogs(files, "ChatExport/") == [["user7: So sad"]]


def test_discords_api_is_newest_first(dialogs):
    said = {"channel_id": "9", "mention_everyone": False, "author": {"username": "ida", "global_name": "Ida"}}
    kinds = [(19, "b", 3), (6, "pinned", 2), (0, "a", 1)]
    content = [
        said | {"type": kind, "content": text, "timestamp": f"2024-03-15T10:15:0{at}+00:00"} for kind, text, at in kinds
    ]
    assert dialogs(content, "a.json") == [["Ida: a", "Ida: b"]]


@pytest.mark.parametrize("time", ["15.03.2024 10:15", "15-Mar-24 10:15 AM", "2024/03/15 10:15"])
def test_discords_text_in_other_locales(dialogs, time):
    rule = "=" * 62
    content = f"{rule}\nGuild: Direct Messages\nChannel: Jon\n{rule}\n\n"
    content += f"[{time}] ida#0042\nSee: this\n\nand that\n\n{{Embed}}\nA title\n"
    assert dialogs(content, "a.txt") == [["ida#0042: See: this\n\nand that"]]
    assert dialogs(content, "a.txt", "time") == [["2024-03-15T10:15:00"]]


def test_discords_table_has_notices_and_rows_of_only_a_picture(dialogs):
    rows = "".join(f"1,ida,2024-03-15T10:15:02+00:00,{text},,\n" for text in ("Joined the server.", "Hi", ""))
    assert dialogs("AuthorID,Author,Date,Content,Attachments,Reactions\n" + rows) == [["ida: Hi"]]


def test_a_field_of_another_type_is_named_and_the_raw_fields_can_be_read(save):
    path = save([slack("U1", "Hi", 1), slack("U1", "Ho", 2, subtype=["odd"])], "a.json")
    with pytest.raises(ValueError, match=r"a\.json, line 1: 'subtype' is not as the app writes it.*--format json"):
        read(path)
    assert [turn["text"] for turn in read(path, format="json")[0]] == ["Hi", "Ho"]
