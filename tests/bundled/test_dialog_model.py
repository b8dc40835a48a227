import json
import re
from collections import defaultdict
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from bundled.dialog_card import dialog_card
from bundled.score import tables
from transformers import pipeline

from hf_sern import SernForTokenClassification
from hf_sern.hub.card import pointed_at
from hf_sern.runtime.loading import load_engine
from hf_sern.tasks import PRETRAINED

ROOT = Path(__file__).parents[2]
BUNDLED = PRETRAINED / "dialog-emotion"
SAVED = ROOT / "tests" / "fixtures" / "released.conversation"


@pytest.fixture(scope="module")
def emotions():
    return load_engine(task="dialog-emotion")


def scores(result):
    return np.array(list(result["scores"].values()))


def test_valence_arousal_and_feelings_tell_turns_apart(emotions):
    texts = ["Thank you so much for your help!", "I am furious, this is a disgrace!!", "I feel tired and a bit low."]
    thanks, fury, low = (emotions(text)[0] for text in texts)
    assert -1 <= fury["valence"] < low["valence"] < 0 < thanks["valence"] <= 1
    assert 0 <= low["arousal"] < fury["arousal"] <= 1
    assert next(iter(thanks["feelings"])) == "gratitude" and "anger" in fury["feelings"]


def test_fury_is_anger(emotions):
    texts = ["I am furious", "I am furious, this is a disgrace!!", "Das ist eine Frechheit, ich bin stinksauer!"]
    assert [emotions(text)[0]["label"] for text in texts] == ["anger"] * 3


def test_a_bad_mood_stays_with_its_speaker(emotions):
    chat = [{"speaker": "Ana", "text": text} for text in ("It is broken again.", "I am really fed up with this.")]
    same, other = (emotions([*chat, {"speaker": name, "text": "The number is 4471."}])[-1] for name in ("Ana", "Ben"))
    assert same["valence"] < other["valence"] - 0.03


@pytest.mark.parametrize(("code", "symbol"), [(":rage:", "😡"), (":sob:", "😭"), (":+1:", "👍🏽"), (":heart:", "❤️")])
def test_a_shortcode_counts_as_its_emoji(emotions, code, symbol):
    typed, shown, bare = (scores(emotions(f"They moved the meeting {end}")[0]) for end in (code, symbol, ""))
    assert np.abs(typed - shown).max() < 1e-6 < np.abs(shown - bare).max()


def test_a_bare_link_is_neutral(emotions):
    assert emotions("https://example.org/i-hate-this")[0]["label"] == "neutral"


def test_a_conversation_of_the_released_model_resumes_with_its_speakers_and_history(emotions):
    earlier = json.loads(SAVED.with_suffix(".conversation.json").read_bytes())
    replies = [{"speaker": name, "text": "Maybe tomorrow."} for name in ("Ines", "Theo")]
    resumed = [emotions.conversation(SAVED.read_bytes()).add(reply) for reply in replies]
    assert resumed[0]["valence"] < resumed[1]["valence"]  # it was her bike
    errors = []
    for name, text in product(("Ines", "Theo"), ("Maybe tomorrow.", "Yes, please.", "I don't know.", "Okay.", "Why?")):
        reply = {"speaker": name, "text": text}
        guesses = emotions.conversation(SAVED.read_bytes()).add(reply), emotions([reply])[0]
        errors.append([np.abs(scores(each) - scores(emotions([*earlier, reply])[-1])).sum() for each in guesses])
    migrated, empty = np.sum(errors, 0)
    assert migrated < 0.7 * empty


def test_a_saved_copy_gives_the_same_results(emotions, tmp_path):
    pipeline("dialog-emotion", backend="torch").save_pretrained(tmp_path)
    copy = pipeline("dialog-emotion", model=str(tmp_path), backend="torch")
    text = "Schon wieder kaputt :rage: https://example.org"
    assert np.abs(scores(copy(text)[0]) - scores(emotions(text)[0])).max() < 0.05


def test_the_card_and_the_docs_give_the_figures_of_these_weights():
    results = json.loads((BUNDLED / "test_results.json").read_bytes())
    card = dialog_card(SernForTokenClassification.from_pretrained(BUNDLED), results, "test")
    assert (ROOT / "model_cards/dialog-emotion/README.md").read_text(encoding="utf-8") == pointed_at(card, None)
    page = (ROOT / "docs/bundled.md").read_text(encoding="utf-8")
    page = re.sub(r"(?<=\d \|) \d\.\d{3} \|$", " 0.000 |", page, flags=re.MULTILINE)  # the released model's column
    assert [name for name, table in tables(results, defaultdict(float)).items() if table not in page] == []
