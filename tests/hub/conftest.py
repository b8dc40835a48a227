import threading

import huggingface_hub
import pytest
from hub.loopback import TOKEN, LoopbackHub
from huggingface_hub import constants
from huggingface_hub.utils import _http, httpx
from transformers.utils import hub as transformers_hub


@pytest.fixture
def hub(monkeypatch, tmp_path_factory):
    """The real client, logged in to an empty loopback Hub, and unable to send a request anywhere else."""
    server = LoopbackHub()
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()

    def stay_on_loopback(request):
        if not str(request.url).startswith(f"{server.url}/"):
            pytest.fail(f"A request was about to leave the loopback Hub: {request.url}")

    hooks = {"request": [stay_on_loopback, _http.hf_request_event_hook]}
    options = {"event_hooks": hooks, "trust_env": False, "verify": False, "timeout": 120}
    huggingface_hub.set_client_factory(lambda: httpx.Client(**options))
    monkeypatch.setenv("HF_TOKEN", TOKEN)
    # The client read its environment when it was imported.
    template = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, server.url)
    monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
    monkeypatch.setattr(constants, "ENDPOINT", server.url)
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_XET", True)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path_factory.mktemp("hub-cache")))
    monkeypatch.setattr(huggingface_hub.hf_api.api, "endpoint", server.url)
    monkeypatch.setattr(transformers_hub, "_hf_api", None)
    yield server
    huggingface_hub.set_client_factory(_http.default_client_factory)
    server.shutdown()
    server.server_close()
