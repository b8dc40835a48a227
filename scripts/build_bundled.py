"""Train the models that ship with the package, and put them in src/hf_sern/pretrained. Run it again to resume."""

import json
import os
import shutil
from collections.abc import Callable
from functools import partial
from pathlib import Path

import yaml
from experiments import argument_parser, planned, run_all
from misspellings import with_misspellings

from hf_sern import SernForTokenClassification, SernTokenizer
from hf_sern.hub.card import CARD, PICTURE, RECIPE, pointed_at
from hf_sern.tasks import PRETRAINED
from hf_sern.training.cards import write_card
from hf_sern.training.cases import all_texts, encode_cases, load_cases
from hf_sern.training.origins import saved_origins, shareable
from hf_sern.training.recipe import Recipe
from hf_sern.training.run import outcome, save_run
from hf_sern.training.scoring import Split

KEPT_FILES = ["*.json", "*.safetensors"]  # the package itself has the code
MODEL_CARDS = Path(__file__).parents[1] / "model_cards"
FAILURES = {  # as the behaviour cases show them
    "dialog-emotion": [
        'A denied bad feeling, such as "I don\'t hate it", is often read as that feeling.',
        "A typo in an uncommon emotion word can lose the emotion, or even turn it into joy.",
        'A reply such as "Thank you." does not always read differently after good news and after bad.',
    ],
    "narrative-sentiment": [
        "A good event that is told without a word of feeling can be read as negative.",
        "One feeling among thousands of plain sentences moves the score only a little.",
    ],
}


def trained(recipe: Recipe) -> Path:
    run_all([recipe], jobs=1)
    return Path(str(recipe.output_dir))


def teacher_folder(work_dir: Path, data_dir: Path) -> Path:
    return trained(planned(work_dir, "sern-teacher", data_dir))


def dialog_model(work_dir: Path, data_dir: Path, layers: int | None = None) -> Path:
    """With `layers`, the model is cut to that depth and trained for one more epoch."""
    plan = partial(planned, work_dir, "sern-bundled", data_dir, teacher=teacher_folder(work_dir, data_dir))
    recipe = plan()
    if layers:
        cut = {"encoder": None, "chat_tokens": False, "init_from": trained(recipe), "encoder_layers": layers}
        recipe = plan(**cut, epochs=1, skip_test=True)
    run, target = trained(recipe), work_dir / f"dialog-emotion-{layers or 'bundled'}"
    scored = ["validation"] + ([] if recipe.skip_test else ["test"])
    cases = load_cases(recipe.task, recipe.corpus, data_dir, ["train", *scored])[0]
    as_people_wrote = all_texts(
        each for each in cases["train"] if each.name.startswith(("goemotions", "xed", "topical"))
    )
    model = SernForTokenClassification.from_pretrained(run)
    tokenizer = with_misspellings(model, SernTokenizer.from_pretrained(run), as_people_wrote)
    outcomes = {name: outcome(model, Split(cases[name], encode_cases(cases[name], tokenizer)[0])) for name in scored}
    save_run(target, recipe, model, tokenizer, outcomes)
    return target


def narrative_recipe(work_dir: Path, data_dir: Path, seed: int = 0) -> Recipe:
    """Trains the encoder that the recipe starts from."""
    encoder = trained(planned(work_dir, "han-sentiment-encoder", data_dir))
    return planned(work_dir, "han-sentiment", data_dir, init_from=encoder, seed=seed)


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
    write_card(target, FAILURES[target.name])
    (target / CARD).write_text(pointed_at((target / CARD).read_text(encoding="utf-8"), None), encoding="utf-8")
    links = MODEL_CARDS / target.name
    links.mkdir(parents=True, exist_ok=True)
    for name in (CARD, PICTURE):
        (links / name).unlink(missing_ok=True)
        (links / name).symlink_to(os.path.relpath(target / name, links))


def main() -> None:
    models: dict[str, Callable[[Path, Path], Path]] = {
        "dialog-emotion": dialog_model,
        "narrative-sentiment": lambda *folders: trained(narrative_recipe(*folders)),
    }
    parser = argument_parser(__doc__, "holds meld, goemotions, xed, topical_chat, emobank and real_world_worry")
    parser.add_argument("--tasks", nargs="+", choices=list(models), default=list(models))
    parser.add_argument("--depths", nargs="+", type=int, default=[], help="also make dialog models with fewer layers")
    parser.add_argument("--cards_only", action="store_true", help="train nothing; write the cards again")
    arguments = parser.parse_args()
    for task in arguments.tasks:
        if not arguments.cards_only:
            install(models[task](arguments.work_dir, arguments.data_dir), PRETRAINED / task)
        refresh_card(PRETRAINED / task)
    for layers in arguments.depths:
        print(dialog_model(arguments.work_dir, arguments.data_dir, layers))


if __name__ == "__main__":
    main()
