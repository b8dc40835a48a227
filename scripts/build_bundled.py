"""Train the models that ship with the package, and put them in src/hf_sern/pretrained. Run it again to resume."""

import json
import os
import shutil
from pathlib import Path
from typing import Any

import yaml
from experiments import argument_parser, planned, run_all

from hf_sern.models.card import CARD, PICTURE, RECIPE, pointed_at
from hf_sern.registration import PRETRAINED
from hf_sern.training.cards import write_card
from hf_sern.training.origins import saved_origins, shareable
from hf_sern.training.recipe import Recipe

KEPT_FILES = ["*.json", "*.safetensors"]  # the package itself has the code
MODEL_CARDS = Path(__file__).parents[1] / "model_cards"


def teacher_folder(work_dir: Path, data_dir: Path) -> str | None:
    """Trains it, unless that has been done."""
    teacher = planned(work_dir, "sern-teacher", data_dir)
    run_all([teacher], jobs=1)
    return teacher.output_dir


def dialog_recipe(work_dir: Path, data_dir: Path) -> Recipe:
    return planned(work_dir, "sern-bundled", data_dir, teacher=teacher_folder(work_dir, data_dir))


def narrative_recipe(work_dir: Path, data_dir: Path, seed: int = 0) -> Recipe:
    """Trains the encoder that the recipe starts from."""
    encoder = planned(work_dir, "han-sentiment-encoder", data_dir)
    run_all([encoder], jobs=1)
    return planned(work_dir, "han-sentiment", data_dir, init_from=encoder.output_dir, seed=seed)


def install(run: Path, target: Path) -> None:
    shutil.rmtree(target, ignore_errors=True)
    target.mkdir(parents=True)
    for file in (file for pattern in KEPT_FILES for file in run.glob(pattern) if "predictions" not in file.name):
        shutil.copyfile(file, target / file.name)
    for name in ("config.json", "tokenizer_config.json"):
        settings = json.loads((target / name).read_text(encoding="utf-8"))
        settings = {key: value for key, value in settings.items() if key not in ("auto_map", "custom_pipelines")}
        if name == "config.json":
            settings["origins"] = saved_origins(str(run))
        (target / name).write_text(json.dumps(settings, indent=2) + "\n", encoding="utf-8")
    recipe = shareable(yaml.safe_load((run / RECIPE).read_bytes()))
    (target / RECIPE).write_text(yaml.safe_dump(recipe, sort_keys=False), encoding="utf-8")


def refresh_card(target: Path) -> None:
    """The card is stored once, in the package, and model_cards/ links to it."""
    write_card(target)
    (target / CARD).write_text(pointed_at((target / CARD).read_text(encoding="utf-8"), None), encoding="utf-8")
    links = MODEL_CARDS / target.name
    links.mkdir(parents=True, exist_ok=True)
    for name in (CARD, PICTURE):
        (links / name).unlink(missing_ok=True)
        (links / name).symlink_to(os.path.relpath(target / name, links))


def main() -> None:
    recipes: dict[str, Any] = {"dialog-emotion": dialog_recipe, "narrative-sentiment": narrative_recipe}
    parser = argument_parser(__doc__, "holds meld, goemotions, xed, topical_chat, emobank and real_world_worry")
    parser.add_argument("--tasks", nargs="+", choices=list(recipes), default=list(recipes))
    parser.add_argument("--cards_only", action="store_true", help="train nothing; write the cards again")
    arguments = parser.parse_args()
    for task in arguments.tasks:
        if not arguments.cards_only:
            recipe = recipes[task](arguments.work_dir, arguments.data_dir)
            run_all([recipe], jobs=1)
            install(Path(str(recipe.output_dir)), PRETRAINED / task)
        refresh_card(PRETRAINED / task)


if __name__ == "__main__":
    main()
