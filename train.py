"""accelerate launch train.py RECIPE --data_dir DIR --output_dir OUT [--FIELD VALUE ...]"""

import sys

from hf_sern_cli import main

if __name__ == "__main__":
    sys.exit(main(["train", *sys.argv[1:]]))
