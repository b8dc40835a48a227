"""The routes."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping, Sequence
from contextlib import asynccontextmanager
from functools import partial
from time import perf_counter
from typing import Any

import orjson
from fastapi import FastAPI, Request, Response
from fastapi.responses import HTMLResponse, PlainTextResponse
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from starlette.types import Message, Receive, Scope, Send

from hf_sern import __version__

from . import openapi, page
from .batcher import Batcher
from .bodies import LongRequests, receive
from .endpoints import SHORT_TEXT, Endpoint, endpoints_of
from .errors import Refusal, fault
from .guard import Guard
from .metrics import Metrics
from .uploads import report_of
from .worker import Worker, answer_alone

Handler = Callable[[Request], Awaitable[Response]]


class App:
    """The ASGI application: FastAPI, behind the guard and the metrics.

    Args:
        engines: At most one for each task.
        guard: Says who may ask. The default admits this machine alone.
        endpoints: By path, in place of those of the engines.

    >>> sorted(path for path in App([load_engine()]).api.openapi()["paths"] if "v1" in path)
    ['/v1/dialogs', '/v1/models', '/v1/report', '/v1/turns']
    """

    def __init__(
        self, engines: Sequence[Any], guard: Guard | None = None, endpoints: Mapping[str, Endpoint] | None = None
    ) -> None:
        self.engines, self.guard, self.metrics = engines, guard or Guard(), Metrics()
        self.batcher, self.worker, self.long = Batcher(self.metrics.batch_size.observe), Worker(engines), LongRequests()
        self.metrics.waiting.labels("short").set_function(lambda: len(self.batcher.waiting))
        self.metrics.waiting.labels("long").set_function(lambda: len(self.long.held))
        self.api = api = FastAPI(
            title="hf_sern",
            version=__version__,
            lifespan=self._lifespan,
            docs_url=None,  # those two pages load their scripts from other hosts
            redoc_url=None,
            redirect_slashes=False,
            telemetry={"tracing": False, "metrics": False, "logs": False},  # it would export errors' messages
        )
        self.posts: dict[str, Handler] = {}
        for path, endpoint in (endpoints or endpoints_of(engines)).items():
            self._post(path, partial(self._label, endpoint), openapi.of_endpoint(endpoint))
        self._post("/v1/report", self._report, openapi.of_report(engines))
        api.get("/v1/models", summary="The models that answer, with their labels.")(self.models)
        api.get("/health", summary="Whether the server is up.")(self.health)
        api.get("/metrics", summary="For Prometheus.", response_class=PlainTextResponse)(self.measurements)
        api.get("/", summary="Drop a file, or type a chat.", response_class=HTMLResponse)(self.page)
        openapi.describe_guard(api, self.guard)
        self.paths = {*api.openapi()["paths"], api.openapi_url}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.api(scope, receive, send)
        start, path = perf_counter(), scope["path"]

        def counted(message: Message) -> Awaitable[None]:
            if "status" in message:
                route = path if path in self.paths else "other"
                self.metrics.seconds(route, message["status"]).observe(perf_counter() - start)
            return send(message)

        try:
            self.guard.check(scope)
            # These read their own bodies, so FastAPI's layers would only add to the time of each live turn.
            handler = self.posts.get(path) if scope["method"] == "POST" else None
            responder = await handler(Request(scope, receive)) if handler else self.api
        except Exception as error:
            responder = _response(error if isinstance(error, Refusal) else fault(error))
        return await responder(scope, receive, counted)

    async def page(self) -> Response:
        return HTMLResponse(page.html(), headers=page.headers())

    async def health(self) -> dict[str, str]:
        return {"status": "ok"}

    async def models(self) -> Response:
        return _response(orjson.dumps({"models": list(map(page.described, self.engines))}))

    async def measurements(self) -> Response:
        return Response(generate_latest(self.metrics.registry), media_type=CONTENT_TYPE_LATEST)

    async def _label(self, endpoint: Endpoint, request: Request) -> Response:
        has_more = await receive(request, body := bytearray(), endpoint.short_body)
        if len(body) <= endpoint.short_body and (job := endpoint.read(body)).characters <= SHORT_TEXT:
            return _response(await self.batcher.submit(endpoint, job))
        return await self._in_worker(request, body, has_more, answer_alone, endpoint.path)

    async def _report(self, request: Request) -> Response:
        return await self._in_worker(request, bytearray(), True, report_of, dict(request.query_params))

    async def _in_worker(self, request: Request, body: bytearray, has_more: bool, *call: Any) -> Response:
        with self.long.place(body):
            await self.long.receive_rest(request, body, has_more)
            return _response(await self.worker.run(*call, bytes(body)))

    def _post(self, path: str, handler: Handler, description: dict[str, Any]) -> None:
        self.posts[path] = handler
        self.api.post(path, name=path.rpartition("/")[2], openapi_extra=description)(handler)

    @asynccontextmanager
    async def _lifespan(self, api: FastAPI) -> AsyncIterator[None]:
        try:
            await asyncio.wrap_future(self.worker.start())
            yield
        finally:
            self.worker.stop()


def _response(answer: bytes | Refusal) -> Response:
    if isinstance(answer, Refusal):
        return Response(answer.body, answer.status, answer.headers, "application/json")
    return Response(answer, media_type="application/json")
