# hf_sern rewrites this file when it saves or pushes the model. Remove this line to keep your changes.
"""Runs the model of this folder on Hugging Face's Inference Endpoints, which know none of its tasks."""

from typing import Any

from transformers import pipeline


class EndpointHandler:
    """Answers `{"inputs": ..., "parameters": {"top_k": 2}}` with what the pipeline returns for those inputs."""

    def __init__(self, path: str = "") -> None:
        self.pipeline = pipeline(model=str(path or "."), trust_remote_code=True)  # the code that lies beside this file

    def __call__(self, data: dict[str, Any]) -> Any:
        if "inputs" not in data:
            raise ValueError('Send a JSON object with "inputs": a dialog, a narrative or a person, or a list of them.')
        return self.pipeline(data["inputs"], **data.get("parameters") or {})
