import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from transformers import AutoConfig, AutoModel

from hf_sern.models.engine_batching import spans
from hf_sern.models.modeling_layers import length_mask
from hf_sern.models.modeling_packing import PACKABLE, first_fit, packed_states


@given(st.lists(st.integers(1, 12), min_size=1, max_size=30))
def test_packed_texts_neither_overlap_nor_cross_a_row(lengths):
    lengths = np.array(lengths)
    starts = first_fit(lengths, 12)
    assert len(set(spans(starts, lengths))) == lengths.sum()
    assert (starts // 12 == (starts + lengths - 1) // 12).all()
    assert starts.max() // 12 <= 2 * lengths.sum() / 12


@pytest.mark.parametrize("attention", ["eager", "sdpa"])
@pytest.mark.parametrize("kind", PACKABLE)
def test_packing_gives_the_states_and_gradients_of_the_plain_encoder(kind, attention):
    torch.manual_seed(0)
    sizes = {"hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 16}
    config = AutoConfig.for_model(kind, vocab_size=30, initializer_range=0.3, **sizes)
    backbone = AutoModel.from_config(config, attn_implementation=attention, add_pooling_layer=False).eval()
    ids, mask = torch.randint(4, 30, (6, 9)), length_mask(torch.tensor([2, 9, 3, 4, 5, 2]), 9)
    states = [packed_states(backbone, ids, mask)[mask], backbone(ids, mask.long())[0][mask]]
    torch.testing.assert_close(*states, atol=1e-5, rtol=1e-4)
    gradients = [torch.autograd.grad(each.sin().sum(), list(backbone.parameters())) for each in states]
    torch.testing.assert_close(*gradients, atol=1e-4, rtol=1e-3)
