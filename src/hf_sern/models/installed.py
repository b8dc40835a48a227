"""Where the installed package adds what does not travel with a checkpoint."""

import os
from pathlib import Path
from typing import Any, ClassVar


class Installed:
    hooks: ClassVar[Any] = None  # the module hf_sern.hooks; None in code that came from the Hub


class PrivateByDefault:
    """Saves and pushes as transformers does, but to a private repo unless `private=False`."""

    def save_pretrained(self, save_directory: Any, *args: Any, push_to_hub: bool = False, **kwargs: Any) -> Any:
        folder = Path(save_directory)
        folder.mkdir(parents=True, exist_ok=True)
        names = ("repo_id", "private", "token", "commit_message", "create_pr")
        hub_options = {name: kwargs.pop(name) for name in names if name in kwargs}
        saved = self._save_files(os.fspath(save_directory), *args, **kwargs)
        if Installed.hooks:
            Installed.hooks.write_gitignore(folder)
        if push_to_hub and kwargs.get("is_main_process", True):
            self.push_to_hub(hub_options.pop("repo_id", folder.resolve().name), **hub_options)
        return saved

    def _save_files(self, folder: str, *args: Any, **kwargs: Any) -> Any:
        return super().save_pretrained(folder, *args, **kwargs)  # type: ignore[misc]

    def push_to_hub(self, repo_id: str, *, private: bool | None = None, **options: Any) -> Any:
        """Upload a whole checkpoint in one commit. Pipelines, models and tokenizers all have this method.

        Args:
            repo_id: Such as `ana/support-emotions`.
            private: True unless `False` is given, since a word vocabulary can hold names from chats.
            options: As in transformers.

        Returns:
            The commit's `CommitInfo`.
        """
        if Installed.hooks:
            return Installed.hooks.push(self, repo_id, private=private is not False, **options)
        return super().push_to_hub(repo_id, private=private is not False, **options)  # type: ignore[misc]
