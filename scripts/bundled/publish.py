"""Push the bundled models to the Hub, as OWNER/sern-dialog-emotion and so on."""

import argparse
from collections.abc import Sequence

from huggingface_hub import whoami

from hf_sern.hub.checkpoints import push
from hf_sern.tasks import PRETRAINED, TASKS


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("owner", nargs="?", help="a user or an organisation (default: whoever is logged in)")
    parser.add_argument("--public", action="store_true", help="without it, the repos are private")
    arguments = parser.parse_args(argv)
    owner = arguments.owner or whoami()["name"]
    for name, task in TASKS.items():
        print(push(PRETRAINED / name, f"{owner}/{task.architecture.lower()}-{name}", arguments.public))


if __name__ == "__main__":
    main()
