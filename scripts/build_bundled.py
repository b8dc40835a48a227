"""Train the models that ship with the package, and put them in src/hf_sern/pretrained. Run it again to resume."""

import json
import shutil
from pathlib import Path

from experiments import argument_parser, planned, run_all

from hf_sern.registration import PRETRAINED
from hf_sern.training.recipe import Recipe

KEPT_FILES = ["*.json", "*.safetensors", "*.yaml", "*.md", "*.png"]  # the package itself has the code


def dialog_recipe(work_dir: Path, data_dir: Path) -> Recipe:
    return planned(work_dir, "sern-meld-paper", data_dir / "meld")


def narrative_recipe(work_dir: Path, data_dir: Path, seed: int = 0) -> Recipe:
    """Trains the encoder that the recipe starts from."""
    encoder = planned(work_dir, "han-sentiment-encoder", data_dir)
    run_all([encoder], jobs=1)
    return planned(work_dir, "han-sentiment", data_dir, init_from=encoder.output_dir, seed=seed)


def install(run: Path, target: Path) -> None:
    shutil.rmtree(target, ignore_errors=True)
    target.mkdir(parents=True)
    for file in (file for pattern in KEPT_FILES for file in run.glob(pattern) if file.name != "predictions.json"):
        shutil.copyfile(file, target / file.name)
    for name in ("config.json", "tokenizer_config.json"):
        settings = json.loads((target / name).read_text(encoding="utf-8"))
        settings = {key: value for key, value in settings.items() if key not in ("auto_map", "custom_pipelines")}
        (target / name).write_text(json.dumps(settings, indent=2) + "\n", encoding="utf-8")


def main() -> None:
    recipes = {"dialog-emotion": dialog_recipe, "narrative-sentiment": narrative_recipe}
    parser = argument_parser(__doc__, "holds meld, goemotions, xed, emobank and real_world_worry")
    parser.add_argument("--tasks", nargs="+", choices=list(recipes), default=list(recipes))
    arguments = parser.parse_args()
    for task in arguments.tasks:
        recipe = recipes[task](arguments.work_dir, arguments.data_dir)
        run_all([recipe], jobs=1)
        install(Path(str(recipe.output_dir)), PRETRAINED / task)


if __name__ == "__main__":
    main()
