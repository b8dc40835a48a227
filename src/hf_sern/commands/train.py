"""`hf-sern train`, which is also what train.py runs."""

from argparse import Namespace

from hf_sern.training.run import main


def run(args: Namespace) -> None:
    main(args.arguments)
