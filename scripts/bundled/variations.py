"""More text for the teacher to label: lines in which a masked language model has replaced some of the pieces."""

import torch
from tokenizers import Tokenizer
from transformers import PreTrainedModel

from .lines import Line
from .packing import in_parts, token_states
from .starts import MASK
from .vocabulary import PIECES, SPECIALS, WORD_START

REPLACED, CANDIDATES, TEMPERATURE = 0.24, 40, 1.2
SAME_PENALTY = 2.5  # on the logit of the piece that stood there, which so stays only where grammar needs it


@torch.no_grad()
def varied(lines: list[Line], model: PreTrainedModel, tokenizer: Tokenizer, rounds: int) -> list[Line]:
    """Each round varies the last one's lines, and all are kept. They have no labels."""
    pieces = (tokenizer.id_to_token(number) or "" for number in range(tokenizer.get_vocab_size()))
    starts_word = torch.tensor([piece.startswith(WORD_START) for piece in pieces], device=model.device)
    found, end = [], len(SPECIALS) + PIECES  # emoji and other marks come after the words' pieces
    for _ in range(rounds):
        texts = []
        for rows in in_parts(tokenizer, [line.text for line in lines], model.device):
            ids = rows.ids
            masked = (ids >= len(SPECIALS)) & (ids < end) & (torch.rand(ids.shape, device=ids.device) < REPLACED)
            states = token_states(model.base_model, rows._replace(ids=ids.masked_fill(masked, MASK)))[masked]
            with torch.autocast(ids.device.type, torch.bfloat16):
                logits = model.lm_head(states)
            logits[:, : len(SPECIALS)] = logits[:, end:] = -torch.inf
            logits[torch.arange(len(logits)), ids[masked]] -= SAME_PENALTY
            logits.masked_fill_(starts_word[ids[masked], None] != starts_word, -torch.inf)
            scores, best = logits.topk(CANDIDATES)
            ids[masked] = best.gather(1, (scores.float() / TEMPERATURE).softmax(-1).multinomial(1))[:, 0]
            owners, order = rows.owners[ids >= len(SPECIALS)].sort(stable=True)
            in_order = ids[ids >= len(SPECIALS)][order].tolist()
            ends = owners.bincount(minlength=rows.texts).cumsum(0).tolist()
            texts += tokenizer.decode_batch([in_order[a:b] for a, b in zip([0, *ends], ends, strict=False)])
        lines = [Line(text, line.language) for text, line in zip(texts, lines, strict=True)]
        found += lines
    return found
