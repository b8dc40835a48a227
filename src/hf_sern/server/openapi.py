"""What FastAPI cannot see for /openapi.json: the routes that read their own bodies, and the guard."""

from collections.abc import Sequence
from typing import Any

from fastapi import FastAPI

from .bodies import MAX_BODY_BYTES
from .endpoints import Endpoint
from .guard import OPEN_PATHS, Guard
from .schemas import STRING, Schema, array_of, object_of
from .uploads import options_of

_REFUSALS = {
    "408": "The body stopped arriving.",
    "413": f"The body has more than {MAX_BODY_BYTES:,} bytes.",
    "422": "Bad input, such as a damaged state.",
    "503": "The queue is full. See Retry-After.",
}


def of_endpoint(endpoint: Endpoint) -> Schema:
    body = _json(endpoint.body.model_json_schema())
    return _operation(endpoint.__doc__, body, endpoint.answer_schema())


def of_report(engines: Sequence[Any]) -> Schema:
    query = {"name": STRING | {"examples": ["chat.txt"]}, "task": STRING | {"enum": [e.task_name for e in engines]}}
    query |= {option: STRING for engine in engines for option in options_of(engine)}
    file = {"content": {"application/octet-stream": {"schema": STRING | {"format": "binary"}}}}
    answer = object_of(report=STRING | {"description": "An HTML page."}, notes=array_of(STRING))
    parameters = [{"name": name, "in": "query", "schema": schema} for name, schema in query.items()]
    return _operation("Turn a file into its report.", file, answer) | {"parameters": parameters}


def describe_guard(api: FastAPI, guard: Guard) -> None:
    """Call this last: it adds to the document that FastAPI keeps."""
    document = api.openapi()
    if guard.key:
        document.setdefault("components", {})["securitySchemes"] = {"key": {"type": "http", "scheme": "bearer"}}
    for path, operations in document["paths"].items():
        for operation in operations.values():
            if guard.is_local:
                operation["responses"]["403"] = _refusal("The Host or the Origin header is foreign.")
            if guard.key and path not in OPEN_PATHS:
                operation["responses"]["401"] = _refusal("The key is missing or wrong.")
                operation["security"] = [{"key": []}]


def _operation(summary: str | None, body: Schema, answer: Schema) -> Schema:
    responses = {"200": _json(answer)} | {status: _refusal(when) for status, when in _REFUSALS.items()}
    return {"summary": summary, "requestBody": body | {"required": True}, "responses": responses}


def _refusal(when: str) -> Schema:
    return {"description": when} | _json(object_of(detail=STRING))


def _json(schema: Schema) -> Schema:
    return {"content": {"application/json": {"schema": schema}}}
