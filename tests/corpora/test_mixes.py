import gzip
import json
import random
import re

import pytest
from behaviour import cases
from hypothesis import given
from hypothesis import strategies as st

from hf_sern.corpora import load_dialogs, load_narratives
from hf_sern.corpora.emotion_mix import written_chats
from hf_sern.corpora.typing_noise import SYMBOLS, as_typed


@pytest.fixture
def short_texts(write, meld, tmp_path):
    write("goemotions/emotions.txt", "amusement\ngrief\nneutral\n")
    write("goemotions/ekman_mapping.json", '{"joy": ["amusement"], "sadness": ["grief"]}')
    write("goemotions/train.tsv", "Ha, good one\t0\ta\nBittersweet\t0,1\tb\nIt is a bus\t2\tc\nGone for ever\t1\td\n")
    write("goemotions/dev.tsv", "What fun\t0\te\n")
    write("xed/en-annotated.tsv", "Get off my boat !\t1\n")
    write("xed/neu_en.txt", "9\tThe boat is here .\n")
    write("emobank/emobank.csv", "split,V,text\ntrain,3.0,Rain fell\ntest,4.5,Held back\n")
    chat = [{"agent": "1", "message": "Seen it?", "sentiment": "Curious to dive deeper"}]
    chat.append({"agent": "2", "message": "Twice.", "sentiment": "Happy"})
    write("topical_chat/valid_rare.json.gz", gzip.compress(json.dumps({"t": {"content": chat}}).encode()))
    emotions = ["Fear", "Relaxation", "Happiness", "Anger", "Desire", "Happiness", "Sadness"]
    rows = "".join(f"Essay {index},{emotion}\n" for index, emotion in enumerate(emotions))
    write("real_world_worry/wave1.csv", "text_long,chosen_emotion\n" + rows)
    return tmp_path


def test_the_emotion_mix_keeps_peoples_labels_and_leaves_the_rest_to_the_teacher(short_texts, turns):
    data = load_dialogs("emotion_mix", short_texts)
    labels = dict(turns(data["train"], "text", "label"))
    expected = {"Ha, good one": "joy", "It is a bus": "neutral", "Seen it?": "neutral", "Gone for ever": "sadness"}
    assert labels.items() >= (expected | dict.fromkeys(["Bittersweet", "Twice.", "Get off my boat !"])).items()
    assert data["test"].to_list() == load_dialogs("meld", short_texts / "meld")["test"].to_list()


def test_the_sentiment_mix_keeps_every_fifth_essay_for_the_test(short_texts, write):
    write("goemotions/train.tsv", "Ha\t0\ta\nSo so\t2\tb\nAlas\t1\tc\n" * 40)
    data = load_narratives("sentiment_mix", short_texts, splits=["train", "test"])
    essays = {split: [(row["text"], row["label"]) for row in data[split] if "worry" in row["id"]] for split in data}
    assert essays == {"train": [("Essay 2", 1), ("Essay 3", 0)], "test": [("Essay 0", 0), ("Essay 5", 1)]}
    assert not any("Held back" in text for text in data["train"]["text"])


@given(text=st.text(min_size=1), label=st.sampled_from([None, *SYMBOLS]), seed=st.integers(0, 99))
def test_typing_noise_adds_no_symbol_of_another_emotion(text, label, seed):
    added = set(as_typed(text, label, random.Random(seed))) - set(text + text.upper() + text.lower())
    assert {character for character in added if not character.isascii()} <= set(SYMBOLS.get(label, ""))


def test_no_behaviour_case_of_six_words_or_more_is_in_the_written_chats():
    def words(text):
        return tuple(re.findall(r"\w+", text.lower()))

    written = {words(line.text) for chat in written_chats() for line in chat}
    held_out = {words(case[0][-1]) for group, each in cases("dialog").items() if group != "context" for case in each}
    assert len(written) > 5000
    assert [case for case in held_out & written if len(case) >= 6] == []
