"""Word vectors, a pruned vocabulary, and a frozen encoder's stored vectors."""

import numpy as np
import pytest
import torch
from tiny import SENTENCES, WORD_PIECES, tiny_sern
from training.small_runs import labelled
from transformers import AutoModel, AutoTokenizer

from hf_sern import collate
from hf_sern.training.frozen import fit_standardiser, with_text_vectors
from hf_sern.training.recipe import Recipe
from hf_sern.training.starting_point import starting_point

GLOVE = "Haus 0.5 1\nhaus 9 9\n. . . 7 7\nBäume -1 2e-1\nunseen 3 3\n"


def start(texts=SENTENCES, **fields):
    model, tokenizer = starting_point(Recipe(min_word_frequency=1, **fields), texts, labelled("sad", "glad"))[:2]
    fit_standardiser(model, [{key: np.array(ids, int) for key, ids in tokenizer.encode_dialog(texts).items()}])
    return model, tokenizer


def embedding(parts, word):
    model, tokenizer = parts
    return model.text_encoder.reader.embeddings.weight[tokenizer.convert_tokens_to_ids(word)].detach()


@pytest.mark.parametrize(
    "content",
    [GLOVE, "5 2\n" + GLOVE, "5 2\n" + GLOVE.replace("\n", " \n"), "\ufeff" + GLOVE.replace("\n", "\r\n") + "\r\n"],
    ids=["glove", "word2vec", "fasttext", "windows"],
)
def test_word_vector_files_set_the_embeddings_and_their_size(tmp_path, content):
    (tmp_path / "vectors.txt").write_bytes(content.encode())
    parts = start(["Das Haus. Die Bäume."], word_vectors=str(tmp_path / "vectors.txt"))
    assert embedding(parts, "haus").tolist() == [0.5, 1]
    assert embedding(parts, "bäume").tolist() == pytest.approx([-1, 0.2])
    assert embedding(parts, ".").abs().max() < 1


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"haus 1 2 3\ndas 1 2\n", "line 2 has 2 numbers, not 3"),
        (b"haus 0,5 1,0\n", "0,5"),
        (b"2 2\nhaus \x00\x80\xff\xfe", "no UTF-8 text file"),
        (b"maison 1 2\n", "none of the"),
    ],
)
def test_a_bad_word_vector_file_is_refused(tmp_path, content, message):
    (tmp_path / "vectors.txt").write_bytes(content)
    with pytest.raises(ValueError, match=message):
        start(["das Haus"], word_vectors=str(tmp_path / "vectors.txt"))


def test_word2vec_puts_words_with_the_same_neighbours_together():
    texts = [f"the {pet} ate its food" for pet in ("cat", "dog")] + [f"we drove a {car} far" for car in ("van", "bus")]
    parts = start(texts * 1500, word_vectors="word2vec")
    cat, dog, van = (embedding(parts, word) for word in ("cat", "dog", "van"))
    assert torch.cosine_similarity(cat, dog, 0) > torch.cosine_similarity(cat, van, 0) + 0.05


@pytest.mark.parametrize("texts", [["Hello"], ["", "the cat sat " * 300]], ids=["one word", "three words"])
def test_word2vec_on_little_text_stays_small_and_follows_its_seed(texts):
    word = texts[-1].split()[0].lower()
    first, again, other = (embedding(start(texts, word_vectors="word2vec", seed=seed), word) for seed in (0, 0, 1))
    assert first.abs().max() < 5
    assert first.tolist() == again.tolist() != other.tolist()


@pytest.mark.parametrize("fields", [{}, {"max_vocabulary": 95}, {"encoder_layers": 1}], ids=str)
def test_a_pretrained_encoder_reads_text_as_it_does_on_its_own(encoder_folder, fields):
    text = "Thank you, my happy friend! Zebra."
    model, tokenizer = start([text], encoder=str(encoder_folder), **fields)
    original = AutoModel.from_pretrained(encoder_folder, num_hidden_layers=fields.get("encoder_layers", 2))
    expected = original(**AutoTokenizer.from_pretrained(encoder_folder)(text, return_tensors="pt"))[0].mean(1)
    ids = tokenizer.encode_texts([text])[0].ids
    torch.testing.assert_close(model.eval().text_encoder(torch.tensor(ids), np.array([len(ids)]))[0], expected)
    assert len(tokenizer) == fields.get("max_vocabulary", len(WORD_PIECES))


def standardised(model, tokenizer, texts):
    batch = tokenizer.encode_dialogs([texts])
    with torch.no_grad():
        return model.context.standardiser(
            model.eval().text_encoder(batch.input_ids[0], batch.text_lengths[0].numpy())[0]
        )


def test_standardising_fits_the_training_text_and_a_checkpoint_keeps_its_own(encoder_folder, tmp_path):
    model, tokenizer = start(encoder=str(encoder_folder), model={"standardise": True})
    vectors = standardised(model, tokenizer, SENTENCES).numpy()
    np.testing.assert_allclose(vectors.mean(0), 0, atol=1e-4)
    assert np.median(vectors.std(0)) == pytest.approx(1, abs=1e-3)

    model.save_pretrained(tmp_path)
    tokenizer.save_pretrained(tmp_path)
    np.testing.assert_allclose(standardised(*start(["Zebra."], init_from=str(tmp_path)), SENTENCES), vectors, atol=1e-4)
    shallower = start(init_from=str(tmp_path), encoder_layers=1)
    np.testing.assert_allclose(standardised(*shallower, SENTENCES).mean(0), 0, atol=1e-4)


@pytest.mark.parametrize("texts", [["Hello."], ["", ""]], ids=str)
def test_standardising_on_texts_that_do_not_vary_gives_numbers(encoder_folder, texts):
    parts = start(texts, encoder=str(encoder_folder), model={"standardise": True})
    assert standardised(*parts, SENTENCES).isfinite().all()


def test_stored_vectors_give_the_encoders_results_and_belong_to_its_weights(tmp_path):
    for seed in (0, 0, 1):  # computed, read back, and computed again for other weights
        model, tokenizer = tiny_sern(pretrained=True, seed=seed)
        dialogs = [tokenizer.encode_dialog(dialog) for dialog in (SENTENCES, ["", SENTENCES[0]])]
        examples = [{key: np.array(values) for key, values in dialog.items()} for dialog in dialogs]
        frozen = collate(with_text_vectors(examples, model, "fp32", False, tmp_path))
        assert "input_ids" not in frozen
        torch.testing.assert_close(model(**frozen).logits, model(**collate(examples)).logits)
