"""What someone who knows transformers will try."""

import copy
import pickle

import pytest
import torch
from datasets import Dataset
from tiny import SENTENCES, labelled_examples, tiny_han, tiny_mind, tiny_sern
from torch.nn.parallel.scatter_gather import gather
from transformers import AutoModel, AutoModelForTokenClassification, AutoTokenizer, pipeline
from transformers.pipelines.pt_utils import KeyDataset

from hf_sern import collate
from hf_sern.models import pipeline_base
from hf_sern.models.pipeline_backend import without_tf32

MODELS = {"sern": tiny_sern, "han": tiny_han, "mind": tiny_mind}


@pytest.fixture(scope="module")
def emotions(sern_folder):
    return pipeline("dialog-emotion", model=sern_folder)


@pytest.mark.parametrize("kind", MODELS)
def test_auto_model_gives_the_features_that_the_heads_read(kind, tmp_path):
    model, tokenizer = MODELS[kind](heads={"valence": {"problem_type": "regression"}})
    model.save_pretrained(tmp_path)
    body, inputs = AutoModel.from_pretrained(tmp_path), collate(labelled_examples(model, tokenizer))
    del inputs["labels"]
    features = body(**inputs).last_hidden_state
    assert not body.head_weights()
    assert torch.allclose(model.head_layers()["valence"](features), model(**inputs).head_logits["valence"], atol=1e-6)
    body.save_pretrained(tmp_path / "body")
    assert torch.equal(AutoModel.from_pretrained(tmp_path / "body")(**inputs, return_dict=False)[0], features)


@pytest.mark.parametrize("pretrained", [False, True])
def test_a_resized_vocabulary_is_saved_and_used(pretrained, tmp_path):
    model, tokenizer = tiny_sern(pretrained=pretrained)
    before = model.get_input_embeddings().weight.detach().clone()
    tokenizer.add_tokens(["zorblat"])
    model.resize_token_embeddings(len(tokenizer))
    for part in (model, tokenizer):
        part.save_pretrained(tmp_path)
    after = AutoModelForTokenClassification.from_pretrained(tmp_path).get_input_embeddings().weight
    assert len(after) == len(before) + 1 and torch.equal(after[:-1], before)
    assert AutoTokenizer.from_pretrained(tmp_path).encode_dialog(["zorblat"])["input_ids"] == [len(before)]
    assert "warning" not in pipeline("dialog-emotion", model=tmp_path)("zorblat")[0]


@pytest.mark.parametrize("pretrained", [False, True])
def test_activation_checkpointing_keeps_less_and_gives_the_same_gradients(pretrained):
    def step(is_on):
        model, tokenizer = tiny_sern(pretrained=pretrained)
        if is_on:
            model.activation_checkpointing_enable()
        kept = []
        with torch.autograd.graph.saved_tensors_hooks(
            lambda each: kept.append(each.numel()) or each, lambda each: each
        ):
            loss = model.train()(**collate(labelled_examples(model, tokenizer))).loss
        loss.backward()
        return sum(kept), model.get_input_embeddings().weight.grad

    (plain, gradient), (less, same) = step(False), step(True)
    assert less < 0.7 * plain
    assert gradient.any() and torch.allclose(gradient, same, atol=1e-6)


@pytest.mark.parametrize("kind", MODELS)
def test_forward_refuses_a_misspelt_argument(kind):
    model, tokenizer = MODELS[kind]()
    with pytest.raises(TypeError, match="lables"):
        model(**collate(labelled_examples(model, tokenizer)), lables=torch.zeros(2))


def replica(module):
    """As DataParallel makes one for each GPU: its weights are plain attributes, and `parameters()` is empty."""
    twin = module._replicate_for_data_parallel()
    for name, child in module._modules.items():
        setattr(twin, name, child if child is None else replica(child))
    for name, weight in module._parameters.items():
        setattr(twin, name, weight if weight is None else weight * 1)
    return twin


@pytest.mark.parametrize("pretrained", [False, True])
@pytest.mark.parametrize("kind", MODELS)
def test_data_parallel_gives_the_loss_of_one_device(kind, pretrained, monkeypatch):
    model, tokenizer = MODELS[kind](pretrained=pretrained)
    inputs = collate(labelled_examples(model, tokenizer))
    count = inputs["labels"].ne(-100).sum()
    expected = model(**inputs, num_items_in_batch=count)
    monkeypatch.setattr(torch.nn.parallel._functions.Scatter, "apply", lambda _, __, dim, each: each.chunk(2, dim))
    monkeypatch.setattr(
        torch.nn.parallel._functions.Gather, "apply", lambda _, __, *each: torch.cat(torch.atleast_1d(each))
    )
    given = type(tokenizer.encode_dialogs([["Hi"]]) if kind == "sern" else inputs)(inputs)
    shares = torch.nn.parallel.scatter_gather.scatter_kwargs(
        (), {**given, "num_items_in_batch": count[None].expand(2, -1)}, [0, 1]
    )[1]
    output = gather([replica(model)(**share) for share in shares], 0)
    assert output.loss.sum().item() == pytest.approx(expected.loss.item(), rel=1e-5)
    is_given = inputs["labels"] != -100
    assert torch.allclose(output.logits[is_given], expected.logits[is_given], atol=1e-5)


@pytest.mark.parametrize("kind", MODELS)
def test_weights_that_cudnn_has_flattened_into_one_buffer_are_saved(kind, tmp_path):
    model, _ = MODELS[kind]()
    expected = copy.deepcopy(model.state_dict())
    for network in (each for each in model.modules() if isinstance(each, torch.nn.RNNBase)):
        weights = list(network.parameters())
        torch.nn.utils.vector_to_parameters(torch.nn.utils.parameters_to_vector(weights).detach(), weights)
    model.save_pretrained(tmp_path)
    loaded = type(model).from_pretrained(tmp_path).state_dict()
    assert all(torch.equal(loaded[name], weight) for name, weight in expected.items())


def test_top_k_keeps_the_likeliest_scores(emotions, sern_folder):
    for every, two in zip(emotions(SENTENCES), emotions(SENTENCES, top_k=2), strict=True):
        assert list(two["scores"].items()) == sorted(every["scores"].items(), key=lambda item: -item[1])[:2]
    one = pipeline("dialog-emotion", model=sern_folder, top_k=1, truncation=True)
    assert [len(each["scores"]) for each in (one("Hi")[0], one.conversation().add("Hi"), one("Hi", top_k=None)[0])] == [
        1,
        1,
        4,
    ]
    with pytest.raises(ValueError, match="top_k is 0"):
        emotions("Hi", top_k=0)


def test_truncation_cuts_nothing(emotions):
    long = "fine " * 2000
    assert emotions(long + "awful", truncation=True) == emotions(long + "awful") != emotions(long + "happy")


def test_a_key_dataset_holds_unrelated_texts(emotions, han_folder):
    data = Dataset.from_dict({"text": SENTENCES, "turns": [SENTENCES[:2]] * len(SENTENCES)})
    assert list(emotions(KeyDataset(data, "text"))) == [turns[0] for turns in emotions([[text] for text in SENTENCES])]
    assert list(emotions(KeyDataset(data, "turns"))) == emotions(list(data["turns"]))
    sentiment = pipeline("narrative-sentiment", model=han_folder)
    assert list(sentiment(KeyDataset(data, "text"))) == sentiment(SENTENCES)


def test_sharegpt_turns_are_chat_messages(emotions):
    turns = [
        ("system", "Be kind."),
        ("human", "I got the job!"),
        ("human", "Yes!"),
        ("observation", "{}"),
        ("gpt", "Good."),
    ]
    results = emotions([{"from": role, "value": text} for role, text in turns])
    assert results == emotions([{"role": role, "content": text} for role, text in turns])
    assert [each["label"] is None for each in results] == [True, False, False, True, False]


@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy, lambda chat: pickle.loads(pickle.dumps(chat))])
def test_a_copied_conversation_goes_its_own_way(emotions, duplicate):
    chat = emotions.conversation()
    chat.add(SENTENCES[0])
    twin = duplicate(chat)
    chat.add(SENTENCES[1])
    last = emotions.advance([(twin, [SENTENCES[2]])])[0][0]
    assert last["scores"] == pytest.approx(emotions([SENTENCES[0], SENTENCES[2]])[1]["scores"], abs=1e-5)


def test_a_mac_stays_on_the_fast_path(sern_folder, monkeypatch):
    for module in (pipeline_base, "transformers.pipelines.base"):
        target = f"{getattr(module, '__name__', module)}.is_torch_mps_available"
        monkeypatch.setattr(target, lambda: True)
    assert pipeline("dialog-emotion", model=sern_folder).backend.startswith("ONNX Runtime")


def test_tf32_is_off_for_a_pass_and_the_users_setting_comes_back():
    with pytest.raises(KeyError), without_tf32():
        assert torch.backends.cudnn.rnn.fp32_precision == "ieee"
        raise KeyError
    assert torch.backends.cudnn.allow_tf32
