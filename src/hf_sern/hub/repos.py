"""How models, tokenizers and pipelines go to the Hub: privately, in one commit, and with a card that is true."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from huggingface_hub import CommitOperationAdd, CommitOperationDelete, HfApi, ModelCard
from huggingface_hub.errors import HfHubHTTPError, OfflineModeIsEnabled
from huggingface_hub.utils import httpx

from .card import CARD, RUN_FILES, pointed_at, stamp_of
from .endpoints import ENDPOINT_FILES, is_generated

SEEN = "seen_hashes.txt"  # it stays in the run's folder: a guessed text could be checked against it
# Trainer.push_to_hub uploads its whole folder, but for what this names. The first two hold local paths.
GITIGNORE = f"training_args.bin\n*.tfevents.*\n{SEEN}\n"


def write_gitignore(folder: Path) -> None:
    if not (folder / ".gitignore").exists():
        (folder / ".gitignore").write_text(GITIGNORE)


def push(
    saveable: Any,
    repo_id: str,
    *,
    private: bool,
    token: bool | str | None = None,
    commit_message: str | None = None,
    commit_description: str | None = None,
    revision: str | None = None,
    create_pr: bool = False,
    max_shard_size: int | str = "50GB",
    tags: list[str] | str | None = None,
) -> Any:
    """Upload a model, tokenizer or pipeline. The arguments are those of `push_to_hub` in transformers."""
    api = HfApi(token=token)
    with TemporaryDirectory() as temporary, hub_errors(repo_id):
        saveable.save_pretrained(temporary, max_shard_size=max_shard_size)  # so that nothing else can go up
        files = {path.name: path for path in sorted(Path(temporary).iterdir())}
        repo_id = open_repo(api, repo_id, private, create_pr)
        if revision and not create_pr and not revision.startswith("refs/pr"):
            api.create_branch(repo_id, branch=revision, exist_ok=True)
        stale = _spare_their_files(api, repo_id, revision, files)
        if CARD in files:
            card = ModelCard(pointed_at(files[CARD].read_text(encoding="utf-8"), repo_id))
            more_tags = [tags] if isinstance(tags, str) else tags or []
            card.data["tags"] = list(dict.fromkeys([*(card.data.get("tags") or []), *more_tags]))
            card.save(files[CARD])
        return api.create_commit(
            repo_id,
            [*map(CommitOperationDelete, stale), *(CommitOperationAdd(name, files[name]) for name in files)],
            commit_message=commit_message or f"Upload {type(saveable).__name__}",
            commit_description=commit_description,
            revision=revision,
            create_pr=create_pr,
        )


def open_repo(api: HfApi, repo_id: str, private: bool, create_pr: bool = False) -> str:
    """Create the repo if need be, make sure that it can take the push, and return its full name."""
    repo_id = api.create_repo(repo_id, private=private, exist_ok=True).repo_id
    if private and not api.model_info(repo_id).private:
        raise ValueError(
            f"{repo_id} exists and is public, and a vocabulary can hold names from the training text. Nothing was "
            "pushed. Choose another repo, or say that you mean it: --public, or private=False in Python."
        )
    if not create_pr:
        api.auth_check(repo_id, write=True)
    return repo_id


@contextmanager
def hub_errors(repo_id: str) -> Iterator[None]:
    """Say what to do about the usual failures."""
    try:
        yield
    except OfflineModeIsEnabled as error:
        raise OSError(f"Cannot push to {repo_id} while HF_HUB_OFFLINE is set.") from error
    except HfHubHTTPError as error:
        if error.response.status_code not in (401, 403):
            raise
        raise PermissionError(
            f"The Hub does not let you write to {repo_id}. Check its owner's name, and run `hf auth login` with a "
            "token that may write."
        ) from error
    except httpx.TransportError as error:
        raise ConnectionError(f"Cannot reach the Hub to push {repo_id}: {error}") from error


def _spare_their_files(api: HfApi, repo_id: str, revision: str | None, files: dict[str, Path]) -> list[str]:
    """Drops from `files` what the repo has in a better or a hand-written form. Returns the repo's outdated files."""
    if CARD not in files:
        return []
    present = {file.rfilename for file in api.model_info(repo_id, revision=revision).siblings or []}
    for name in present.intersection(ENDPOINT_FILES):
        if not is_generated(Path(api.hf_hub_download(repo_id, name, revision=revision))):
            files.pop(name, None)
    if CARD not in present:
        return []
    theirs = stamp_of(Path(api.hf_hub_download(repo_id, CARD, revision=revision)).read_text(encoding="utf-8"))
    if theirs in (None, stamp_of(files[CARD].read_text(encoding="utf-8"))) and not files.keys() & set(RUN_FILES):
        del files[CARD]
        return []
    return [name for name in RUN_FILES if name in present - files.keys()]
