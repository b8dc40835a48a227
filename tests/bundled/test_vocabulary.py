"""What the bundled tokenizer takes no notice of. No model can then be swayed by it."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from tokenizers import Tokenizer

from hf_sern.runtime.bundled import ENCODER

TEXTS = ["I am so tired of this!", "Schon wieder kaputt.", "Почему так долго?", "ÇOK KÖTÜ", "太好了", "ok 🙂"]
ASIDES = ["https://example.org/hate?love=1#x", "www.example.org/angry", "@furious_fred", "@Joy,", "sad@example.org"]


@pytest.fixture(scope="module")
def tokens():
    tokenizer = Tokenizer.from_file(str(ENCODER / "tokenizer.json"))
    return lambda text: tokenizer.encode(text, add_special_tokens=False).tokens


@given(text=st.sampled_from(TEXTS), aside=st.sampled_from(ASIDES), at=st.integers(0, 6))
def test_links_and_mentions_vanish(tokens, text, aside, at):
    words = text.split()
    assert tokens(" ".join([*words[:at], aside, *words[at:]])) == tokens(text)


@given(
    text=st.sampled_from(TEXTS), stray=st.sampled_from("\0\a\b\x1b\x7f\u00ad\u200b\u202e\ufeff"), at=st.integers(0, 22)
)
def test_control_characters_vanish(tokens, text, stray, at):
    assert tokens(text[:at] + stray + text[at:]) == tokens(text)


def test_a_link_takes_no_chinese_with_it(tokens):
    assert "生气" in "".join(tokens("https://example.org/a我很生气"))


def test_spaced_out_punctuation_reads_as_typed(tokens):
    assert tokens("Well , I ’ m sure I do n't !") == tokens("Well, I'm sure I don't!")


def test_capitals_keep_the_word_and_add_a_mark(tokens):
    assert tokens("FURIOUS") == [*tokens("furious"), "⇧"]
