"""The page's files, and an address for each thing that a session can do. There is no logic here."""

import json
from collections.abc import Callable, Mapping
from importlib.resources import files
from typing import Any

from pydantic import ValidationError, validate_call
from pydantic_core import to_json
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route

from lrtag.errors import DataError, LrtagError
from lrtag.workbench.annotation.finishing import Finisher
from lrtag.workbench.annotation.review import Review
from lrtag.workbench.annotation.session import Conflict, Session

# Named here, because Windows' registry may call a script plain text.
_TYPES = {"html": "text/html", "css": "text/css", "js": "text/javascript", "svg": "image/svg+xml"}


def application(session: Session, write_choices: Mapping[str, str]) -> Starlette:
    """`POST api/NAME` takes a function's arguments as JSON, and answers with its result."""
    review, finisher = Review(session), Finisher(session, write_choices)
    methods: list[Callable[..., Any]] = [
        *(session.question, session.sentence, session.decide, session.skip, session.note),
        *(session.recut, session.undo, finisher.formats, finisher.save_model, finisher.export),
        *(review.status, review.concordance, review.flagged, review.suspects),
    ]
    actions = {method.__name__: validate_call(method) for method in methods}
    page = {
        file.name: file.read_bytes() for file in files("lrtag.web").joinpath("static").iterdir()
    }

    async def serve_file(request: Request) -> Response:
        name = request.path_params.get("name", "index.html")
        if name not in page:
            return PlainTextResponse("There is no such page.", 404)
        return Response(page[name], media_type=_TYPES[name.rpartition(".")[2]])

    async def act(request: Request) -> Response:
        action = actions.get(request.path_params["name"])
        try:
            arguments = json.loads(await request.body())
        except ValueError:
            arguments = None
        if not (action and isinstance(arguments, dict)):
            return _answer({"error": "This is not a request that the page makes."}, 400)
        return await run_in_threadpool(_carry_out, action, arguments)

    routes = [Route("/", serve_file), Route("/{name}", serve_file)]
    return Starlette(routes=[*routes, Route("/api/{name}", act, methods=["POST"])])


def _carry_out(action: Callable[..., Any], arguments: dict[str, Any]) -> Response:
    try:
        return _answer(action(**arguments))
    except ValidationError as error:
        return _answer({"error": f"The request is faulty: {error.errors()[0]['msg']}."}, 400)
    except LrtagError as error:
        status = (
            409 if isinstance(error, Conflict) else 507 if isinstance(error, DataError) else 422
        )
        return _answer({"error": str(error)}, status)


def _answer(value: object, status: int = 200) -> Response:
    return Response(to_json(value), status, media_type="application/json")
