"""The `mlcourse` command. Commands import their work when they run, so `--help` is instant."""

import os
import re
import sys
from pathlib import Path
from typing import Annotated

import typer

from autograder.cli import competition, course, deadlines, grading, lms, serve
from autograder.cli.panels import ByJob
from autograder.cli.start import start_quickly
from autograder.errors import UserError

# jsonschema would spend 0.8 s compiling this optional grammar, which no notebook needs.
# It is set on import, so that the processes which `serve` spawns have it too.
sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]

app = typer.Typer(
    cls=ByJob,
    help="Release, grade and return a machine-learning course. Run commands in a course folder.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.add_typer(course.app)
app.add_typer(deadlines.app)
app.add_typer(grading.app)
app.add_typer(lms.app)
app.add_typer(serve.app)
app.add_typer(competition.app)


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"mlcourse {version('mlcourse')}")
        raise typer.Exit


@app.callback()
def options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")
    ] = False,
) -> None:
    pass


def main() -> None:
    start_quickly()
    try:
        app()
    except PermissionError as error:
        sys.exit(f"mlcourse: {_not_permitted(error)}")
    except UserError as error:
        sys.exit(f"mlcourse: {_with_short_paths(str(error))}")
    except OSError as error:
        sys.exit(f"mlcourse: {error}")


def _with_short_paths(message: str) -> str:
    """A file below the current folder is named from there, as the user would type it."""
    here = re.escape(f"{Path.cwd()}{os.sep}")
    return re.sub(rf"(?<!\S){here}", "", message)


def _not_permitted(error: PermissionError) -> str:
    if error.filename is None:  # it is not about a file
        return f"The system does not let you do that: {error.strerror or error}."
    return (
        f"You don't have permission to use {error.filename2 or error.filename}. This command needs "
        "to read or write there. Ask its owner for access, or work in your own copy of the course."
    )
