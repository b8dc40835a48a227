import json
import os
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from hub.loopback import Repo
from hub.stored import FIXTURES, assert_same, expected
from huggingface_hub import ModelCard, snapshot_download
from tiny import tiny_sern
from transformers.pipelines import SUPPORTED_TASKS, TASK_ALIASES

from hf_sern.hub.checkpoints import push

# As Hugging Face's inference toolkit loads a handler, in an image without hf_sern.
ENDPOINT = """
import json, runpy, sys
sys.modules.update(dict.fromkeys(["hf_sern", "onnxruntime", "datasets", "sklearn", "scipy"]))
answers = []
for folder, request in json.loads(sys.argv[1]):
    sys.path.insert(0, folder)
    handler = runpy.run_path(folder + "/handler.py")["EndpointHandler"](folder)
    answers.append([handler(request), handler(request | {"parameters": {"top_k": 1}})])
print(json.dumps(answers))
"""


def test_the_pushed_handler_answers_for_each_task_without_hf_sern(hub, tmp_path):
    kinds, requests = ["sern-encoder", "han", "state-of-mind"], []
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())["project"]
    for kind in kinds:
        push(FIXTURES / kind, f"ana/{kind}")
        folder = snapshot_download(f"ana/{kind}", local_dir=tmp_path / kind)
        requests.append((str(folder), {"inputs": list(expected(kind).values())[1]}))
        needs = Path(folder, "requirements.txt").read_text().splitlines()[1:]
        assert len(needs) == 2 + (kind != "sern-encoder") and set(needs) <= set(project["dependencies"])
    command = [sys.executable, "-c", ENDPOINT, json.dumps(requests)]
    done = subprocess.run(command, env=os.environ | {"HF_HOME": str(tmp_path)}, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-3000:]
    for kind, (whole, short) in zip(kinds, json.loads(done.stdout), strict=True):
        assert_same(whole, list(expected(kind).values())[2])
        assert all(len(result["scores"]) == 1 for result in (short if isinstance(short, list) else [short]))


@pytest.mark.parametrize("kind", ["sern", "han", "state-of-mind"])
def test_the_tag_names_no_stock_pipeline_since_none_can_run_the_model(kind, hub):
    push(FIXTURES / kind, "ana/model")
    tag = ModelCard(hub.repos["ana/model"].files["README.md"].decode()).data.pipeline_tag
    assert tag == "other" and tag not in SUPPORTED_TASKS | TASK_ALIASES


def test_hand_written_files_are_kept_and_generated_ones_renewed(hub, tmp_path):
    model, _ = tiny_sern()
    model.save_pretrained(tmp_path)
    handler = (tmp_path / "handler.py").read_bytes()
    before = {"handler.py": handler + b"# of an older release", "requirements.txt": b"my-own-package"}
    for name, content in before.items():
        (tmp_path / name).write_bytes(content)
    repo = hub.repos["ana/chats"] = Repo(private=True, files=dict(before))
    model.save_pretrained(tmp_path)
    model.push_to_hub("ana/chats")
    after = before | {"handler.py": handler}
    assert {name: (tmp_path / name).read_bytes() for name in after} == after
    assert {name: repo.files[name] for name in after} == after
