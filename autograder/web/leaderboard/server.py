"""The leaderboard's web server: plain forms for browsers, and one call for notebooks."""

import asyncio
import io
import zipfile
from collections.abc import Callable, Coroutine
from datetime import datetime
from typing import Annotated, Any

from fastapi import Depends, FastAPI, Form, Request, Response, UploadFile
from fastapi.responses import JSONResponse, PlainTextResponse, RedirectResponse
from fastapi.routing import APIRoute

from autograder import times
from autograder.competition import entries, names
from autograder.competition.board import Board
from autograder.store.leaderboard import Team
from autograder.web.leaderboard.views import Views
from autograder.web.leaderboard.visitors import StudentOf, Visitors
from autograder.web.rate import PerMinute
from autograder.web.refusals import NO_DISK, Refusal, handle_refusals, own_path
from autograder.web.replies import page_reply
from autograder.web.uploads import Uploads

CHANGES_A_MINUTE = 60  # per team, refused ones included


def taking_turns() -> type[APIRoute]:
    """Routes that work on one request at a time, while the event loop receives and times others.

    With more threads, each row read from SQLite would hand over the GIL and wait to get it back.
    A turn starts after the body has arrived, and ends before the reply is sent.
    """
    turn = asyncio.Lock()

    class Route(APIRoute):
        def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
            handle = super().get_route_handler()

            async def in_turn(request: Request) -> Response:
                async with turn:
                    return await handle(request)

            return in_turn

    return Route


def create_app(
    board: Board, clock: Callable[[], datetime] = times.now, student_of: StudentOf | None = None
) -> FastAPI:
    """It may be mounted under any prefix.

    The course's site mounts it two folders down, and says by `student_of` whose personal token a
    request carries. That is called in a thread, and must not read the body.
    """
    app = FastAPI(openapi_url=None)
    app.router.route_class = taking_turns()
    views, visitors = Views(board, clock, student_of is not None), Visitors(board, student_of)
    too_many = f"That is over {CHANGES_A_MINUTE} requests a minute. Wait a bit."
    changes = PerMinute(CHANGES_A_MINUTE, too_many)

    def member(request: Request) -> Team:
        team = visitors.team(request)
        changes.count(team.id, clock())
        return team

    async def content(request: Request) -> bytes:
        return await request.body()

    Member = Annotated[Team, Depends(member)]

    @app.get("/")
    def ranks(request: Request) -> Response:
        return page_reply(views.ranks(visitors.of(request)))

    @app.get("/team")
    def own(request: Request, done: str | None = None, entry: str = "") -> Response:
        return page_reply(views.own(visitors.of(request), done=done, entered=entry))

    @app.get("/data.zip")
    def data(team: Member) -> Response:
        with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
            for path in sorted(board.competition.student_files.iterdir()):
                archive.write(path, f"data/{path.name}")
        return Response(buffer.getvalue(), media_type="application/zip")

    @app.post("/sign-in")
    def sign_in(request: Request, token: Annotated[str, Form()]) -> Response:
        response = RedirectResponse("team", 303)
        visitors.sign_in(request, response, token)
        return response

    @app.post("/sign-out")
    def sign_out() -> Response:
        response = RedirectResponse("./", 303)
        visitors.sign_out(response)
        return response

    @app.post("/api/entries")
    def submit(
        request: Request, body: Annotated[bytes, Depends(content)], team: Member, filename: str = ""
    ) -> Response:
        taken = entries.enter(board, team.id, body, filename, request.state.arrived)
        reply = {"public": taken.public, "left_today": taken.left_today, "message": taken.message}
        return JSONResponse(reply, 200 if taken.is_repeat else 201)

    @app.post("/upload")
    def upload(request: Request, team: Member, file: UploadFile) -> Response:
        data, filename = file.file.read(), file.filename or ""
        taken = entries.enter(board, team.id, data, filename, request.state.arrived)
        done = "repeat" if taken.is_repeat else "upload"
        return RedirectResponse(f"team?done={done}&entry={taken.entry}", 303)

    @app.post("/picks")
    def picks(
        request: Request,
        team: Member,
        entry: Annotated[list[int] | None, Form()] = None,
        stamp: Annotated[str | None, Form()] = None,
    ) -> Response:
        entries.pick(board, team.id, entry or [], request.state.arrived, stamp)
        return RedirectResponse("team?done=picks", 303)

    @app.post("/name")
    def rename(team: Member, name: Annotated[str, Form()]) -> Response:
        with board.transaction() as db:
            names.rename(db, team.id, name)
        return RedirectResponse("team?done=name", 303)

    def refusal_page(request: Request, refusal: Refusal) -> Response:
        if refusal.message == NO_DISK:  # each page reads the leaderboard's file
            return PlainTextResponse(refusal.message, refusal.status)
        visitor, root = visitors.of(request), _way_up(request)
        if refusal.status in (404, 405):
            return page_reply(views.nowhere(visitor, refusal.message, root), refusal.status)
        return page_reply(views.own(visitor, problem=refusal.message, root=root), refusal.status)

    refuse = handle_refusals(app, refusal_page)
    app.add_middleware(
        Uploads,
        max_bytes=board.solution.max_bytes,
        sender=lambda request: visitors.team(request).id,
        refuse=refuse,
        clock=clock,
        advice=f"An entry is a CSV file with two columns. {entries.NO_COST}",
    )
    return app


def _way_up(request: Request) -> str:
    """A relative link to the leaderboard's first page."""
    return "../" * (own_path(request).count("/") - 1) or "./"
