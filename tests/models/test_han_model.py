import numpy as np
import numpy_reference
import pytest
import torch
from tiny import tiny_han, tiny_mind

from hf_sern import HanStateOfMindConfig, collate
from hf_sern.models.modeling_encoder import unpad_texts


def random_narrative(rng, vocabulary):
    return [rng.integers(2, vocabulary, rng.integers(1, 10)).tolist() for _ in range(rng.integers(1, 7))]


def example(sentences):
    return {"input_ids": np.concatenate(sentences), "text_lengths": list(map(len, sentences))}


@pytest.mark.parametrize("pooling", ["attention", "last"])
@pytest.mark.parametrize("encoder", ["fc", "gru", "bigru"])
def test_table_1s_six_models_match_the_numpy_version(encoder, pooling):
    settings = {"word_encoder": encoder, "sentence_encoder": encoder, "word_pooling": pooling}
    model, tokenizer = tiny_han(**settings, sentence_pooling=pooling)
    rng = np.random.default_rng(0)
    narratives = [random_narrative(rng, len(tokenizer)) for _ in range(5)]
    with torch.no_grad():
        output = model(**collate(list(map(example, narratives))), output_attentions=True)
    for row, sentences in enumerate(narratives):
        logits, word_weights, sentence_weights = numpy_reference.han(model, sentences)
        np.testing.assert_allclose(output.logits[row], logits, atol=1e-5)
        np.testing.assert_allclose(output.word_attentions[row, : len(word_weights)], word_weights, atol=1e-5)
        np.testing.assert_allclose(output.sentence_attentions[row, : len(sentences)], sentence_weights, atol=1e-5)


@pytest.mark.parametrize(
    "settings",
    [
        *({"sharing": sharing, "positions": 4} for sharing in ("none", "SE", "SA", "SEA")),
        {"sharing": "SA", "positions": 4, "sequence_layer": False},
        {"baseline_residual": True},
    ],
    ids=str,
)
def test_state_of_mind_matches_the_numpy_version(settings):
    model, tokenizer = tiny_mind(**settings)
    rng = np.random.default_rng(1)
    counts = (4, 1, 3) if "positions" in settings else (9, 1, 4)
    people = [[random_narrative(rng, len(tokenizer)) for _ in range(count)] for count in counts]
    examples = [
        example([sentence for told in person for sentence in told])
        | {"narrative_lengths": list(map(len, person)), "baseline": baseline}
        for baseline, person in enumerate(people)
    ]
    with torch.no_grad():
        logits = model(**collate(examples)).logits
    for baseline, person in enumerate(people):
        expected = numpy_reference.state_of_mind(model, person, baseline)
        np.testing.assert_allclose(logits[baseline, : len(person)], expected, atol=1e-5)


def test_weights_for_each_position_need_a_number_of_positions():
    with pytest.raises(ValueError, match="needs `positions`"):
        HanStateOfMindConfig(sharing="SE")


@pytest.mark.parametrize("tiny", [tiny_han, tiny_mind])
def test_standardising_centres_the_sentences_in_the_model_and_in_its_parts(tiny):
    plain, tokenizer = tiny()
    plain.config.standardise = True
    model = type(plain)(plain.config).eval()
    batch = tokenizer(["That is awful. I'm so sorry.", "That is. Sorry! So awful."], return_tensors="pt")
    model.standardise_on(**batch)
    seen = []
    model.narrative_encoder.register_forward_pre_hook(lambda _, inputs: seen.append(inputs[0]))
    with torch.no_grad():
        vectors = model.text_encoder(*unpad_texts(batch["input_ids"], batch["text_lengths"]))[0]
        model.parts()["narrative"](vectors[None], torch.tensor([5]))
        model.read_narratives(None, vectors[None], torch.ones(1, 5), None, False)
    np.testing.assert_allclose(seen[0][0].mean(0), 0, atol=1e-5)
    np.testing.assert_allclose(seen[1], seen[0], atol=1e-6)
