"""Push the bundled models to the Hub, as OWNER/sern-dialog-emotion and OWNER/han-narrative-sentiment."""

import argparse
from collections.abc import Sequence

from huggingface_hub import whoami

from hf_sern.hub.checkpoints import push
from hf_sern.tasks import TASKS


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("owner", nargs="?", help="a user or an organisation (default: whoever is logged in)")
    parser.add_argument("--public", action="store_true", help="without it, the repos are private")
    arguments = parser.parse_args(argv)
    owner = arguments.owner or whoami()["name"]
    for name, task in TASKS.items():
        if task.bundled:
            if not task.bundled.is_dir():
                raise SystemExit(f"{task.bundled} is missing; `python -m bundled` makes it.")
            print(push(task.bundled, f"{owner}/{task.model_class.config_class.model_type}-{name}", arguments.public))


if __name__ == "__main__":
    main()
