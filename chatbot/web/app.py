"""Puts the routes, the error replies and the gate together."""

from fastapi import Depends, FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.middleware.cors import CORSMiddleware
from fastapi.responses import JSONResponse, Response
from fastapi.security import HTTPBearer
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp

from chatbot.conversation import Chatbot, Moved
from chatbot.phrases import Problem, UsageProblem
from chatbot.redaction import redact
from chatbot.version import __version__
from chatbot.web.caller import ZONE_HEADER, Caller, log
from chatbot.web.gate import Gate, with_safe_headers
from chatbot.web.live import acting, following, managing
from chatbot.web.live.progress import Board
from chatbot.web.live.window import Window
from chatbot.web.policy import Policy
from chatbot.web.refusal import Refusal
from chatbot.web.routes import errands, plain, reading, streaming
from chatbot.web.routes.pages import add_pages
from chatbot.web.turns import Turns

_PAGE = "/api/page"


def build_app(bot: Chatbot, policy: Policy, turns: Turns) -> ASGIApp:
    api = FastAPI(
        title="chatbot",
        version=__version__,
        docs_url=None,
        redoc_url=None,
        telemetry={"exclude": lambda _: True},  # Tracing is of turns; a path holds a visitor's only key.
        max_body_size=policy.body_bytes,
        exception_handlers={
            Refusal: _refused,
            Problem: _failed,
            ClientDisconnect: _abandoned,
            RequestValidationError: _invalid,
            400: _unreadable,
        },
    )
    api.state.bot, api.state.policy, api.state.turns = bot, policy, turns
    api.state.board = Board()
    routers = [streaming.router, plain.router, reading.router]
    for router in routers if policy.public else [*routers, reading.owner_router, errands.router]:
        # The gate checks the token. This only tells the API page to ask for one.
        api.include_router(router, dependencies=[] if policy.public else [Depends(HTTPBearer())])
    page_routers = [following.router, acting.router]
    for router in page_routers if policy.public else [*page_routers, managing.router]:
        api.include_router(router, prefix=_PAGE, include_in_schema=False)
    add_pages(api, bot.settings, policy.public)
    # Outside the gate, so that an allowed site can read a refusal too.
    shared = CORSMiddleware(
        Gate(api, policy, bot.settings.lang),
        allow_origins=policy.origins,
        allow_methods=("GET", "POST"),
        allow_headers=("Authorization", ZONE_HEADER),
        expose_headers=(streaming.THREAD_HEADER, "Retry-After"),
    )
    return with_safe_headers(shared)


async def _refused(request: Request, refusal: Refusal) -> JSONResponse:
    return refusal.response(Caller(request).lang)


async def _abandoned(*_: object) -> Response:
    """The caller left before its body had arrived, so nobody reads this."""
    return Response(status_code=400)


async def _failed(request: Request, problem: Problem) -> JSONResponse:
    """Outside a turn, a problem is with what was asked, or else with the database."""
    caller = Window(request) if request.url.path.startswith(_PAGE) else Caller(request)
    cause = problem.phrase.say(caller.lang)
    if isinstance(problem, Moved):
        return JSONResponse({"detail": cause}, 409)
    if isinstance(problem, UsageProblem):
        return JSONResponse({"detail": caller.advised(caller.told.cause(cause))}, 422)
    log.error(redact(cause, caller.told.settings))
    return JSONResponse({"detail": caller.told.cause(cause)}, 503)


async def _invalid(_: Request, invalid: RequestValidationError) -> JSONResponse:
    """FastAPI's own reply echoes the input, which may be huge or impossible to encode."""
    errors = [{key: error[key] for key in ("loc", "msg", "type")} for error in invalid.errors()]
    return JSONResponse({"detail": errors}, 422)


async def _unreadable(request: Request, _: Exception) -> JSONResponse:
    """FastAPI's 400 is a bad body like any other."""
    return await _refused(
        request, Refusal(422, "The body must be JSON in UTF-8.", "本文は UTF-8 の JSON で送ってください。")
    )
