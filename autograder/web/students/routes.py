"""The students' addresses. None names a student: the token alone says whose work is meant."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict
from typing import Annotated
from urllib.parse import quote, urlencode

from fastapi import Depends, FastAPI, Form, Request, Response, UploadFile
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import JSONResponse, RedirectResponse

from autograder.errors import UserError
from autograder.grading.receipts import Receipts
from autograder.pages import render
from autograder.reports import receipt as words
from autograder.store.contents import Mlcourse
from autograder.store.hand_ins import Upload
from autograder.times import now
from autograder.web.refusals import NotFound, NotSignedIn, Refusal, handle_refusals
from autograder.web.replies import file_reply, page_reply
from autograder.web.sign_in import COOKIE, Door, is_from_another_site
from autograder.web.students.office import MAX_UPLOAD, Office, Status
from autograder.web.uploads import Uploads

WAIT = 20  # seconds for a receipt, after which the reply says only that the work arrived
NEEDS_TOKEN = "That needs a student's personal token. If yours fails, ask your TA."


def students_app(
    door: Door, office: Office, receipts: Receipts, competitions: Sequence[str]
) -> FastAPI:
    app = FastAPI(openapi_url=None, redirect_slashes=False)

    def signed_in(request: Request) -> str:
        if student := door.name_in("students", request):
            return student
        if request.method == "POST":
            raise NotSignedIn(f"Nothing was saved. {NEEDS_TOKEN}")
        raise NotSignedIn(NEEDS_TOKEN)

    Student = Annotated[str, Depends(signed_in)]

    def page(template: str, request: Request, status: int = 200, /, **values: object) -> Response:
        common = {
            "title": office.course.settings(Mlcourse).title,
            "user": door.user(request),
            "spelled": office.spelled,
            "now": now(),
            "problem": None,
        }
        return page_reply(render(f"students/{template}.html", **common | values), status)

    def assignment_page(
        request: Request, status: Status, refusal: Refusal | None = None
    ) -> Response:
        return page(
            "assignment",
            request,
            refusal.status if refusal else 200,
            problem=refusal and refusal.message,
            status=status,
            warning=_lower_than_before(status.uploads),
            words=words,
        )

    @app.get("/")
    def home(request: Request) -> Response:
        user = door.user(request)
        if user is None:
            return page("sign_in", request)
        names = office.assignments() if user.group == "students" else []
        statuses = [office.status(name, user.name) for name in names]
        return page("home", request, statuses=statuses, competitions=competitions)

    @app.get("/mark")
    @app.get("/competition/{name}")
    def add_slash(request: Request) -> Response:
        """The pages that are mounted beside these, as people type their addresses."""
        return RedirectResponse(quote(request.url.path.rpartition("/")[2]) + "/")

    @app.post("/sign-in")
    def sign_in(
        request: Request, token: Annotated[str, Form()], keep: Annotated[bool, Form()] = False
    ) -> Response:
        if is_from_another_site(request) or door.tokens.holder(token) is None:
            raise NotSignedIn(NEEDS_TOKEN)
        response = RedirectResponse("./", 303)
        door.remember(request, response, token, keep)
        return response

    @app.post("/sign-out")
    def sign_out() -> Response:
        response = RedirectResponse("./", 303)
        response.delete_cookie(COOKIE)
        return response

    @app.get("/assignment")
    async def assignment(request: Request, student: Student, name: str) -> Response:
        status = await run_in_threadpool(office.status, name, student)
        if status.uploads:
            await receipts.of(name, status.uploads[-1], seconds=2)
        return await run_in_threadpool(assignment_page, request, status)

    @app.post("/assignment")
    async def upload(request: Request, student: Student, name: str, file: UploadFile) -> Response:
        content, time = await file.read(), request.state.arrived
        kept = await run_in_threadpool(office.hand_in, name, student, content, time)
        await receipts.of(name, kept, seconds=0)
        return RedirectResponse(f"assignment?{urlencode({'name': name})}", 303)

    @app.post("/api/hand-in/{name}")
    async def hand_in(request: Request, student: Student, name: str) -> Response:
        content, time = await request.body(), request.state.arrived
        kept = await run_in_threadpool(office.hand_in, name, student, content, time)
        receipt = await receipts.of(name, kept, WAIT)
        late, warning = None, None
        with suppress(UserError):  # the work is safe, whatever is wrong with the gradebook
            late = await run_in_threadpool(office.is_late, name, student, kept.time)
            uploads = await run_in_threadpool(office.uploads, name, student)
            warning = await run_in_threadpool(_lower_than_before, uploads)
        when = office.spelled(kept.time) + (", after your due date" if late else "")
        sign = "✗" if receipt and receipt.refusal else "✓"
        said = [f"{sign} {name} arrived on {when}.", words.as_text(receipt), warning]
        reply = {
            "message": "\n".join(filter(None, said)),
            "time": kept.time.isoformat(),
            "late": late,
            "likely_points": receipt.likely if receipt and receipt.is_result else None,
            "receipt": receipt and asdict(receipt),
        }
        return JSONResponse(reply, 201)

    @app.get("/download")
    def download(student: Student, name: str, number: int) -> Response:
        uploads = office.uploads(name, student)
        if not 0 < number <= len(uploads):
            raise NotFound("You have no such attempt.")
        path = uploads[number - 1].path
        with path.open("rb") as file:
            filename = f"{name}-{number}.{'zip' if file.read(2) == b'PK' else 'ipynb'}"
        return file_reply(path, filename)

    @app.get("/feedback")
    def feedback(student: Student, name: str) -> Response:
        return page_reply(office.feedback(name, student, problem=None, typed=""))

    @app.post("/feedback")
    def look_again(
        student: Student,
        name: str,
        question: Annotated[str, Form()],
        text: Annotated[str, Form()] = "",
    ) -> Response:
        try:
            office.look_again(name, student, question, text)
        except UserError as error:
            return page_reply(office.feedback(name, student, problem=str(error), typed=text), 400)
        return RedirectResponse(f"feedback?{urlencode({'name': name})}#again", 303)

    def refusal_page(request: Request, refusal: Refusal) -> Response:
        if request.method == "POST" and request.url.path.endswith("/assignment"):
            with suppress(UserError, OSError):  # the form is there, to try again with
                name, student = request.query_params.get("name", ""), signed_in(request)
                return assignment_page(request, office.status(name, student), refusal)
        template = "sign_in" if refusal.status == 401 else "base"
        return page(template, request, refusal.status, problem=refusal.message)

    refuse = handle_refusals(app, refusal_page)
    advice = "Nothing was handed in."
    app.add_middleware(Uploads, MAX_UPLOAD, signed_in, refuse, now, advice)
    return app


def _lower_than_before(uploads: Sequence[Upload]) -> str | None:
    return words.lower_than_before([upload.receipt() for upload in uploads])
