"""`mlcourse init`, `release`, `publish`, `update-exercises`, `mark` and `demo`."""

import os
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

app = typer.Typer()
Name = Annotated[str, Argument(metavar="NAME", help="An assignment in source/, such as hw1.")]


@app.command()
def demo(
    folder: Annotated[Path, Argument(metavar="[DIR]", help="Where to put it.")] = Path("demo"),
) -> None:
    """Run the whole story on a simulated class."""
    from autograder.cli.demo.story import tell

    tell(folder)


@app.command()
def init(
    folder: Annotated[Path, Argument(metavar="DIR", help="A new or empty folder.")],
    old: Annotated[
        Path | None,
        Option(
            "--from", metavar="OLD", help="Start from last year's course, without its students."
        ),
    ] = None,
) -> None:
    """Make a course folder, with the lectures, homework, competitions and a secret seed."""
    from autograder.release.init import init

    init(folder, old)
    print(f"Made {folder}. Keep it private: it holds the answers. Run `mlcourse release` in it.")


@app.command()
def release(
    names: Annotated[
        list[str] | None, Argument(metavar="[NAME]...", help="Assignments; by default, all.")
    ] = None,
    withdraw: Annotated[
        bool, Option("--withdraw", help="Take them out of release/ and the kit. Grades stay.")
    ] = False,
) -> None:
    """Write release/ and the student kit, after proving the tests and scanning for leaks."""
    from autograder.release import publish
    from autograder.store.folder import Course

    job = publish.withdraw if withdraw else publish.release
    print(*job(Course.open(), names or ()), sep="\n")
    print("Give students kit.zip. It holds all that is in release/.")


@app.command()
def publish() -> None:
    """Write site/: all that is released, as a book with working sliders and as slides."""
    from importlib.util import find_spec

    from autograder.cli.progress import progress_bar
    from autograder.errors import UserError
    from autograder.extras import install_command
    from autograder.store.folder import Course

    if not all(map(find_spec, ["sphinx", "furo", "mathjax"])):
        raise UserError(f"`publish` needs Sphinx. To install it, run:\n{install_command('site')}")
    from autograder.site.publish import publish

    with progress_bar("Running notebooks") as progress:
        site = publish(Course.open(), progress)
    print(f"Ran {len(site.ran)} of {site.pages} notebooks. The site is {site.megabytes:.0f} MB.")
    index = os.path.relpath(site.folder / "index.html")
    print(f"Open {index}, or copy {site.folder.name}/ to any web host.")


@app.command()
def update_exercises() -> None:
    """Take the installed version's built-in exercises in place of the course's copy."""
    from autograder.release.update import update_exercises
    from autograder.store.folder import Course

    changed = update_exercises(Course.open())
    for assignment, what in changed.items():
        print(f"{assignment} has changed: {', '.join(what)}")
    if changed:
        print("`mlcourse release` gives students the changes, and `grade` regrades with them.")
    else:
        print("The course has the installed exercises. No cell or case has changed.")


@app.command()
def mark(
    port: Annotated[
        int | None, Option(min=1, max=65535, help="By default, the first free one from 8890.")
    ] = None,
    browser: Annotated[bool, Option(help="Open the link that is printed.")] = True,
) -> None:
    """Mark written answers and settle doubts, question by question, in your browser."""
    from autograder.store.folder import Course

    course = Course.open()
    from autograder.web.marking.local import serve

    serve(course, port, browser)
