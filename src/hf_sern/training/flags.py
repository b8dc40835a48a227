"""Flags that no parser lists: a recipe's fields and a corpus's options."""

from collections.abc import Sequence
from typing import Any


def parse_flags(arguments: Sequence[str]) -> dict[str, Any]:
    """`--seed 1`, `--seed=1`, and `--skip_test` alone for true."""
    flags: dict[str, Any] = {}
    waiting = None
    for argument in arguments:
        if argument.startswith("--"):
            name, equals, value = argument[2:].partition("=")
            name = name.replace("-", "_")
            flags[name], waiting = (value, None) if equals else (True, name)
        elif waiting:
            flags[waiting], waiting = argument, None
        else:
            raise ValueError(f"Unexpected argument {argument!r}: after the recipe come flags, such as --seed 1.")
    return flags
