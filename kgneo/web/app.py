"""The API: one route for each command that remote callers are offered, made from its declaration."""

import asyncio
import inspect
import json
import os
import threading
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from importlib.metadata import version
from pathlib import Path
from typing import Annotated, Any

from fastapi import Body, FastAPI, Query, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.staticfiles import StaticFiles

from kgneo.errors import KgneoError, NotFoundError, ServerError
from kgneo.graph import Graph, connect, remote
from kgneo.graph.declaring import READS, WRITES, Command
from kgneo.language.messages import DEFAULT_LANGUAGE, message, translate, translate_all
from kgneo.language.preference import preferred_language
from kgneo.memory import collect_rarely
from kgneo.web.guard import Guard
from kgneo.web.tokens import USER_KEY_HEADER, Tokens

SECONDS, WAITING, THREADS = 20, 256, 2
# Each thread's share: small enough to be full, and so to stop growing, within seconds of heavy use.
CACHE_UNITS = 500_000


def _json(content: dict[str, Any], language: str, status: int = 200) -> Response:
    body = json.dumps(translate_all(content, language), ensure_ascii=False).encode(errors="replace")
    return Response(body, status, media_type="application/json")


def _error(text: str | KgneoError, language: str, status: int) -> Response:
    return _json({"error": str(translate(text, language))}, language, status)


class Answers:
    """Each thread has a `Graph` of its own, so no cache is shared between threads."""

    def __init__(self, target: Mapping[str, Any]) -> None:
        self._target, self._own, self._pool, self._waiting = target, threading.local(), ThreadPoolExecutor(THREADS), 0
        # A change waits for any build, and must not hold the questions up meanwhile.
        self._changes = ThreadPoolExecutor(1)

    def _call(self, command: Command, options: dict[str, Any], language: str) -> Response:
        if not hasattr(self._own, "graph"):
            self._own.graph = connect(**self._target)
        graph: Graph = self._own.graph
        try:
            graph.store.timeout, graph.store.cache_units = SECONDS, CACHE_UNITS
            return _json(remote.call(graph, command, options), language)
        except ServerError as error:
            # The next request connects afresh, which also finds a managed server that came back on other ports.
            graph.close()
            return _error(error, language, 503)
        except KgneoError as error:
            return _error(error, language, 404 if isinstance(error, NotFoundError) else 400)

    async def __call__(self, command: Command, options: dict[str, Any], language: str) -> Response:
        if self._waiting >= WAITING:
            return _error(message("web.busy"), language, 503)
        is_change = command.remote_effect is WRITES
        pool = self._changes if is_change else self._pool
        self._waiting += 1
        try:
            answer = pool.submit(self._call, command, options, language)
            return await asyncio.wait_for(asyncio.wrap_future(answer), SECONDS)
        except TimeoutError:
            if is_change:
                return _error(message("site.change_timed_out", seconds=SECONDS), language, 504)
            return _error(message("web.timed_out", seconds=SECONDS), language, 504)
        finally:
            self._waiting -= 1


def _route(answers: Answers, tokens: Tokens, command: Command, place: Callable[..., Any]) -> Callable[..., Any]:
    """The route's function, with the signature that FastAPI reads. `place` is Query or Body."""
    parameters = remote.parameters(command)
    offered = [parameter.field["alias"] for parameter in parameters]
    single = [parameter.field["alias"] for parameter in parameters if parameter.type != list[str]]

    async def answer(request: Request, **given: Any) -> Response:
        language = preferred_language(given.get("language") or request.headers.get("accept-language", ""))
        sent = [*request.query_params, *(await request.json() if place is Body else ())]
        if unknown := [name for name in sent if name not in offered]:
            return _error(
                message("web.unknown_option", option=unknown[0], command=command.name, offered=", ".join(offered)),
                language,
                422,
            )
        if repeated := [name for name in single if len(request.query_params.getlist(name)) > 1]:
            return _error(message("site.repeated_option", name=repeated[0]), language, 422)
        authorization, user_key = request.headers.get("authorization", ""), request.headers.get(USER_KEY_HEADER, "")
        if refusal := tokens.refusal(command, given.get("user"), authorization, user_key):
            return _error(refusal, language, 403)
        return await answers(command, given, language)

    keyword = inspect.Parameter.KEYWORD_ONLY
    signature = [inspect.Parameter("request", keyword, annotation=Request)]
    for name, kind, default, field in parameters:
        # A body is an object even where it has one parameter.
        source = place(**field, embed=True) if place is Body else place(**field)
        signature.append(inspect.Parameter(name, keyword, default=default, annotation=Annotated[kind, source]))
    answer.__signature__ = inspect.Signature(signature)  # type: ignore[attr-defined]
    return answer


def create(target: Mapping[str, Any], token: str | None, admin_token: str | None = None) -> Guard:
    """`target` holds the arguments of `connect`."""
    app, answers = FastAPI(title="kgneo", version=version("kgneo"), docs_url=None, redoc_url=None), Answers(target)
    tokens = Tokens(token, admin_token)
    for name, command in remote.OFFERED.items():
        verb, place = ("GET", Query) if command.remote_effect is READS else ("POST", Body)
        app.add_api_route(
            f"/api/{name}",
            _route(answers, tokens, command, place),
            methods=[verb],
            name=name,
            operation_id=name,
            description=command.help,
            response_model=remote.result_type(command),
        )

    @app.exception_handler(RequestValidationError)
    async def invalid(_: Request, error: RequestValidationError) -> Response:
        faults = "; ".join(f"{fault['loc'][-1]}: {fault['msg']}" for fault in error.errors())
        return _error(faults, DEFAULT_LANGUAGE, 422)

    app.mount("/", StaticFiles(directory=Path(__file__).parent / "page", html=True))
    return Guard(app, tokens)


def from_environment() -> Guard:
    """For uvicorn's worker processes."""
    collect_rarely()
    return create(**json.loads(os.environ["KGNEO_SERVE"]))
