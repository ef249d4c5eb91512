"""Why a request is turned down, and how a browser or a notebook is told."""

import logging
from collections.abc import Callable
from dataclasses import dataclass

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException

from autograder.errors import TooMany, UserError


class NotSignedIn(UserError):
    pass


class NotFound(UserError):
    pass


class TooLarge(UserError):
    pass


class TooSlow(UserError):
    pass


STATUS = {NotSignedIn: 401, NotFound: 404, TooSlow: 408, TooLarge: 413, TooMany: 429}
NO_DISK = "The server can't use its disk, and saved nothing. Tell whoever runs it."
Refuse = Callable[[Request, Exception], Response]


@dataclass(frozen=True)
class Refusal:
    message: str
    status: int


def handle_refusals(app: FastAPI, page: Callable[[Request, Refusal], Response]) -> Refuse:
    """Answer the app's errors with its `page`, or under /api/ with JSON. Returns the handler."""

    def refuse(request: Request, error: Exception) -> Response:
        refusal = _refusal_for(error)
        if own_path(request).startswith("/api/"):
            reply: Response = JSONResponse({"message": refusal.message}, refusal.status)
        else:
            reply = page(request, refusal)
        if isinstance(error, HTTPException):
            reply.headers.update(error.headers or {})
        return reply

    for kind in (UserError, OSError, RequestValidationError, HTTPException):
        app.add_exception_handler(kind, refuse)
    return refuse


def own_path(request: Request) -> str:
    """The path below where the app is mounted."""
    return request.scope["path"].removeprefix(request.scope.get("root_path", ""))


def _refusal_for(error: Exception) -> Refusal:
    if isinstance(error, UserError):
        return Refusal(str(error), STATUS.get(type(error), 400))
    if isinstance(error, OSError):
        logging.getLogger("uvicorn.error").error(error)
        return Refusal(NO_DISK, 503)
    if isinstance(error, HTTPException) and error.status_code in (404, 405):
        return Refusal("There is no page at this address.", error.status_code)
    return Refusal("Fill in the form and try again.", 400)
