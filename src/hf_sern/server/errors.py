"""How the server says no, and how it logs a fault without the text that caused it."""

import logging
import traceback

import orjson
from pydantic import ValidationError

logger = logging.getLogger("hf_sern.server")


class Refusal(Exception):
    """An answer other than 200. Its cause goes to the client and to no log, since it may quote their text."""

    def __init__(self, status: int, cause: str) -> None:
        super().__init__(status, cause)
        self.status, self.cause = status, cause

    @property
    def body(self) -> bytes:
        return orjson.dumps({"detail": self.cause.encode(errors="replace").decode()})

    @property
    def headers(self) -> dict[str, str]:
        return {401: {"WWW-Authenticate": "Bearer"}, 503: {"Retry-After": "1"}}.get(self.status, {})


def bad_input(error: Exception) -> Refusal:
    if not isinstance(error, ValidationError):
        return Refusal(422, str(error))
    first = error.errors(include_input=False)[0]
    return Refusal(422, f"{'.'.join(map(str, first['loc']))[:200] or 'The body'}: {first['msg']}.")


def full_queue() -> Refusal:
    return Refusal(503, "Too many requests are waiting. Send this one again in a second.")


def fault(error: BaseException) -> Refusal:
    """Logs the error's kind and its place in the code, but not its message."""
    logger.error(
        "A request failed with %s:\n%s", type(error).__name__, "".join(traceback.format_tb(error.__traceback__))
    )
    return Refusal(500, f"The server failed with {type(error).__name__}; its log says where.")
