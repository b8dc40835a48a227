"""The encoder as it is trained: BERT's arithmetic on packed rows of one fixed shape, which torch.compile can fuse.

Each linear layer's input is rounded as static int8 will round it, and pays for whatever exceeds its cap.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers import BertModel

from hf_sern.training.hardware import fastest_precision

ROWS = ((4, 128), (12, 64), (24, 32))  # how many rows of each width a batch has
BATCH_TOKENS = sum(count * width for count, width in ROWS)
HEADS = 12
PRODUCTS = torch.bfloat16 if fastest_precision(on_cpu=True) == "bf16" else torch.float32


def attention_masks(owners: Tensor) -> list[Tensor]:
    """A token sees the tokens of its own text."""
    groups = owners.split([count * width for count, width in ROWS])
    rows = [group.view(shape) for group, shape in zip(groups, ROWS, strict=True)]
    return [torch.where(row[:, None, :, None] == row[:, None, None], 0.0, -1e4).to(PRODUCTS) for row in rows]


def layer(
    states: Tensor, masks: list[Tensor], caps: Tensor, slack: Tensor, weights: list[Tensor]
) -> tuple[Tensor, Tensor]:
    """One BERT layer, and each token's excess over `caps`. `weights` are in the order of its `parameters()`."""
    excess: list[Tensor] = []

    def linear(inputs: Tensor, weight: Tensor, bias: Tensor, signed: bool = True) -> Tensor:
        inputs, cap = inputs.float(), caps[len(excess)]
        excess.append((functional.relu(inputs.abs() / (cap * slack) - 1) ** 2).sum(-1))
        step = cap * (1.25 / 255) * (1 + signed)
        rounded = inputs + (torch.round(inputs / step) * step - inputs).detach()
        return functional.linear(rounded.to(PRODUCTS), weight.to(PRODUCTS), bias.to(PRODUCTS))

    def norm(inputs: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
        return functional.layer_norm(inputs, weight.shape, weight, bias, 1e-12)

    projected = linear(states, torch.cat(weights[0:6:2]), torch.cat(weights[1:6:2]))
    mixed = []
    for group, shape, mask in zip(projected.split([c * w for c, w in ROWS]), ROWS, masks, strict=True):
        query, key, value = group.view(*shape, 3, HEADS, -1).permute(2, 0, 3, 1, 4)
        scores = (query @ key.transpose(2, 3)).float() * query.shape[-1] ** -0.5 + mask
        mixed.append((scores.softmax(-1).to(PRODUCTS) @ value).transpose(1, 2).flatten(2).flatten(0, 1))
    states = norm(states + linear(torch.cat(mixed), *weights[6:8]), *weights[8:10])
    inner = functional.gelu(linear(states, *weights[10:12]).float())
    return norm(states + linear(inner, weights[12], weights[13], False), *weights[14:16]), torch.stack(excess).sum(0)


class Student(nn.Module):
    def __init__(self, bert: BertModel, caps: Tensor) -> None:
        super().__init__()
        self.bert, self.caps = bert, caps
        self.layer = torch.compile(layer, dynamic=False)

    def forward(
        self, words: Tensor, positions: Tensor, owners: Tensor, texts: int, slack: float
    ) -> tuple[Tensor, Tensor]:
        """Each text's mean state and the total excess, from word embeddings (BATCH_TOKENS, size).

        Padding has the owner `texts`.
        """
        inputs = self.bert.embeddings
        states = words + inputs.position_embeddings(positions) + inputs.token_type_embeddings.weight[0]
        states, masks, total = inputs.LayerNorm(states), attention_masks(owners), torch.zeros(())
        for block, caps in zip(self.bert.encoder.layer, self.caps, strict=True):
            states, excess = self.layer(states, masks, caps.clone(), torch.tensor(slack), list(block.parameters()))
            total = total + (excess * (owners < texts)).sum()
        sums = states.new_zeros(texts + 1, states.shape[1]).index_add(0, owners, states)
        return sums[:texts] / torch.bincount(owners)[:texts, None], total
