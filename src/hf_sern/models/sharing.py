"""How models, tokenizers and pipelines go to the Hub."""

from typing import Any


class PrivateByDefault:
    def push_to_hub(self, repo_id: str, *, private: bool | None = None, **kwargs: Any) -> Any:
        """As in transformers, but private unless `private=False`: a word vocabulary can hold names from chats."""
        return super().push_to_hub(repo_id, private=private is not False, **kwargs)  # type: ignore[misc]
