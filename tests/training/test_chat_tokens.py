import pytest
from hypothesis import given
from hypothesis import strategies as st
from tokenizers import Tokenizer, normalizers, pre_tokenizers
from tokenizers.models import BPE, WordPiece

from hf_sern.training.chat_tokens import with_chat_tokens

WORDS = "[UNK] so good love it stop no ok the pdf crying face very shout ! . : / 10 30 www go really".split()  # noqa: SIM905


@pytest.fixture(scope="module")
def extended():
    backend = Tokenizer(WordPiece({word: index for index, word in enumerate(WORDS)}, unk_token="[UNK]"))
    backend.normalizer, backend.pre_tokenizer = normalizers.BertNormalizer(), pre_tokenizers.BertPreTokenizer()
    return with_chat_tokens(backend)


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("love it😭😭", "love it 😭 😭"),
        ("❤️ 👍🏽", "❤ 👍"),
        ("ok :) no:-( <3 xD", "ok 🙂 no 🙁 ❤ 😆"),
        ("STOP IT", "stop it ⇑"),
        ("NO!", "no ⇑ !"),
        ("OK the PDF", "ok the pdf"),
        ("sooo goooood", "so ⇝ good ⇝"),
        ("looove reallly gooo", "love ⇝ really ⇝ go ⇝"),
        ("10:30 ://www.go", "10 : 30 : / / www . go"),
    ],
)
def test_what_chats_are_made_of_reaches_the_model(extended, text, tokens):
    assert extended[0].encode(text).tokens == tokens.split()


def test_known_words_keep_their_ids_and_a_new_token_is_described_by_its_name(extended):
    tokenizer, meanings = extended
    assert [tokenizer.token_to_id(word) for word in WORDS] == list(range(len(WORDS)))
    assert [WORDS[index] for index in meanings[tokenizer.token_to_id("😢") - len(WORDS)]] == ["crying", "face"]


@given(parts=st.lists(st.sampled_from(["🏽", "A", "AAAA", "ooo", ":", ")", " ", "go", "İ", "\0", "😭", "\u200d", "!"])))
def test_every_token_points_into_the_text(extended, parts):
    text = "".join(parts)
    assert all(0 <= start <= end <= len(text) for start, end in extended[0].encode(text).offsets)


def test_another_kind_of_tokenizer_is_refused():
    with pytest.raises(ValueError, match="WordPiece"):
        with_chat_tokens(Tokenizer(BPE()))
