"""The API: one route for each `Graph` method that answers a question, with that method's own options."""

import asyncio
import inspect
import json
import os
import threading
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from importlib.metadata import version
from pathlib import Path
from typing import Annotated, Any, get_args, get_type_hints

from fastapi import Body, FastAPI, Query, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.staticfiles import StaticFiles

from kgneo.errors import InputError, KgneoError, NotFoundError, ServerError
from kgneo.graph import Graph, connect
from kgneo.graph.base import Texts
from kgneo.memory import collect_rarely
from kgneo.store import models
from kgneo.web.guard import Guard

SECONDS, MOST_RESULTS, WAITING, THREADS = 20, 100, 256, 2
# Each thread's share: small enough to be full, and so to stop growing, within seconds of heavy use.
CACHE_UNITS = 500_000
# Each route's options. Those that read or write files, or start a long job, are not offered.
_FILTER = " k type where"
QUESTIONS = {
    "search": "text with_ trusted" + _FILTER,
    "link": "text mention" + _FILTER,
    "complete": "text" + _FILTER,
    "show": "entity language" + _FILTER,
    "describe": "entity language",
    "similar": "entity other method" + _FILTER,
    "related": "entity about method" + _FILTER,
    "suggest": "entities method" + _FILTER,
    "paths": "entity other hops method trusted" + _FILTER,
    "draw": "text" + _FILTER,
    "trending": "trend language" + _FILTER,
    "topics": "text items" + _FILTER,
    "concept": "query titles k",
    "recommend": "user like dislike skip diversity offset why_not language trusted" + _FILTER,
    "critique": "entity say user skip language" + _FILTER,
    "profile": "user like language k",
    "complements": "entity substitutes" + _FILTER,
    "push": "user like language" + _FILTER,
    "attach": "text description" + _FILTER,
    "audit": "importance" + _FILTER,
    "check": "head relation tail",
}
CHANGES = {
    "judge": "head relation tail right",
    "record": "user item action time value query dwell session event_id target_user",
}
FIXED: dict[str, dict[str, Any]] = {"audit": {"last": True}, "profile": {"write": False}}


def _json(content: Mapping[str, Any], status: int = 200) -> Response:
    return Response(
        json.dumps(content, ensure_ascii=False).encode(errors="replace"), status, media_type="application/json"
    )


class Answers:
    """Each thread has a `Graph` of its own, so no cache is shared between threads."""

    def __init__(self, target: Mapping[str, Any]) -> None:
        self._target, self._own, self._pool, self._waiting = target, threading.local(), ThreadPoolExecutor(THREADS), 0

    def _call(self, name: str, options: dict[str, Any]) -> Response:
        if not hasattr(self._own, "graph"):
            self._own.graph = connect(**self._target)
        graph: Graph = self._own.graph
        try:
            graph.store.timeout, graph.store.cache_units = SECONDS, CACHE_UNITS
            if name == "check" and "audit" not in models.fingerprints(graph.store):
                raise InputError("This graph has not been audited. Run `kgneo audit`.")
            return _json(getattr(graph, name)(**options, **FIXED.get(name, {})).to_dict())
        except ServerError as error:
            # The next request connects afresh, which also finds a managed server that came back on other ports.
            graph.close()
            return _json({"error": str(error)}, 503)
        except KgneoError as error:
            return _json({"error": str(error)}, 404 if isinstance(error, NotFoundError) else 400)

    async def __call__(self, name: str, options: dict[str, Any]) -> Response:
        if self._waiting >= WAITING:
            return _json({"error": "The server is busy. Try again."}, 503)
        self._waiting += 1
        try:
            return await asyncio.wait_for(asyncio.wrap_future(self._pool.submit(self._call, name, options)), SECONDS)
        except TimeoutError:
            return _json({"error": f"No answer within {SECONDS} seconds. Ask for less, or run `kgneo build`."}, 504)
        finally:
            self._waiting -= 1


def _route(answers: Answers, name: str, options: str, place: Callable[..., Any]) -> tuple[Callable[..., Any], Any]:
    """The route's function, whose signature is cut from the method's; and the type of its result."""
    method = getattr(Graph, name)
    hints, parameters = get_type_hints(method), []
    for option in options.split():
        default, kind, limits = inspect.signature(method).parameters[option].default, hints[option], {}
        if kind == Texts:
            kind, default = list[str], default if default is inspect.Parameter.empty else []
            limits = {"max_length": MOST_RESULTS}
        elif option in ("k", "items"):
            kind, default, limits = int, default or 10, {"ge": 1, "le": MOST_RESULTS}
        elif option == "offset":
            limits = {"ge": 0, "le": 10 * MOST_RESULTS}
        annotation = Annotated[str | float | None if kind is Any else kind, place(alias=option.rstrip("_"), **limits)]  # type: ignore[valid-type]
        parameters.append(
            inspect.Parameter(option, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=annotation)
        )

    parameters.append(inspect.Parameter("request", inspect.Parameter.KEYWORD_ONLY, annotation=Request))
    offered = [option.rstrip("_") for option in options.split()]

    async def answer(request: Request, **given: Any) -> Response:
        sent = [*request.query_params, *(await request.json() if place is Body else ())]
        if unknown := [one for one in sent if one not in offered]:
            return _json({"error": f"{unknown[0]}: not an option of {name}. It takes {', '.join(offered)}."}, 422)
        return await answers(name, given)

    answer.__signature__, answer.__doc__ = inspect.Signature(parameters), method.__doc__  # type: ignore[attr-defined]
    return answer, next(iter(get_args(hints["return"]) if "|" in str(hints["return"]) else ()), hints["return"])


def create(target: Mapping[str, Any], token: str | None) -> Guard:
    """`target` holds the arguments of `connect`."""
    app, answers = FastAPI(title="kgneo", version=version("kgneo"), docs_url=None, redoc_url=None), Answers(target)
    for verb, routes, place in (("GET", QUESTIONS, Query), ("POST", CHANGES, Body)):
        for name, options in routes.items():
            function, result = _route(answers, name, options, place)
            app.add_api_route(
                f"/api/{name}", function, methods=[verb], name=name, operation_id=name, response_model=result
            )

    @app.exception_handler(RequestValidationError)
    async def invalid(_: Request, error: RequestValidationError) -> Response:
        return _json({"error": "; ".join(f"{one['loc'][-1]}: {one['msg']}" for one in error.errors())}, 422)

    app.mount("/", StaticFiles(directory=Path(__file__).parent / "page", html=True))
    return Guard(app, token)


def from_environment() -> Guard:
    """For uvicorn's worker processes."""
    collect_rarely()
    return create(**json.loads(os.environ["KGNEO_SERVE"]))
