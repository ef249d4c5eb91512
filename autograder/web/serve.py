"""`mlcourse serve`: students' pages, the marking pages and the leaderboards, in one process."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import uvicorn
from fastapi import FastAPI, Request
from nbgrader.api import Gradebook

from autograder.competition.board import open_board
from autograder.digests import digest
from autograder.grading.receipts import Receipts
from autograder.marking.desk import Desk, Marker
from autograder.sandbox.launch import cannot_confine
from autograder.store.competitions import Competition, drawn
from autograder.store.folder import Course
from autograder.store.gradebook import open_gradebook
from autograder.times import course_zone
from autograder.web.leaderboard.server import create_app
from autograder.web.marking.routes import marking_app
from autograder.web.sign_in import Door
from autograder.web.students.office import Office
from autograder.web.students.routes import students_app


def serve(course: Course, host: str, port: int) -> None:
    course.vet_settings()
    if why := cannot_confine():
        print(f"Hand-ins are stored and not run. This system can't confine code: {why}.")
    with open_gradebook(course) as gradebook:
        uvicorn.run(site_app(course, gradebook), host=host, port=port)


def site_app(course: Course, gradebook: Gradebook) -> FastAPI:
    door, office, receipts = Door(course), Office(course, gradebook), Receipts(course)

    @asynccontextmanager
    async def running(app: FastAPI) -> AsyncIterator[None]:
        warming = asyncio.create_task(receipts.warm_up(office.assignments()))
        yield
        warming.cancel()
        receipts.close()

    def marker_of(request: Request) -> Marker | None:
        name = door.name_in("staff", request)
        return Marker(name, digest(name)) if name else None

    def student_of(request: Request) -> str | None:
        return door.name_in("students", request)

    app = FastAPI(openapi_url=None, lifespan=running)
    refusal = "These pages are for staff. Sign in on the front page with a marker's token."
    app.mount("/mark", marking_app(Desk(course, gradebook), marker_of, refusal, sign_in_at="../"))
    # A competition whose assignment is not out yet would give its data away.
    competitions = [name for name in drawn(course) if office.is_announced(name)]
    for name in competitions:
        board = open_board(Competition.open(course, name), course_zone(course.config))
        app.mount(f"/competition/{name}", create_app(board, student_of=student_of))
    app.mount("/", students_app(door, office, receipts, competitions))
    return app
