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
from kgneo.language.messages import message
from kgneo.memory import collect_rarely
from kgneo.web.guard import Guard
from kgneo.web.tokens import USER_KEY_HEADER, Tokens

SECONDS, WAITING, THREADS = 20, 256, 2
# Each thread's share: small enough to be full, and so to stop growing, within seconds of heavy use.
CACHE_UNITS = 500_000


def _json(content: Mapping[str, Any], status: int = 200) -> Response:
    return Response(
        json.dumps(content, ensure_ascii=False).encode(errors="replace"), status, media_type="application/json"
    )


class Answers:
    """Each thread has a `Graph` of its own, so no cache is shared between threads."""

    def __init__(self, target: Mapping[str, Any]) -> None:
        self._target, self._own, self._pool, self._waiting = target, threading.local(), ThreadPoolExecutor(THREADS), 0
        # A change waits for any build, and must not hold the questions up meanwhile.
        self._changes = ThreadPoolExecutor(1)

    def _call(self, command: Command, options: dict[str, Any]) -> Response:
        if not hasattr(self._own, "graph"):
            self._own.graph = connect(**self._target)
        graph: Graph = self._own.graph
        try:
            graph.store.timeout, graph.store.cache_units = SECONDS, CACHE_UNITS
            return _json(remote.call(graph, command, options))
        except ServerError as error:
            # The next request connects afresh, which also finds a managed server that came back on other ports.
            graph.close()
            return _json({"error": str(error)}, 503)
        except KgneoError as error:
            return _json({"error": str(error)}, 404 if isinstance(error, NotFoundError) else 400)

    async def __call__(self, command: Command, options: dict[str, Any]) -> Response:
        if self._waiting >= WAITING:
            return _json({"error": "The server is busy. Try again."}, 503)
        is_change = command.remote_effect is WRITES
        pool = self._changes if is_change else self._pool
        self._waiting += 1
        try:
            return await asyncio.wait_for(asyncio.wrap_future(pool.submit(self._call, command, options)), SECONDS)
        except TimeoutError:
            if is_change:
                return _json({"error": message("site.change_timed_out", seconds=SECONDS)}, 504)
            return _json({"error": f"No answer within {SECONDS} seconds. Ask for less, or run `kgneo build`."}, 504)
        finally:
            self._waiting -= 1


def _route(answers: Answers, tokens: Tokens, command: Command, place: Callable[..., Any]) -> Callable[..., Any]:
    """The route's function, with the signature that FastAPI reads. `place` is Query or Body."""
    parameters = remote.parameters(command)
    offered = [parameter.field["alias"] for parameter in parameters]
    single = [parameter.field["alias"] for parameter in parameters if parameter.type != list[str]]

    async def answer(request: Request, **given: Any) -> Response:
        sent = [*request.query_params, *(await request.json() if place is Body else ())]
        if unknown := [name for name in sent if name not in offered]:
            return _json(
                {"error": f"{unknown[0]}: not an option of {command.name}. It takes {', '.join(offered)}."}, 422
            )
        if repeated := [name for name in single if len(request.query_params.getlist(name)) > 1]:
            return _json({"error": message("site.repeated_option", name=repeated[0])}, 422)
        authorization, user_key = request.headers.get("authorization", ""), request.headers.get(USER_KEY_HEADER, "")
        if refusal := tokens.refusal(command, given.get("user"), authorization, user_key):
            return _json({"error": refusal}, 403)
        return await answers(command, given)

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
        return _json({"error": "; ".join(f"{one['loc'][-1]}: {one['msg']}" for one in error.errors())}, 422)

    app.mount("/", StaticFiles(directory=Path(__file__).parent / "page", html=True))
    return Guard(app, tokens)


def from_environment() -> Guard:
    """For uvicorn's worker processes."""
    collect_rarely()
    return create(**json.loads(os.environ["KGNEO_SERVE"]))
