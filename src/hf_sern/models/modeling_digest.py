"""Tells whether a module's weights have changed, cheaply enough to ask before every live turn.

Each storage is hashed once and then made copy-on-write. PyTorch undoes that at the first write through any alias, be
it `.data` or a fused optimizer, neither of which leaves a trace on the tensor's own version counter.
"""

import hashlib
from contextlib import suppress
from itertools import chain
from typing import Any

import torch
from torch import Tensor, nn

HASHED_AT_ONCE = 2**22
_OWN_REFERENCES = 2  # to a storage: those of its tensor and of its Python object


class WeightsDigest:
    """Call it for a digest of the module's weights, which is the same in every process."""

    def __init__(self, module: nn.Module) -> None:
        self.module = module
        self._known: tuple[list[Any], list[int], list[Tensor], Any, bytes] | None = None

    def __call__(self) -> bytes:
        if self._known is not None:
            members, identities, weights, version, digest = self._known
            if list(map(id, chain.from_iterable(members))) == identities and _version(weights) == version:
                return digest
        held = [(each._modules, each._parameters, each._buffers) for each in self.module.modules()]
        members = [group.values() for group in chain.from_iterable(held) if group]
        named = sorted(self.module.state_dict(keep_vars=True).items())
        weights = [weight for _, weight in named]
        version = _version(weights)
        layout = [(name, tuple(weight.shape), weight.storage_offset(), weight.dtype) for name, weight in named]
        digest = hashlib.sha256(repr((layout, version)).encode()).digest()
        self._alive = list(chain.from_iterable(members))  # or a new object could take an old one's id
        self._known = members, list(map(id, self._alive)), weights, version, digest
        return digest


def _version(weights: list[Tensor]) -> tuple[list[bytes], list[tuple[int, ...]]]:
    untouched = torch._C._is_cow_tensor
    hashes = [(untouched(each) and getattr(each.untyped_storage(), "hash", None)) or _rehash(each) for each in weights]
    return hashes, list(map(Tensor.stride, weights))


def _rehash(weight: Tensor) -> bytes:
    storage: Any = weight.untyped_storage()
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
