"""`TrainingArguments` for a plain Trainer."""

from dataclasses import dataclass

import transformers


@dataclass
class TrainingArguments(transformers.TrainingArguments):
    """Those of transformers, but `push_to_hub` makes a private repo, since a vocabulary can list the user's words.

    Args:
        hub_private_repo: Pass `False` for a public repo.

    >>> TrainingArguments("my-model").hub_private_repo
    True
    """

    hub_private_repo: bool | None = True
