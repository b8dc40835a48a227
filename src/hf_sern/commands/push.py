"""`hf-sern push`."""

from argparse import Namespace

import transformers

from hf_sern.hub.checkpoints import push
from hf_sern.hub.names import locate_model

from .terminal import tell


def run(args: Namespace) -> None:
    transformers.logging.disable_progress_bar()
    tell(push(locate_model(args.model), args.repo_id, args.public))
