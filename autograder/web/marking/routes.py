"""The marking pages' addresses. All are relative, so the pages work under any prefix."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Annotated
from urllib.parse import urlencode

from fastapi import Depends, FastAPI, Form, Query, Request, Response
from fastapi.responses import PlainTextResponse, RedirectResponse
from starlette.middleware.base import RequestResponseEndpoint

from autograder.errors import UserError
from autograder.marking.decide import NewAnswer, Stale, decide, question_in
from autograder.marking.desk import Desk, Marker, alias_of
from autograder.marking.piles import SUBMISSIONS, waits
from autograder.marking.rubric import change_rubric
from autograder.marking.submission import settle_submission
from autograder.pages import render
from autograder.store.book import Book
from autograder.store.claims import claim
from autograder.store.files import files_of
from autograder.web.marking import overviews
from autograder.web.marking.forms import MarkForm, Place, RubricForm, RulingForm
from autograder.web.marking.screen import Screen
from autograder.web.refusals import Refusal, handle_refusals
from autograder.web.replies import file_reply, page_reply
from autograder.web.sign_in import is_from_another_site

MAX_FORM = 2**20  # bytes


Where = Annotated[Place, Query()]


def marking_app(
    desk: Desk,
    marker_of: Callable[[Request], Marker | None],
    refusal: str,
    names_itself: bool = False,
    sign_in_at: str | None = None,
) -> FastAPI:
    """Anyone who is no marker gets the `refusal`, with a link to `sign_in_at` if there is one.

    `names_itself` lets a marker type their name.
    """
    app = FastAPI(openapi_url=None)
    Who = Annotated[Marker, Depends(marker_of)]

    @app.middleware("http")
    async def guard(request: Request, call_next: RequestResponseEndpoint) -> Response:
        if marker_of(request) is None or is_from_another_site(request):
            html = render("marking/refused.html", refusal=refusal, sign_in_at=sign_in_at)
            return page_reply(html, 403)
        length = request.headers.get("Content-Length", "")
        if request.method == "POST" and not (length.isdecimal() and int(length) <= MAX_FORM):
            return PlainTextResponse("That is too much to save: the limit is 1 MB.", 413)
        return await call_next(request)

    def page(template: str, request: Request, status: int = 200, /, **values: object) -> Response:
        common = {
            "marker": marker_of(request),
            "names_itself": names_itself,
            "names_shown": request.cookies.get("mlcourse_names") == "shown",
            "said": request.query_params,
        }
        html = render(f"marking/{template}.html", **common, **values)
        return page_reply(html, status, has_script=True)

    def go(address: str, **query: object) -> Response:
        return RedirectResponse(f"{address}?{urlencode(query)}", 303)

    @contextmanager
    def screen_at(place: Place) -> Iterator[Screen]:
        with desk.opened(place.assignment) as book:
            yield Screen(desk, book, place.question, desk.student(book, place.work))

    def go_on(
        book: Book, marker: Marker, key: str | None, skipped: str | None = None, **said: object
    ) -> Response:
        found = desk.hand_out(book, marker, key, skipped)
        if found is None:
            return go("assignment", assignment=book.name, finished=1, **said)
        question, student = found
        if key not in (None, question):
            said["turned"] = 1
        work = alias_of(book.name, student)
        return go("answer", assignment=book.name, question=question, work=work, **said)

    def show(screen: Screen, request: Request, status: int = 200, **more: object) -> Response:
        template = "submission" if screen.key == SUBMISSIONS else "answer"
        values = dict.fromkeys(["problem", "conflict", "is_taken", "typed", "typed_items"]) | more
        return page(template, request, status, screen=screen, **values)

    @app.get("/")
    def home(request: Request) -> Response:
        names = overviews.graded_assignments(desk)
        if len(names) == 1:
            return go("assignment", assignment=names[0])
        return page("home", request, assignments=names)

    @app.get("/marking.js")
    def script() -> Response:
        return Response(render("marking/marking.js"), media_type="text/javascript")

    @app.get("/assignment")
    def assignment(request: Request, assignment: str) -> Response:
        with desk.opened(assignment) as book:
            everyone = book.standings()
            desk.sort_again(book, everyone)
            return page("assignment", request, **overviews.of_assignment(desk, book, everyone))

    @app.get("/question")
    def question(
        request: Request, assignment: str, question: str, item: int | None = None
    ) -> Response:
        with desk.opened(assignment) as book:
            return page("question", request, **overviews.of_question(desk, book, question, item))

    @app.get("/notebook")
    def notebook(request: Request, assignment: str, work: str) -> Response:
        with desk.opened(assignment) as book:
            student = desk.student(book, work)
            return page("notebook", request, **overviews.of_notebooks(desk, book, student))

    @app.get("/file")
    def file(assignment: str, work: str, name: str) -> Response:
        with desk.opened(assignment) as book:
            files = files_of(desk.course, "submitted", assignment, desk.student(book, work))
        if name not in files:
            raise UserError("They handed in no such file.")
        return file_reply(files[name], files[name].name)

    @app.get("/next")
    def next_answer(
        marker: Who, assignment: str, question: str | None = None, skip: str | None = None
    ) -> Response:
        with desk.opened(assignment) as book:
            return go_on(book, marker, question, desk.student(book, skip) if skip else None)

    @app.get("/answer")
    def answer(request: Request, marker: Who, place: Where) -> Response:
        with screen_at(place) as screen:
            is_taken = False
            if not screen.is_held_by(marker) and waits(screen.standing, screen.key):
                is_taken = not claim(screen.book, marker.holder, screen.key, screen.student)
            return show(screen, request, is_taken=is_taken)

    @app.post("/answer")
    def mark(
        request: Request, marker: Who, place: Where, form: Annotated[MarkForm, Form()]
    ) -> Response:
        with screen_at(place) as screen:
            book, key = screen.book, screen.key
            seen = {screen.student: form.version}
            for alias, version in form.marked_with_it():
                seen.setdefault(desk.student(book, alias), version)
            try:
                comment_key = screen.prompt.comment_key
                saved = decide(book, key, comment_key, seen, form.verdict(), marker.name)
            except NewAnswer as error:
                return show(screen, request, 409, problem=str(error), typed=form)
            except Stale as error:
                return show(screen, request, 409, problem=str(error), typed=form, conflict=True)
            except UserError as error:
                return show(screen, request, 400, problem=str(error), typed=form)
            desk.file_away(book, key, saved)
            passed = len(seen) - len(saved)
            if form.action == "take back":
                return go("answer", **place.model_dump(), taken_back=len(saved), passed=passed)
            score = question_in(saved[0], key).score
            return go_on(book, marker, key, saved=len(saved), score=score, passed=passed)

    @app.post("/rubric")
    def rubric(
        request: Request, marker: Who, place: Where, form: Annotated[RubricForm, Form()]
    ) -> Response:
        typed = form.typed_items()
        with screen_at(place) as screen:
            try:
                moved = change_rubric(
                    screen.book, screen.question, form.version, typed, marker.name
                )
            except UserError as error:
                kept = typed if form.version == screen.rubric_version else typed[-1:]
                return show(screen, request, 400, problem=str(error), typed_items=kept)
            return go("answer", **place.model_dump(), moved=moved)

    @app.post("/submission")
    def submission(
        request: Request, marker: Who, place: Where, form: Annotated[RulingForm, Form()]
    ) -> Response:
        with screen_at(place) as screen:
            try:
                settle_submission(screen.book, screen.student, form.version, form.days_late())
            except UserError as error:
                return show(screen, request, 400, problem=str(error))
            return go_on(screen.book, marker, SUBMISSIONS, saved=1)

    def refusal_page(request: Request, refusal: Refusal) -> Response:
        return page("problem", request, refusal.status, problem=refusal.message)

    handle_refusals(app, refusal_page)
    return app
