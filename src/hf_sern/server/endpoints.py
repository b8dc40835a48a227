"""What each route does with a model: from a request's bytes to a job, and from many jobs to their answers' bytes."""

from collections.abc import Sequence
from itertools import islice
from typing import Any, ClassVar, NamedTuple

import orjson
import pybase64

from hf_sern.models.engine_base import Options
from hf_sern.models.engine_turns import read_turns
from hf_sern.tasks import TASKS

from .errors import Refusal, bad_input, fault
from .schemas import (
    MAX_TEXTS,
    STRING,
    Body,
    DialogsBody,
    NarrativesBody,
    PersonBody,
    Schema,
    TurnBody,
    array_of,
    object_of,
    result_schema,
)

SHORT_TEXT = 4_000  # characters in a request that may be read among live turns


class Job(NamedTuple):
    content: Any
    characters: int


class Endpoint:
    path: ClassVar[str]
    body: ClassVar[type[Body]]
    short_body: ClassVar[int] = SHORT_TEXT  # bytes past which not even reading it may delay live turns

    def __init__(self, engine: Any) -> None:
        self.engine = engine

    def read(self, body: bytes | bytearray) -> Job:
        """Refuses bad input here, so that it costs the rest of its batch nothing."""
        try:
            return self._job(self.body.model_validate_json(body), len(body))
        except (ValueError, TypeError) as error:  # the engine's word for a turn of the wrong type
            raise bad_input(error) from None

    def answer(self, jobs: Sequence[Job]) -> list[bytes | Refusal]:
        """As one batch. If that fails, each alone, so that only the job to blame is refused."""
        try:
            answers = self._results([job.content for job in jobs])
        except Exception as error:
            if len(jobs) > 1:
                return [self.answer([job])[0] for job in jobs]
            return [bad_input(error) if isinstance(error, ValueError) else fault(error)]
        return list(map(_json, answers))

    def answer_schema(self) -> Schema:
        raise NotImplementedError

    def _job(self, body: Any, size: int) -> Job:
        raise NotImplementedError

    def _results(self, contents: list[Any]) -> list[dict[str, Any]]:
        raise NotImplementedError


class Turns(Endpoint):
    """Label the next turn of a live conversation."""

    path, body, short_body = "/v1/turns", TurnBody, 256_000  # most of which is state

    def answer_schema(self) -> Schema:
        return result_schema(self.engine, speaker={}, text=STRING, state=STRING)

    def _job(self, body: TurnBody, size: int) -> Job:
        try:
            saved = None if body.state is None else pybase64.b64decode(body.state, validate=True)
        except ValueError:
            raise ValueError("The state is damaged: it is not base64. Send it back as it came.") from None
        turn = {"speaker": body.speaker, "text": body.text}
        return Job((self.engine.conversation(saved), turn), len(body.text))

    def _results(self, contents: list[Any]) -> list[dict[str, Any]]:
        answers = self.engine.advance([(chat, [turn]) for chat, turn in contents])
        return [
            results[0] | {"state": pybase64.b64encode_as_string(chat.to_bytes())}
            for (chat, _), results in zip(contents, answers, strict=True)
        ]


class Dialogs(Endpoint):
    """Label each turn of whole dialogs."""

    path, body = "/v1/dialogs", DialogsBody

    def answer_schema(self) -> Schema:
        return object_of(results=array_of(array_of(result_schema(self.engine, speaker={}, text=STRING))))

    def _job(self, body: DialogsBody, size: int) -> Job:
        if (turns := sum(map(len, body.dialogs))) > MAX_TEXTS:
            raise ValueError(f"The dialogs have {turns:,} turns; the limit for one request is {MAX_TEXTS:,}.")
        return Job([read_turns(dialog, f" of dialog {index}") for index, dialog in enumerate(body.dialogs)], size)

    def _results(self, contents: list[Any]) -> list[dict[str, Any]]:
        results = self.engine.read_dialogs([dialog for dialogs in contents for dialog in dialogs], Options())
        return [{"results": list(islice(results, len(dialogs)))} for dialogs in contents]


class Narratives(Endpoint):
    """Label narratives, each on its own."""

    path = "/v1/narratives"
    body: ClassVar[type[NarrativesBody | PersonBody]] = NarrativesBody

    def answer_schema(self) -> Schema:
        return object_of(results=array_of(result_schema(self.engine)))

    def _job(self, body: Any, size: int) -> Job:
        return Job(body.narratives, size)

    def _results(self, contents: list[Any]) -> list[dict[str, Any]]:
        results = iter(self.engine([text for texts in contents for text in texts]))
        return [{"results": list(islice(results, len(texts)))} for texts in contents]


class Person(Narratives):
    """Label one person's state after each of their narratives, oldest first."""

    path, body = "/v1/person", PersonBody

    def _job(self, body: PersonBody, size: int) -> Job:
        return Job(dict(body), size)

    def _results(self, contents: list[Any]) -> list[dict[str, Any]]:
        return [{"results": results} for results in self.engine(contents)]


def endpoints_of(engines: Sequence[Any]) -> dict[str, Endpoint]:
    """By path. Without a sentiment model, one for the state of mind answers for the narratives too."""
    endpoints: list[Endpoint] = []
    for engine in engines:
        task = TASKS[engine.task_name]
        kinds = (Turns, Dialogs) if task.reads_dialogs else (Person if task.reads_people else Narratives,)
        endpoints += [kind(engine) for kind in kinds]
    by_path = {endpoint.path: endpoint for endpoint in endpoints}
    if Person.path in by_path:
        by_path.setdefault(Narratives.path, by_path[Person.path])
    return by_path


def _json(answer: dict[str, Any]) -> bytes | Refusal:
    try:
        return orjson.dumps(answer)
    except orjson.JSONEncodeError as error:  # results repeat the speaker, who may be a number of 30 digits
        return Refusal(422, f"A speaker cannot be written as JSON: {error}. Send it as a string.")
