import pytest
from transformers import pipeline
from web_app import create_app

DIALOG = [
    {"speaker": "Ana", "text": "I'm so sorry, I lost your ring."},
    {"speaker": "Ben", "text": "What?"},
    {"speaker": "Ana", "text": "I know."},
]


def test_two_workers_share_a_chat_that_other_chats_and_bad_requests_leave_alone(tmp_path):
    workers = [create_app(str(tmp_path / "chats.sqlite")).test_client() for _ in range(2)]
    for index, (turn, expected) in enumerate(zip(DIALOG, pipeline("dialog-emotion")(DIALOG), strict=True)):
        worker = workers[index % 2]
        assert worker.post("/chats/other/turns", json={"text": "Great!"}).status_code == 200
        assert worker.post("/chats/1/turns", json={"text": None}).status_code == 400
        assert worker.post("/chats/1/turns", json=turn).json["scores"] == pytest.approx(expected["scores"], abs=1e-3)
    assert b"Ana" not in (tmp_path / "chats.sqlite").read_bytes()
