"""Where a command may write a file that the user names, such as with `-o`."""

import os
from pathlib import Path

from autograder.errors import UserError
from autograder.settings.read import CONFIG_FILES
from autograder.store.folder import PRIVATE, Course


def require_safe_output(course: Course, path: Path) -> None:
    """These files hold grades or answers. None may reach students, or replace the course's own."""
    if path.is_dir():
        raise UserError(f"{path} is a folder. Give the name of a file.")
    target = path.resolve()
    for place in _for_students(course):
        if target.is_relative_to(place.resolve()):
            raise UserError(
                f"That file is for staff, and students get what is in {place}. "
                "Write it somewhere else."
            )
    for place in _needed(course):
        if target.is_relative_to(place.resolve()):
            raise UserError(f"{place} is part of the course. Write the file somewhere else.")


def require_writable(path: Path) -> None:
    if not os.access(path if path.exists() else path.parent, os.W_OK):
        raise UserError(f"{path} can't be written. Is its folder there, and yours to write in?")


def _for_students(course: Course) -> list[Path]:
    places = [course.root / name for name in ("kit", "kit.zip", "site")]
    for name in course.assignments():
        places += [course.path("source", name), course.path("release", name)]
    return places


def _needed(course: Course) -> list[Path]:
    places = [course.root / name for name in (*CONFIG_FILES, PRIVATE, "exercises")]
    return [*places, course.db_file] if course.db_file else places
