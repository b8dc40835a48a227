import json
import os
import signal

import pytest
from server.serving import answer_on, begun, close_to, in_a_process
from tiny import SENTENCES

from hf_sern.runtime.loading import load_engine
from hf_sern.tasks import TASKS
from hf_sern_cli import main

SECRET = "Zorblat"


def test_sigterm_finishes_the_requests_in_hand_and_another_server_goes_on(client, dialog_folder, emotions, tmp_path):
    """`client` is the other server. With the model exported, this one may import no PyTorch, and logs no text."""
    load_engine(str(dialog_folder))
    for name in ("torch", "transformers", "datasets"):
        (tmp_path / f"{name}.py").write_text(f"raise SystemExit('{name} was imported')")
    long, path = (
        {"dialogs": [[*SENTENCES, SECRET] * 100]},
        os.pathsep.join([str(tmp_path), os.getenv("PYTHONPATH", "")]),
    )
    with in_a_process("--model", dialog_folder, PYTHONPATH=path) as (process, first):
        in_hand = [begun(first, "/v1/dialogs", long, -1), begun(first, "/v1/turns", {"text": SECRET}, -1)]
        assert first.post(f"/v1/report?name={SECRET}.txt", content=f"{SECRET}: Hi\nBen: Hello").status_code == 200
        assert first.post("/v1/dialogs", json={"dialogs": [[{SECRET: SECRET}]]}).status_code == 422
        assert first.post(f"/{SECRET}", content=json.dumps(SECRET)).status_code == 404
        os.killpg(process.pid, signal.SIGTERM)  # as systemd does
        first.close()
        for connection in in_hand:
            connection.sendall(b"}")
        (_, whole, _), (_, turn, _) = map(answer_on, in_hand)
        assert process.communicate(timeout=60)[0] == ""
    assert whole == {"results": close_to(emotions(long["dialogs"]))}
    answer = client.post("/v1/turns", json={"text": "Thank you.", "state": turn["state"]}).json()
    assert answer["scores"] == close_to(emotions([SECRET, "Thank you."])[1]["scores"])


def test_the_bundled_models_are_the_default_and_the_worker_ends_with_a_server_that_was_killed():
    with in_a_process() as (process, client):
        served = [model["task"] for model in client.get("/v1/models").json()["models"]]
        assert served == [task.name for task in TASKS.values() if task.bundled]
        assert client.post("/v1/turns", json={"text": "I got the job!"}).json()["label"] == "joy"
        process.kill()
        process.communicate(timeout=60)  # which returns once no process holds the pipe
        assert process.returncode == -signal.SIGKILL


@pytest.mark.parametrize(("port", "cause"), [(None, "already in use"), (70000, "from 0 to 65535")])
def test_a_port_that_cannot_be_had_is_named(client, port, cause, capsys):
    assert main(["serve", "--port", str(port or client.base_url.port)]) == 1
    assert cause in capsys.readouterr().err
