"""`mlcourse grade`, `accept`, `feedback`, `similar` and `gradescope`."""

import os
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from autograder.cli.course import Name

app = typer.Typer()


@app.command()
def grade(
    name: Name,
    jobs: Annotated[
        int | None,
        Option("--jobs", "-j", min=1, help="Submissions at a time; by default, one a core."),
    ] = None,
    student: Annotated[
        list[str] | None, Option(metavar="ID", help="Only this student. May be repeated.")
    ] = None,
    force: Annotated[
        bool, Option("--force", help="Run unchanged work again. Marks are kept.")
    ] = False,
    unconfined: Annotated[
        bool, Option("--unconfined", help="Give students' code all your rights.")
    ] = False,
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Run on this Dask cluster.")
    ] = None,
) -> None:
    """Grade what is new or changed in submitted/, and say who needs a person."""
    from autograder.sandbox.launch import get_ready
    from autograder.store.folder import Course

    course = Course.open()
    course.require(name)
    if not scheduler:
        get_ready(jobs)
    from autograder.cli.progress import progress_bar
    from autograder.cli.summary import summary, waiting_for
    from autograder.grading.batch import grade
    from autograder.store.book import standings

    def say_who_is_left(slow: list[str]) -> None:
        print(waiting_for(slow), flush=True)

    with progress_bar(f"Grading {name}") as progress:
        options = (student or (), force, jobs, unconfined, scheduler)
        run = grade(course, name, *options, progress, on_slow=say_who_is_left)
    print(summary(name, run, standings(course, name, known=run.left_alone)))


@app.command()
def accept(
    name: Name,
    student: Annotated[str | None, Argument(help="A student's id.")] = None,
    cause: Annotated[
        str | None, Option(metavar="HANDLE", help="A whole cause, as `grade` lists it.")
    ] = None,
    question: Annotated[
        list[str] | None, Option(metavar="ID", help="Only this question. May be repeated.")
    ] = None,
    full_marks: Annotated[
        bool, Option("--full-marks", help="Give full marks for the flagged questions.")
    ] = False,
) -> None:
    """Let the flagged scores of a student or of a cause stand, once you have looked."""
    from autograder.cli.summary import after_accepting
    from autograder.marking.accept import accept
    from autograder.store.book import standings
    from autograder.store.folder import Course

    course = Course.open()
    settled = accept(course, name, student, cause, question or (), full_marks)
    print(after_accepting(name, settled, standings(course, name)))


@app.command()
def feedback(
    name: Name,
    zip_path: Annotated[
        Path | None, Option("--zip", metavar="FILE", help="Also pack them, for the LMS.")
    ] = None,
    release: Annotated[
        bool | None, Option("--release/--withdraw", help="Show it on the site, or stop that.")
    ] = None,
) -> None:
    """Write a page of points and advice for each student, in feedback/."""
    from autograder.reports.feedback import write_feedback
    from autograder.store.folder import Course

    course = Course.open()
    write_feedback(course, name, tell=print)
    if zip_path:
        from autograder.reports.feedback_zip import pack_feedback

        print(pack_feedback(course, name, zip_path))
    if release is not None:
        from autograder.store.hand_ins import Inbox

        Inbox(course, name).release_feedback(release)
        shown = "once their work is graded and their due date is past" if release else "no longer"
        print(f"Students see it on the site {shown}.")


@app.command()
def similar(
    name: Name,
    top: Annotated[int, Option(min=1, max=1000, help="Pairs to show on the page.")] = 25,
) -> None:
    """Rank pairs of students by how alike their work is: CSV, and a page in reports/."""
    from autograder.cli.progress import progress_bar
    from autograder.inert import for_terminal
    from autograder.similarity.compare import as_csv, compare_class
    from autograder.store.folder import Course

    with progress_bar(f"Reading {name}") as progress:
        compared = compare_class(Course.open(), name, top, progress)
    for student, why in compared.unread.items():
        typer.echo(for_terminal(f"{student}'s notebook was not compared: {why}"), err=True)
    page = os.path.relpath(compared.page)
    typer.echo(f"Students compared: {compared.students}. The evidence is in {page}.", err=True)
    typer.echo(as_csv(compared.pairs).encode(), nl=False)  # UTF-8, whatever the code page


@app.command()
def gradescope(
    name: Name,
    output: Annotated[Path, Option("--output", "-o", metavar="FILE.zip", help="Where to write.")],
    minutes: Annotated[
        int, Option(min=1, max=40, help="The autograder's timeout, as set on Gradescope.")
    ] = 10,
) -> None:
    """Write an autograder to upload to Gradescope. It holds the answers."""
    from autograder.gradescope.pack import write_autograder
    from autograder.release.anywhere import Kit
    from autograder.store.folder import Course

    course = Course.open()
    print(write_autograder(course, name, output, course.settings(Kit).packages, minutes))
