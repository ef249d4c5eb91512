"""`mlcourse init`: a new course folder, with its masters, its secret seed and its competitions."""

import secrets
import shutil
from collections.abc import Callable
from pathlib import Path

import nbformat

from autograder.errors import UserError
from autograder.exercises.catalogue import BUILT_IN
from autograder.release.next_year import carry_over
from autograder.release.notebooks import master
from autograder.settings.read import CONFIG, read_settings, root_of
from autograder.settings.template import SETTINGS
from autograder.store.cases import take_installed_edition
from autograder.store.competitions import set_up
from autograder.store.folder import ARRIVING, Course
from course.disk import UNFINISHED


def init(folder: Path, old: Path | None = None, tell: Callable[[str], None] = print) -> Course:
    """The course is built out of sight, then moved up. A second run finishes a killed one.

    The folder itself is never replaced: it may hold `.git`, or be where the user's shell is.
    With `old`, it starts from that course and not from the built-in one.
    """
    folder = folder.resolve()
    building, arriving = folder / f".building{UNFINISHED}", folder / ARRIVING
    notes = []
    if not arriving.exists():
        _require_empty(folder)
        if old:
            _require_outside(folder, old)
        shutil.rmtree(building, ignore_errors=True)
        building.mkdir(parents=True)
        try:
            notes = _build(building, folder, old)
            building.rename(arriving)
        finally:
            shutil.rmtree(building, ignore_errors=True)
    for path in sorted(arriving.iterdir()):
        if (folder / path.name).exists():
            raise UserError(f"{folder / path.name} is in the way. Move it, and run `init` again.")
        path.rename(folder / path.name)
    arriving.rmdir()
    for note in notes:
        tell(note)
    return Course.open(folder)


def _require_empty(folder: Path) -> None:
    if not folder.exists():
        return
    for path in folder.iterdir():
        if not path.name.startswith((".git", ".DS_Store")) and not path.name.endswith(UNFINISHED):
            raise UserError(f"{folder} is not empty. Choose a new folder for the course.")


def _require_outside(folder: Path, old: Path) -> None:
    if folder.is_relative_to(old.resolve()) or folder.is_relative_to(Course.open(old).root):
        raise UserError(f"{folder} is inside last year's course. Choose a folder beside it.")


def _build(building: Path, folder: Path, old: Path | None) -> list[str]:
    inherited = read_settings(folder)
    course = Course(building, inherited)
    masters_inside = course.path("source", "hw1").is_relative_to(building)
    if root_of(folder, inherited) != folder or not masters_inside:
        raise UserError(
            f"Your own or the system's {CONFIG} puts every course's files outside {folder}. Move "
            "its c.CourseDirectory lines to the course that they are meant for. "
            "`jupyter --paths` lists the folders where it may be."
        )
    (course.private / "seed").touch(mode=0o600)
    (course.private / "seed").write_text(secrets.token_hex(32))
    for name in ("submitted", "exercises"):
        (building / name).mkdir()
    if old:
        return carry_over(old.resolve(), course)
    _fill_with_built_in(course)
    return []


def _fill_with_built_in(course: Course) -> None:
    (course.root / CONFIG).write_text(SETTINGS)
    take_installed_edition(course)
    for name in BUILT_IN:
        source = course.path("source", name)
        source.mkdir(parents=True)
        nbformat.write(master(name), source / f"{name}.ipynb")
    set_up(course)
