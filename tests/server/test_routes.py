import base64

import pytest
import schemathesis
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from prometheus_client.parser import text_string_to_metric_families
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import response_schema_conformance, status_code_conformance
from server.serving import KEY, close_to
from tiny import SENTENCES
from transformers import pipeline

from hf_sern.server import bodies

DIALOG = [{"speaker": speaker, "text": text} for speaker, text in zip("ABACBAA", SENTENCES, strict=True)]
FORMS = ["Hi", {"role": "system", "content": "Be kind."}, {"from": "human", "value": "Привет"}, {"text": ""}]


@pytest.mark.parametrize("repeats", [1, 20], ids=["short", "long"])
def test_dialogs_and_narratives_get_the_pipelines_results(client, emotions, han_folder, repeats):
    dialogs, narratives = [DIALOG * repeats, [], FORMS], [" ".join(SENTENCES * repeats), "", "Thank you."]
    assert client.post("/v1/dialogs", json={"dialogs": dialogs}).json() == {"results": close_to(emotions(dialogs))}
    wanted = pipeline("narrative-sentiment", model=str(han_folder), backend="torch")(narratives)
    assert client.post("/v1/narratives", json={"narratives": narratives}).json() == {"results": close_to(wanted)}
    assert client.post("/v1/dialogs", json={"dialogs": []}).json() == {"results": []}


def test_a_state_of_mind_model_reads_the_narratives_as_one_persons(client, locked, mind_folder):
    person, headers = {"narratives": SENTENCES[:3], "baseline": "low"}, {"Authorization": f"Bearer {KEY}"}
    wanted = pipeline("state-of-mind", model=str(mind_folder), backend="torch")(person)
    assert locked.post("/v1/narratives", json=person, headers=headers).json() == {"results": close_to(wanted)}
    assert client.post("/v1/person", json=person).json() == {"results": close_to(wanted)}
    refused = locked.post("/v1/narratives", json=person | {"baseline": "odd"}, headers=headers)
    assert refused.status_code == 422 and "baseline" in refused.text
    assert locked.post("/v1/turns", json={"text": "Hi"}, headers=headers).status_code == 404


def test_live_turns_equal_the_whole_dialog_and_their_state_opens_in_python(client, emotions):
    dialog, state = [*DIALOG, {"speaker": 7, "text": "Thank you. " * 500}, {"text": "Hi"}], None
    *wanted, last = emotions([*dialog, "No way"])
    for turn, result in zip(dialog, wanted, strict=True):
        answer = client.post("/v1/turns", json=turn | {"state": state}).json()
        state = answer.pop("state")
        assert answer == close_to(result)
    assert emotions.conversation(base64.b64decode(state)).add("No way") == close_to(last)


@pytest.mark.parametrize(
    ("path", "body", "cause"),
    [
        ("turns", b"", "Invalid JSON"),
        ("turns", b'{"text": "\xff"}', "Invalid JSON"),
        ("turns", b'{"text": "\\ud83d"}', "Invalid JSON"),
        ("turns", b"[" * 5000, "Invalid JSON"),
        ("turns", b'{"text": "Hi", "speaker": NaN}', "speaker"),
        ("turns", {"text": "Hi", "speaker": 10**30}, "speaker"),
        ("turns", {"text": 5}, "text: Input should be a valid string"),
        ("turns", {"text": "a" * 100_001}, "at most 100000 characters"),
        ("turns", {"text": "Hi", "sate": "AAAA"}, "sate"),
        ("turns", {"text": "Hi", "state": "é!"}, "not base64"),
        ("turns", {"text": "Hi", "state": ""}, "damaged"),
        ("turns", {"text": "Hi", "state": "A" * 400_000}, "damaged"),
        ("dialogs", {"dialogs": ["Hi"]}, "dialogs.0"),
        ("dialogs", {"dialogs": [["Hi"], [None]]}, "turn 0 of dialog 1"),
        ("dialogs", {"dialogs": [[{"words": "Hi"}] * 1000]}, "no 'text' or 'content'"),
        ("dialogs", {"dialogs": [[""] * 50_001] * 2}, "the limit for one request is 100,000"),
        ("narratives", {"narratives": ["Hi", 5]}, "narratives.1"),
        ("narratives", {"narratives": [], "baseline": "low"}, "baseline"),
        ("report", b"", "empty|no rows"),
        ("report?name=a.csv", b"first,second\n1,2\n", "no text column"),
        ("report?name=a.xlsx", b"PK\3\4 cut off", "a.xlsx"),
        ("report?model=other", b"Ana: Hi", "no option model"),
        ("report?task=weather", b"Hi", "no weather model"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input_gets_422_and_the_cause(client, path, body, cause):
    answer = client.post(f"/v1/{path}", **{"content" if isinstance(body, bytes) else "json": body})
    assert answer.status_code == 422
    assert any(each in answer.json()["detail"] for each in cause.split("|")), answer.text


@pytest.mark.parametrize("path", ["turns", "dialogs", "narratives", "report"])
def test_a_body_past_the_limit_gets_413_whether_or_not_it_says_its_length(client, path, monkeypatch):
    monkeypatch.setattr(bodies, "MAX_BODY_BYTES", 300_000)
    for content in (b" " * 300_001, (b" " * 100_000 for _ in range(4))):
        answer = client.post(f"/v1/{path}", content=content)
        assert answer.status_code == 413 and "300,000 bytes" in answer.text
    assert client.post(f"/v1/{path}", content=b" " * 300_000).status_code == 422


def test_prometheus_counts_by_route_and_status_and_shows_no_path_of_a_clients(client):
    def counts():
        samples = (
            each for family in text_string_to_metric_families(client.get("/metrics").text) for each in family.samples
        )
        return {(*each.labels.values(),): each.value for each in samples if each.name.endswith("seconds_count")}

    before = counts()
    client.post("/v1/turns", json={"text": "Hi"}), client.post("/v1/turns"), client.get("/my-secret")
    added = {key: count - before.get(key, 0) for key, count in counts().items() if count != before.get(key)}
    assert added == {("/v1/turns", "200"): 1, ("/v1/turns", "422"): 1, ("other", "404"): 1, ("/metrics", "200"): 1}


def test_schemathesis_finds_no_answer_that_the_openapi_file_does_not_describe(client):
    schema = schemathesis.openapi.from_dict(client.get("/openapi.json").json())
    schema.validate()
    operations = [result.ok() for result in schema.get_all_operations() if result.ok().method == "post"]
    strategies = [each.as_strategy(generation_mode=mode) for each in operations for mode in schemathesis.GenerationMode]
    checks, statuses = [not_a_server_error, status_code_conformance, response_schema_conformance], set()

    @given(st.one_of(strategies))
    @settings(max_examples=60, suppress_health_check=list(HealthCheck))
    def ask(case):
        statuses.add(case.call_and_validate(base_url=str(client.base_url), checks=checks).status_code)

    ask()
    assert statuses == {200, 422}
