"""The bottom layer of both models: many short texts in, one vector each out."""

from collections.abc import Callable
from functools import partial

import numpy as np
import torch
from torch import Tensor, nn
from torch.utils.checkpoint import checkpoint
from transformers import AutoModel

from .configuration_base import TextModelConfig
from .engine_batching import Budget, cut_into_pieces, token_budget
from .modeling_layers import Summariser, length_mask, read_in_groups
from .modeling_packing import PACKABLE, packed_states

PACKED_TOKENS = 2**16  # in one call, counted as if each text were as long as the longest
KEPT_TOKENS = 4096  # training keeps the activations of so many at once; with more, it reads each group twice


def unpad_texts(input_ids: Tensor | None, text_lengths: Tensor) -> tuple[Tensor, np.ndarray]:
    """A batch's tokens end to end, and the length of each of its texts."""
    if input_ids is None:
        raise ValueError("Give input_ids or text_vectors.")
    tokens = input_ids[length_mask(text_lengths.clamp(min=0).sum(1), input_ids.shape[1])]
    return tokens, text_lengths[text_lengths >= 0].cpu().numpy()


class PieceReader(nn.Module):
    """Reads a padded batch of pieces of text, with the papers' encoders or with a pretrained one."""

    def __init__(self, config: TextModelConfig, encoders: int, attentions: int) -> None:
        super().__init__()
        self.prefix_ids, self.suffix_ids = config.prefix_ids or [], config.suffix_ids or []
        self.backbone = None if config.encoder_config is None else AutoModel.from_config(config.encoder_config)
        if self.backbone is None:
            self.embeddings = nn.Embedding(config.vocab_size, config.embedding_size)
            self.dropout = nn.Dropout(config.embedding_dropout)
            kind, size = config.word_encoder, config.embedding_size
        else:
            if getattr(self.backbone, "pooler", None) is not None:
                self.backbone.pooler = None  # never used, so never trained or stored
            kind, size = None, self.backbone.config.hidden_size
        self.summariser = Summariser(kind, config.word_pooling, size, config.word_hidden_size, encoders, attentions)

    def packs(self) -> bool:
        """Training pays for every call with a pass over all gradients, so it reads texts of all lengths in one."""
        return self.training and self.backbone is not None and self.backbone.config.model_type in PACKABLE

    def forward(self, ids: Tensor, lengths: Tensor, position: int = 0) -> tuple[Tensor, Tensor]:
        """`ids` (pieces, tokens) to vectors (pieces, size) and token weights (pieces, tokens)."""
        if self.backbone is None:
            return self.summariser(self.dropout(self.embeddings(ids)), lengths, position)

        before, after, width = len(self.prefix_ids), len(self.suffix_ids), ids.shape[1]
        for token in reversed(self.prefix_ids):
            ids = nn.functional.pad(ids, (1, 0), value=token)
        ids, lengths = nn.functional.pad(ids, (0, after)), lengths + (before + after)
        from_end = lengths[:, None] - torch.arange(ids.shape[1], device=ids.device)
        for step, token in enumerate(reversed(self.suffix_ids), 1):
            ids = ids.masked_fill(from_end == step, token)
        mask = from_end > 0
        if self.packs():
            states = packed_states(self.backbone, ids, mask)
        else:
            states = self.backbone(input_ids=ids, attention_mask=mask.long())[0]
        vectors, weights = self.summariser(states, lengths, position)
        return vectors, weights[:, before : before + width]


class TextEncoder(nn.Module):
    """Encodes each text on its own. One that is longer than `piece_tokens` is read in pieces, which are averaged."""

    def __init__(self, config: TextModelConfig, encoders: int = 1, attentions: int = 1) -> None:
        super().__init__()
        self.reader = PieceReader(config, encoders, attentions)
        self.piece_tokens = config.piece_tokens
        self.is_pretrained = config.encoder_config is not None
        self.output_size = self.reader.summariser.output_size
        self.gradient_checkpointing = False

    def forward(
        self, tokens: Tensor, lengths: np.ndarray, positions: np.ndarray | None = None
    ) -> tuple[Tensor, Tensor]:
        """Texts that lie end to end in `tokens` to vectors (texts, size) and a weight for each token (tokens,)."""
        if not len(lengths):
            return torch.zeros(0, self.output_size, device=tokens.device), torch.zeros(0, device=tokens.device)
        if lengths.max() <= self.piece_tokens:
            return self._read(tokens, lengths, positions)

        owners, piece_lengths, shares = cut_into_pieces(lengths, self.piece_tokens)
        pieces, weights = self._read(tokens, piece_lengths, None if positions is None else positions[owners])
        vectors = pieces.new_zeros(len(lengths), self.output_size).index_add(
            0, torch.from_numpy(owners).to(pieces.device), pieces * torch.from_numpy(shares).to(pieces)[:, None]
        )
        return vectors, weights * torch.from_numpy(np.repeat(shares, piece_lengths)).to(weights)

    def _read(self, tokens: Tensor, lengths: np.ndarray, positions: np.ndarray | None) -> tuple[Tensor, Tensor]:
        is_cpu = tokens.device.type == "cpu"
        budget, kept = token_budget(self.is_pretrained, is_cpu), KEPT_TOKENS * (1 if is_cpu else 4)
        is_large = len(tokens) + 2 * len(lengths) > kept * (1 if self.is_pretrained else 16)
        if self.reader.packs():
            budget = Budget(kept, kept) if is_large else Budget(PACKED_TOKENS, PACKED_TOKENS)
        read: Callable[..., tuple[Tensor, Tensor]] = self.reader
        is_asked_for = self.gradient_checkpointing and not self.is_pretrained  # an encoder has its own
        if self.training and (is_large or is_asked_for):
            read = partial(checkpoint, self.reader, use_reentrant=False)
        return read_in_groups(read, tokens, lengths, positions, budget)
