"""`mlcourse tokens` and `serve`."""

from typing import Annotated

import typer
from typer import Option

app = typer.Typer()
HOST, PORT = "127.0.0.1", 8000
Host = Annotated[str, Option(help="Keep the default, behind a TLS proxy.")]
Port = Annotated[int, Option(min=1, max=65535)]


@app.command()
def tokens(
    staff: Annotated[
        list[str] | None, Option(metavar="NAME", help="A marker's instead. May be repeated.")
    ] = None,
    renew: Annotated[
        list[str] | None, Option(metavar="ID", help="Replace this one's token. May be repeated.")
    ] = None,
) -> None:
    """Print each student's token for the site, as CSV. Those given out earlier stay the same."""
    from autograder.errors import UserError
    from autograder.inert import csv_for_terminal
    from autograder.store.folder import Course
    from autograder.store.recorded import recorded_students
    from autograder.store.tokens import Tokens

    course = Course.open()
    if staff:
        issued = Tokens(course).issue("staff", staff, renew or ())
    else:
        students = recorded_students(course)
        if not students:
            raise UserError("The gradebook has no students. Add them with `mlcourse roster`.")
        issued = Tokens(course).issue("students", students, renew or ())
    header = ("name" if staff else "student_id", "token")
    print(csv_for_terminal([header, *issued.items()]), end="")


@app.command()
def serve(host: Host = HOST, port: Port = PORT) -> None:
    """Serve hand-in, feedback, marking and the leaderboards, until Ctrl-C."""
    from autograder.store.folder import Course

    course = Course.open()
    from autograder.web.serve import serve

    serve(course, host, port)
