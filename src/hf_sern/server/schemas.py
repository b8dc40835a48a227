"""The bodies of requests and answers, for checking the former and for describing both in /openapi.json."""

from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field

from hf_sern.files.labelling import Labeller
from hf_sern.models.engine_heads import NUMBER, ONE_LABEL, Head
from hf_sern.models.engine_turns import MAX_NARRATIVE_CHARACTERS, MAX_TURN_CHARACTERS

MAX_TEXTS = 100_000  # in one request, whose answer is held in memory

Schema = dict[str, Any]
Narrative = Annotated[str, Field(max_length=MAX_NARRATIVE_CHARACTERS)]

STRING: Schema = {"type": "string"}
_NUMBER: Schema = {"type": "number"}
_PROBABILITIES: Schema = {"type": "object", "additionalProperties": _NUMBER}


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, allow_inf_nan=False)  # a misspelt "state" must not be lost


class TurnBody(Body):
    text: str = Field(max_length=MAX_TURN_CHARACTERS, examples=["I got the job!"])
    speaker: str | int | float | None = Field(None, description="Without speakers, two people alternate.")
    state: str | None = Field(None, description="That of the answer to the turn before; null for the first turn.")


class DialogsBody(Body):
    dialogs: list[Annotated[list[Any], Field(fail_fast=True)]] = Field(
        max_length=MAX_TEXTS,
        fail_fast=True,
        description='A turn is a string, {"speaker", "text"}, {"role", "content"} or {"from", "value"}.',
        examples=[[[{"speaker": "Ana", "text": "I got the job!"}, {"speaker": "Ben", "text": "No way, really?"}]]],
    )


class NarrativesBody(Body):
    narratives: list[Narrative] = Field(max_length=MAX_TEXTS, fail_fast=True, examples=[["We danced in the kitchen."]])


class PersonBody(NarrativesBody):
    baseline: str | None = Field(None, description="The person's state before the first narrative.")


def result_schema(engine: Labeller, **more: Schema) -> Schema:
    """One result of this model. A system or tool message has null for all that the heads give."""
    main = {"label": STRING, "score": _NUMBER, "value": _NUMBER, "scores": _PROBABILITIES, "labels": array_of(STRING)}
    kinds = main | {name: _named(head) for name, head in engine.heads.items()}
    keys = {key: {"anyOf": [kinds[key], {"type": "null"}]} for key in engine.result_keys if key in kinds}
    return object_of(**keys, **more) | {"properties": keys | more | {"warning": STRING}}


def object_of(**properties: Schema) -> Schema:
    return {"type": "object", "properties": properties, "required": list(properties)}


def array_of(items: Schema) -> Schema:
    return {"type": "array", "items": items}


def _named(head: Head) -> Schema:
    return {ONE_LABEL: STRING, NUMBER: _NUMBER}.get(head.problem_type, _PROBABILITIES)
