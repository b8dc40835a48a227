"""Write a corpus as Parquet with a dataset card, so that load_dataset(OUTPUT_DIR) opens it.

Example: python dataset_scripts/build.py iemocap IEMOCAP_full_release iemocap-4 --classes 4
"""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

from hf_sern.corpora import DIALOG_CORPORA, NARRATIVE_CORPORA, SPLITS
from hf_sern.corpora.export import export


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(required=True, dest="corpus")
    for kind, corpora in {"dialog": DIALOG_CORPORA, "narrative": NARRATIVE_CORPORA}.items():
        for name, builder in corpora.items():
            command = commands.add_parser(f"{kind}_table" if name == "table" else name, help=builder.source.title)
            command.set_defaults(builder=builder)
            command.add_argument("data_dir", help=builder.layout)
            command.add_argument("output_dir", type=Path, help="a new or empty folder")
            command.add_argument("--splits", nargs="+", choices=SPLITS, default=SPLITS)
            for option, values in builder.choices.items():
                command.add_argument(f"--{option}", help=", ".join(map(str, values)))
    args = parser.parse_args(arguments)
    options = {option: getattr(args, option) for option in args.builder.choices}
    try:
        rows = export(args.builder(args.data_dir, splits=args.splits, **options), args.output_dir)
    except (ValueError, OSError) as error:
        sys.exit(f"error: {error}")
    print(f"Wrote {args.output_dir}:", ", ".join(f"{count:,} {split}" for split, count in rows.items()))


if __name__ == "__main__":
    main()
