import json
import random

from bundled import published, written
from bundled.dictionary import word_for_word
from bundled.maia import read_maia
from bundled.typing_noise import SYMBOLS, as_typed
from hypothesis import given
from hypothesis import strategies as st


@given(text=st.text(min_size=1), label=st.sampled_from([None, *SYMBOLS]), seed=st.integers(0, 99))
def test_typing_noise_adds_no_symbol_of_another_emotion(text, label, seed):
    added = set(as_typed(text, label, random.Random(seed))) - set(text)
    assert added & set("".join(SYMBOLS.values())) - set(map(chr, range(128))) <= set(SYMBOLS.get(label, ""))


def test_word_for_word_keeps_negation_capitals_and_unknown_words():
    german = {"i": "ich", "not": "nicht", "like": "mag", "noise": "lärm"}
    dictionary = {word: ([translation], [1.0]) for word, translation in german.items()}
    translated = word_for_word("I don’t like the NOISE, Barnaby!", dictionary, "de", random.Random(0))
    assert translated.split() == ["ich", "nicht", "mag", "LÄRM,", "Barnaby!"]


def test_held_out_rows_and_people_stay_out_of_training(tmp_path):
    (tmp_path / "real_world_worry").mkdir()
    rows = "".join(f"Essay {index},9,9,1,1,1,1\n" for index in range(8))
    header = "text_long,happiness,relaxation,worry,anxiety,sadness,fear\n"
    (tmp_path / "real_world_worry" / "wave1.csv").write_text(header + rows)
    essays = [(line.text, line.valence) for line in published.real_world_worry(tmp_path)]
    assert essays == [(f"Essay {index}", 1) for index in (2, 3, 4, 7)]

    (tmp_path / "ecological_essays").mkdir()
    rows = "".join(f"{person},I ' m here,-2,0\n" for person in (10, 2, 3, 4, 5, 6, 2))
    (tmp_path / "ecological_essays" / "train_subtask1.csv").write_text("user_id,text,valence,arousal\n" + rows)
    assert [line.speaker for line in published.ecological_essays(tmp_path)] == ["3", "4", "5", "6"]


def test_maia_gives_both_sides_of_a_chat_in_one_language(tmp_path):
    customer = {"floor": "inbound", "text_src": ["Mist", "Tja"], "text_mt": ["Drat", "Well"], "Emotion": [1, None]}
    agent = {"floor": "outbound", "text_src": ["Sorry"], "text_mt": ["Verzeihung"], "Emotion": [1]}
    (tmp_path / "labels.txt").write_text("neutral\nanger\n")
    (tmp_path / "de_client_02_a.json").write_text(json.dumps([{"turns": [customer, agent]}]))
    (english,), (german,) = (read_maia(tmp_path, "validation", english) for english in (True, False))
    assert [(each.text, each.is_unhappy) for each in english] == [("Drat", True), ("Well", False), ("Sorry", False)]
    assert [each.text for each in german] == ["Mist", "Tja", "Verzeihung"]


def test_a_malformed_written_line_is_reported_and_leaves_its_chat_whole(tmp_path, monkeypatch, caplog):
    (tmp_path / "written").mkdir()
    lines = ["C|anger|-0.5|0.5|annoyance|a|b", "S|cross|0|0|-|c", "S|neutral|0|0.2|-|d", "", "C|joy|0.5|0.5|-|e"]
    (tmp_path / "written" / "chats-de-1.txt").write_text("\n".join(lines))
    monkeypatch.setattr(written, "FOLDER", tmp_path)
    assert [[line.text for line in chat] for chat in written.rated_chats()] == [["a|b", "d"], ["e"]]
    assert "chats-de-1.txt, line 2" in caplog.text
