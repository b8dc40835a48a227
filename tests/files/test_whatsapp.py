import pytest

LRM, RLM = "\u200e", "\u200f"


@pytest.mark.parametrize(
    ("opening", "time"),
    [
        ("17/06/2023, 21:05 - ", "21:05:00"),
        ("6/17/23, 9:05\u202fPM - ", "21:05:00"),
        ("17/06/23, 9:05 pm - ", "21:05:00"),
        ("17/6/23 9:05 p.\xa0m. - ", "21:05:00"),
        ("17.06.23, 21:05 - ", "21:05:00"),
        ("17.06.23, 9:05 abends - ", "21:05:00"),
        ("17-06-2023 21:05 - ", "21:05:00"),
        ("17/06/2023 à 21:05 - ", "21:05:00"),
        ("2023-06-17 21 h 05 - ", "21:05:00"),
        ("17/06/23, 9:05 da noite - ", "21:05:00"),
        ("17/06/23 21.05 - ", "21:05:00"),
        ("17.6.2023 klo 21.05 - ", "21:05:00"),
        ("17.06.2023, kl. 21.05 - ", "21:05:00"),
        ("17.06.23 г., 21:05 ч. - ", "21:05:00"),
        ("2023. 06. 17. 21:05 - ", "21:05:00"),
        ("17. 6. 2023 21:05 – ", "21:05:00"),
        ("17.06.2023 ÖS 9:05 - ", "21:05:00"),
        ("2023/6/17 晚上9:05 - ", "21:05:00"),
        ("2023. 6. 17. 오후 9:05 - ", "21:05:00"),
        ("2023년 6월 17일 오후 9:05 - ", "21:05:00"),
        ("21:05, 17/06/2023 - ", "21:05:00"),
        (f"{RLM}١٧{RLM}/٦{RLM}/٢٠٢٣، ٩:٠٥ م - ", "21:05:00"),
        ("[17.06.23, 21:05:09] ", "21:05:09"),
        ("[6/17/23, 12:05:09\u202fAM] ", "00:05:09"),
        ("[2023/06/17 21:05:09] ", "21:05:09"),
        ("[17.6.2023, 21.05.09] ", "21:05:09"),
        ("[21:05, 17/06/2023] ", "21:05:00"),
        ("Jun 17, 2023, 9:05 PM - ", "21:05:00"),
        ("6/17/23, 9:05:09 PM: ", "21:05:09"),
    ],
)
def test_every_locales_times(dialogs, opening, time):
    said = ["Ida: Note: it sank", "+49 151 000: Oh no\n\nPS: 10:30 - Ida: call me", "Ida: I will"]
    chat = f"{opening}Messages are encrypted.\n" + "".join(f"{opening}{line}\n" for line in said)
    assert dialogs(chat, "chat.txt") == [said]
    assert dialogs(chat, "chat.txt", "time") == [[f"2023-06-17T{time}"] * 3]


@pytest.mark.parametrize(
    ("written", "own"),
    [
        ("<Medien ausgeschlossen>", None),
        ("<Без медиафайлов>", None),
        ("<Media omitted>\nOur new boat", "Our new boat"),
        ("PTT-20230617-WA0003.opus (Datei angehängt)", None),
        (f"{LRM}IMG-20230617-WA0001.jpg (archivo adjunto)\nOur new boat", "Our new boat"),
        ("Lease.pdf (file attached)\nLease.pdf", None),
        ("Ce message a été supprimé.", None),
        ("null", None),
        ("", None),
        ("location: https://maps.google.com/?q=1.5,2.5", None),
        ("POLL:\nLunch?\nOPTION: yes (2 votes)\nOPTION: no (0 votes)", None),
        ("Sorry <Diese Nachricht wurde bearbeitet.>", "Sorry"),
        ("One\nand two <Se editó este mensaje.>", "One\nand two"),
        ("<3", "<3"),
        ("use <edit>", "use <edit>"),
        ("this message was deleted by mistake", "this message was deleted by mistake"),
        ("Read lease.pdf (the long one) today", "Read lease.pdf (the long one) today"),
    ],
)
def test_only_what_a_person_typed_on_android(dialogs, written, own):
    chat = f"17/06/2023, 21:05 - Ida: Hi\n17/06/2023, 21:06 - Jon: {written}\n"
    assert dialogs(chat, "chat.txt") == [["Ida: Hi", *[f"Jon: {own}"] * bool(own)]]


@pytest.mark.parametrize(
    ("mark", "written", "own"),
    [
        (LRM, f"{LRM}Bild weggelassen", None),
        (LRM, f"Our new boat {LRM}<Anhang: 00000012-PHOTO.jpg>", "Our new boat"),
        (LRM, f"Our new boat {LRM}image omitted", "Our new boat"),
        (LRM, f"Lease.pdf {LRM}document omitted", None),
        ("", f"{LRM}Sprachanruf. {LRM}Keine Antwort", None),
        ("", f"Sorry {LRM}<Ujumbe huu umehaririwa>", "Sorry"),
    ],
)
def test_only_what_a_person_typed_on_an_iphone(dialogs, mark, written, own):
    chat = f"[17.06.23, 21:05:00] Ida: Hi\r\n{mark}[17.06.23, 21:06:00] Jon: {written}\r\n"
    assert dialogs(chat, "chat.txt") == [["Ida: Hi", *[f"Jon: {own}"] * bool(own)]]


@pytest.mark.parametrize(
    "notice",
    [
        "Ida hat die Gruppe „Reise: Rom“ erstellt",
        "Ida a créé le groupe « Rome : mai »",
        "Ida changed the subject to: Rome",
    ],
)
def test_a_notice_with_a_colon_has_no_speaker(dialogs, notice):
    assert dialogs(f"17/06/2023, 21:05 - {notice}\n17/06/2023, 21:06 - Ida: Hi\n", "chat.txt") == [["Ida: Hi"]]


@pytest.mark.parametrize("opening", ["Jun 17, 9:05 PM - ", "9:05PM, 17 Jun - "])
def test_old_exports_have_no_year(dialogs, opening):
    assert dialogs(f"{opening}Ida: Hi\n{opening}Jon: Ho\n", "chat.txt") == [["Ida: Hi", "Jon: Ho"]]


@pytest.mark.parametrize("time", ["15/03, 21:05", "3/15, 9:05\u202fPM", "15.3., 21:05", "2024-03-15, 21 h 05 min 01 s"])
def test_copied_messages_mentions_and_an_admins_deletion(dialogs, time):
    content = f"[{time}] Ida: Hi @\u2068Jon\u2069\n[{time}] Jon: This message was deleted by admin Ida\n"
    assert dialogs(content, "chat.txt") == [["Ida: Hi @Jon"]]


@pytest.mark.parametrize("opening", ["15/03/2024, 21:05 -", "[15/03/2024, 21:05:00]", "15/03/14 21:05:00:"])
def test_no_break_spaces_in_a_messages_opening(dialogs, opening):
    content = f"{opening} Ida: Hi\n" + f"{opening} Jon: Bye".replace(" ", "\xa0")
    assert dialogs(content, "chat.txt") == [["Ida: Hi", "Jon: Bye"]]


def test_a_pasted_chat_stays_in_its_message_and_clocks_may_go_back(dialogs):
    pasted = "Ida: Look\n[16/06/2023, 10:00:00] Kai: no"
    chat = f"29/10/2023, 02:59 - {pasted}\n29/10/2023, 02:01 - Jon: Rude\n29/10/2023, 02:02 - Ida: Yes\n"
    assert dialogs(chat, "chat.txt") == [[pasted, "Jon: Rude", "Ida: Yes"]]


@pytest.mark.parametrize("name", ["_chat.txt", "WhatsApp-Chat mit Jörg.txt"])
def test_a_zips_attachments_are_not_read(dialogs, name):
    files = {name: "17/06/2023, 21:05 - Ida: Hi\n", "list.txt": "milk\n", "costs.csv": "a,b\n", "a.jpg": b"\xff"}
    assert dialogs(files, "export.zip") == [["Ida: Hi"]]
