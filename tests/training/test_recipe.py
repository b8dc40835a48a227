import pytest

from hf_sern.tasks import TASKS
from hf_sern.training.flags import parse_flags
from hf_sern.training.recipe import RECIPES, load_recipe


@pytest.mark.parametrize("name", sorted(path.stem for path in RECIPES.glob("*.yaml")))
def test_every_shipped_recipe_loads_by_its_bare_name_and_makes_a_config(name):
    recipe = load_recipe(name)
    config = TASKS[recipe.task].model_class.config_class(**recipe.model)
    assert {key: getattr(config, key) for key in recipe.model} == recipe.model


def test_flags_reach_the_run_the_model_and_the_corpus_with_their_types():
    flags = "--seed 1 --skip-test --learning_rate=5e-4 --window 10 --patience none --classes 4 --data_dir 007"
    recipe = load_recipe("bilstm-att-iemocap", **parse_flags(flags.split()))
    assert (recipe.seed, recipe.skip_test, recipe.learning_rate, recipe.patience) == (1, True, 5e-4, None)
    assert (recipe.model["window"], recipe.model["dialog_encoder"], recipe.model["embedding_size"]) == (10, "none", 50)
    assert (recipe.data["classes"], recipe.data_dir) == ("4", "007")


def test_a_recipe_saved_by_a_windows_editor_reads_the_same(tmp_path):
    text = "extends: han-german\nlearning_rate: 1e-4\nsplit_at_conjunctions: yes\n"
    (tmp_path / "clean.yaml").write_text(text)
    (tmp_path / "windows.yaml").write_bytes(text.replace("\n", "\r\n").encode("utf-16"))
    recipe = load_recipe(tmp_path / "clean.yaml")
    assert recipe == load_recipe(tmp_path / "windows.yaml")
    assert (recipe.learning_rate, recipe.splitting) == (1e-4, {"language": "de", "split_at_conjunctions": True})


@pytest.mark.parametrize(
    ("name", "flags", "message"),
    [
        ("sern-meld", "--learning_rat 1", "no field learning_rat. Did you mean learning_rate"),
        ("sern-meld", "--epochs many", "epochs is 'many'; it must be a whole number"),
        ("sern-meld", "--epochs 0", "at least 1"),
        ("sern-meld", "--output_dir", "output_dir needs a value"),
        ("sern-meld", "--attention_score cosine", "dot, general, concat"),
        ("sern-meld", "--seed 1 2", "Unexpected argument '2'"),
        ("sern-meld", "--corpus usoms", "no corpus 'usoms'"),
        ("han-usoms-sentiment", "--sequence_layer true", "no field sequence_layer"),
        ("han-usoms-sentiment", "--positions 4", "no field positions"),
        ("sern-finetune", "--sheet", "sheet needs a value"),
        ("sern-mold", "", "sern-meld"),
    ],
)
def test_a_mistake_is_named(name, flags, message):
    with pytest.raises((ValueError, OSError), match=message):
        load_recipe(name, **parse_flags(flags.split()))


def test_table_options_are_text_or_none():
    recipe = load_recipe("sern-finetune", sheet=2024, speaker_column="none", dialog_column="")
    assert recipe.data == {"sheet": "2024", "speaker_column": None, "dialog_column": ""}


@pytest.mark.parametrize(
    ("text", "message"), [("a: [", "not valid YAML"), ("- a", "field: value"), ("extends: r.yaml", "itself")]
)
def test_a_broken_file_is_named(tmp_path, text, message):
    (tmp_path / "r.yaml").write_text(text)
    with pytest.raises(ValueError, match=message):
        load_recipe(tmp_path / "r.yaml")
