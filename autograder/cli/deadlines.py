"""`mlcourse due`, `extend` and `late`."""

from typing import Annotated

import typer
from typer import Argument, Option

from autograder.cli.course import Name
from autograder.errors import UserError

app = typer.Typer()
WHEN = 'Such as "2027-02-19 23:59". A day alone means its end; "none" takes the date away.'


@app.command()
def due(name: Name, when: Annotated[str | None, Argument(help=WHEN)] = None) -> None:
    """Show or set an assignment's due date."""
    from autograder.marking.deadlines import set_due
    from autograder.store.folder import Course

    print(set_due(Course.open(), name, when))


@app.command()
def extend(
    name: Name,
    student: Annotated[str, Argument(help="An id, a username or an email.")],
    when: Annotated[str, Argument(help=WHEN)],
) -> None:
    """Give one student a later due date."""
    from autograder.marking.deadlines import extend
    from autograder.store.folder import Course

    print(extend(Course.open(), name, student, when))


@app.command()
def late(
    name: Name,
    students: Annotated[list[str] | None, Argument(help="Ids, usernames or emails.")] = None,
    days: Annotated[int | None, Option(min=0, max=10_000, help="0 means on time.")] = None,
    rest: Annotated[bool, Option("--rest", help="Everyone whose lateness is in doubt.")] = False,
    undo: Annotated[bool, Option("--undo", help="Go by the LMS's time again.")] = False,
) -> None:
    """Say how late work is, where the LMS does not tell."""
    from autograder.marking.deadlines import rule
    from autograder.store.folder import Course

    if undo == (days is not None) or rest == bool(students):
        raise UserError(f"Say who and how late, as in `mlcourse late {name} STUDENT --days 2`.")
    print(rule(Course.open(), name, students or [], days))
