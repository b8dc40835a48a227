"""Fill the tables of docs/narratives.md: the bundled models through their default pipelines, and `han-ecological`."""

import json
from pathlib import Path

import numpy as np
from bundled.narrative_card import figures_table, narrative_results
from bundled.narrative_figures import DIMENSIONS, sentiment_figures
from bundled.teachers import released_folder
from experiments import argument_parser, mean_and_spread, planned, run_all, table, write_tables
from transformers import pipeline

from hf_sern.training.recipe import Recipe

SEEDS = (0, 1, 2)


def recipe_table(recipes: list[Recipe]) -> str:
    runs = [json.loads(Path(str(each.output_dir), "test_results.json").read_bytes())["test_heads"] for each in recipes]
    scores = np.array([[run[name]["pearson_composite"] for name in DIMENSIONS] for run in runs])
    rows = [["`han-ecological`", *map(mean_and_spread, [*scores.T, scores.mean(1)])]]
    return table(["", *DIMENSIONS, "mean"], rows)


def main() -> None:
    parser = argument_parser(__doc__, "holds ecological_essays and real_world_worry")
    parser.add_argument("--bundled_only", action="store_true", help="train nothing")
    arguments = parser.parse_args()
    tables = {
        name: figures_table(figures)
        for task in ("narrative-sentiment", "state-of-mind")
        for name, figures in narrative_results(pipeline(task), arguments.data_dir, "test").items()
    }
    released = pipeline("narrative-sentiment", model=str(released_folder(arguments.work_dir, "narrative-sentiment")))
    tables["released sentiment"] = figures_table(sentiment_figures(released, arguments.data_dir, "test"))
    if not arguments.bundled_only:
        essays = arguments.data_dir / "ecological_essays"
        recipes = [planned(arguments.work_dir, "han-ecological", essays, seed=seed) for seed in SEEDS]
        run_all(recipes, arguments.jobs)
        tables["recipe"] = recipe_table(recipes)
    write_tables("narratives.md", tables)


if __name__ == "__main__":
    main()
