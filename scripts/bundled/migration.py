"""Fits the map that lets conversations which the released model saved go on under the new one."""

import random
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from hf_sern import SernForTokenClassification
from hf_sern.models.modeling_context import SernState

from .frozen import Frozen
from .lines import Chat
from .teachers import released_model, released_vectors
from .top import speakers_of

STEPS, CHATS_IN_STEP, MOST_TURNS = 1200, 48, 14


def english_chats(dialogs: dict[str, list[Chat]]) -> list[Chat]:
    """The released model read no other language. MELD's scenes come before their thinned copies."""
    written = [chat for chat in dialogs["chats"][: len(dialogs["chats"]) // 2] if chat[0].language == "en"]
    scenes = dialogs["meld"][: len(dialogs["meld"]) // 2]
    return written + scenes + dialogs["plain chats"][: len(dialogs["plain chats"]) * 2 // 3] + dialogs["topical"]


def fitted_map(
    model: SernForTokenClassification, frozen: Frozen, chats: list[Chat], work_dir: Path
) -> dict[str, np.ndarray]:
    """Starts as a regression of the new states on the old, and then learns to give the next turns their scores."""
    rng, released = random.Random(0), released_model(work_dir)
    known = released_vectors(work_dir, (line.text for chat in chats for line in chat))
    speakers = [speakers_of(chat) for chat in chats]
    new_vectors = [frozen([line.text for line in chat]) for chat in chats]
    old_vectors = [torch.from_numpy(np.array([known[line.text] for line in chat], np.float32)) for chat in chats]
    old, new = _states(released, old_vectors), _states(model, new_vectors)
    inputs = torch.nn.functional.pad(torch.cat(old), (0, 1), value=1.0)
    solution = torch.linalg.solve(inputs.T @ inputs + torch.eye(inputs.shape[1]), inputs.T @ torch.cat(new))
    weight, bias = solution[:-1].clone().requires_grad_(), solution[-1].clone().requires_grad_()

    def next_scores(states: Tensor, chosen: list[int]) -> Tensor:
        turns = states.shape[1]
        ids = torch.stack([speakers[at][: turns + 1] for at in chosen])
        vectors = torch.stack([new_vectors[at][turns : turns + 1] for at in chosen])
        state = SernState(states[:, -1], states, ids[:, :-1])
        output = model(text_vectors=vectors, text_lengths=ids[:, -1:] * 0, speaker_ids=ids[:, -1:], state=state)
        return torch.cat([output.logits.softmax(-1), output.head_logits["valence"]], -1)

    optimiser = torch.optim.Adam([weight, bias], 3e-3)
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0, STEPS)
    for _ in range(STEPS):
        turns = len(rng.choice(chats)[:MOST_TURNS]) - 1
        turns = rng.randint(1, max(turns, 1))
        chosen = rng.choices([at for at, chat in enumerate(chats) if len(chat) > turns], k=CHATS_IN_STEP)
        mapped = torch.stack([old[at][:turns] for at in chosen]) @ weight + bias
        true = torch.stack([new[at][:turns] for at in chosen])
        error = (next_scores(mapped, chosen) - next_scores(true, chosen).detach()).abs().sum(-1).mean()
        (error + 0.1 * (mapped - true).square().mean()).backward(inputs=[weight, bias])
        optimiser.step()
        optimiser.zero_grad()
        schedule.step()
    return {"weight": weight.detach().contiguous().numpy(), "bias": bias.detach().numpy()}


@torch.no_grad()
def _states(model: SernForTokenClassification, vectors: list[Tensor]) -> list[Tensor]:
    context = model.context
    return [context.gru(context.standardiser(each), context.initial_hidden[None])[0] for each in vectors]
