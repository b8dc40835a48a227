"""Tells whether a module's weights have changed, cheaply enough to ask before every live turn.

Each storage is hashed once and then made copy-on-write. PyTorch undoes that at the first write through any alias, be
it `.data` or a fused optimizer, neither of which leaves a trace on the tensor's own version counter.
"""

import hashlib
from contextlib import suppress
from itertools import chain
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

HASHED_AT_ONCE = 2**22
_OWN_REFERENCES = 2  # to a storage: those of its tensor and of its Python object


class Known(NamedTuple):
    members: list[Any]  # live views of the dicts that hold the submodules and weights
    held: list[Any]  # what they held, kept so that no new object can take an old one's id
    ids: list[int]
    weights: list[Tensor]
    marks: tuple[Any, ...]
    digest: bytes


class WeightsDigest:
    """Call it for a digest of the module's weights, which is the same in every process."""

    rehashed = 0  # by any instance: another one may share a weight, and be the first to see that it was written to

    def __init__(self, module: nn.Module) -> None:
        self.module = module
        self._known: Known | None = None

    def __call__(self) -> bytes:
        known = self._known
        if (
            known
            and all(map(torch._C._is_cow_tensor, known.weights))
            and _marks(known.weights) == known.marks
            and list(map(id, chain.from_iterable(known.members))) == known.ids
        ):
            return known.digest
        groups: list[Any] = [(each._modules, each._parameters, each._buffers) for each in self.module.modules()]
        members = [group.values() for group in chain.from_iterable(groups) if group]
        weights, held = self.module.state_dict(keep_vars=True), list(chain.from_iterable(members))
        described = [
            (name, tuple(each.shape), each.stride(), each.storage_offset(), each.dtype, _storage_hash(each))
            for name, each in sorted(weights.items())
        ]
        digest, tensors = hashlib.sha256(repr(described).encode()).digest(), list(weights.values())
        self._known = Known(members, held, list(map(id, held)), tensors, _marks(tensors), digest)
        return digest


def _marks(weights: list[Tensor]) -> tuple[Any, ...]:
    """They differ once `weight.data` has been given other memory, or another view of the same."""
    addresses = list(map(torch._C._data_address, weights))  # type: ignore[attr-defined]
    return WeightsDigest.rehashed, addresses, list(map(Tensor.is_contiguous, weights))


def _storage_hash(weight: Tensor) -> bytes:
    storage: Any = weight.untyped_storage()
    if torch._C._is_cow_tensor(weight) and hasattr(storage, "hash"):
        return storage.hash
    WeightsDigest.rehashed += 1
    digest = hashlib.sha256()
    with torch.no_grad():
        values = weight.as_strided([storage.nbytes() // weight.element_size()], [1], 0)
        for start in range(0, len(values), HASHED_AT_ONCE):
            digest.update(values[start : start + HASHED_AT_ONCE].to("cpu", copy=True).view(torch.uint8).numpy())
        del values
        storage.hash = digest.digest() + weight.device.type.encode()
        # NumPy and other processes write unseen, so what is shared with them is hashed again at every call.
        if storage.resizable() or torch._C._storage_Use_Count(storage._cdata) <= _OWN_REFERENCES:
            with suppress(RuntimeError):  # memory that PyTorch does not own
                torch._lazy_clone(weight)
    return storage.hash


def rounded_digest(module: nn.Module) -> bytes:
    """Identifies a set of weights, whether they were loaded in single or in half precision."""
    digest = hashlib.sha256()
    for _, tensor in sorted(module.state_dict().items()):
        digest.update(tensor.to("cpu", torch.float16, copy=True).contiguous().numpy())
    return digest.digest()
