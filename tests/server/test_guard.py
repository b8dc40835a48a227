import pytest
from server.serving import KEY

from hf_sern.commands import serve
from hf_sern.server.errors import Refusal
from hf_sern.server.guard import Guard
from hf_sern_cli import main, parse


@pytest.mark.parametrize("host", ["localhost", "LOCALHOST:80", "127.0.0.1:9", "[::1]:8000"])
def test_the_machines_own_names_are_admitted(client, host):
    assert client.get("/health", headers={"Host": host, "Origin": f"http://{host}"}).status_code == 200


@pytest.mark.parametrize(
    "headers",
    [
        *({"Host": host} for host in ["chat.example", "localhost.example", "127.0.0.1.example", "a@localhost", ""]),
        *({"Origin": origin} for origin in ["https://chat.example", "null", "http://127.0.0.1:1", ""]),
    ],
    ids=str,
)
def test_foreign_hosts_and_origins_are_refused(client, headers):
    assert client.post("/v1/turns", json={"text": "Hi"}, headers=headers).status_code == 403
    assert client.get("/", headers=headers).status_code == 403


def test_only_health_and_the_empty_page_answer_without_the_key(locked):
    right = {"Authorization": f"Bearer {KEY}"}
    document = locked.get("/openapi.json", headers=right).json()
    routes = [(method, path) for path, methods in document["paths"].items() for method in methods]
    for method, path in [*routes, ("get", "/openapi.json"), ("get", "/nothing"), ("get", "/health/")]:
        is_open = path in ("/", "/health")
        for given in ("", KEY, "Bearer", f"Bearer {KEY[:-1]}", f"Basic {KEY}", "Bearer é"):
            answer = locked.request(method, path, headers={"Authorization": given.encode()})
            assert answer.status_code == (200 if is_open else 401)
        assert is_open or answer.headers["WWW-Authenticate"] == "Bearer"
        assert locked.request(method, path, headers=right).status_code != 401
    assert all(
        ("security" in document["paths"][path][method]) == ("v1" in path or path == "/metrics")
        for method, path in routes
    )


@pytest.mark.parametrize("key", [None, "", " \n"])
@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "192.0.2.1", "chat.example"])
def test_it_does_not_start_on_another_address_without_a_key(host, key, monkeypatch, capsys):
    monkeypatch.setattr(serve, "listen", lambda *address: pytest.fail("It was about to listen."))
    monkeypatch.delenv("HF_SERN_API_KEY", raising=False) if key is None else monkeypatch.setenv("HF_SERN_API_KEY", key)
    assert main(["serve", "--host", host]) == 1
    assert "HF_SERN_API_KEY" in capsys.readouterr().err
    assert parse(["serve"]).host == "127.0.0.1"


def test_on_another_address_the_key_decides_and_not_the_host():
    guard, headers = Guard("0.0.0.0", f"{KEY}\n"), [(b"host", b"chat.example")]
    guard.check({"path": "/v1/turns", "headers": [*headers, (b"authorization", f"bearer {KEY}".encode())]})
    with pytest.raises(Refusal, match="401"):
        guard.check({"path": "/v1/turns", "headers": headers})
    with pytest.raises(ValueError, match="ASCII"):
        Guard(key="schlüssel")
