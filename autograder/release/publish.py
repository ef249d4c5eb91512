"""`mlcourse release`: prove each assignment, scan for leaks, and only then write anything."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath

import nbformat

from autograder.engine.assignment import Assignment
from autograder.errors import UserError
from autograder.release.anywhere import Kit, fitted_to, for_anywhere
from autograder.release.changes import describe_changes
from autograder.release.competition_data import require_own_draws
from autograder.release.kit import kit_files, kit_record, staged_kit
from autograder.release.proof import prove, slips
from autograder.release.withdrawn import (
    DROPPED,
    dropped,
    last_release,
    staged_withdrawal,
    withdrawn,
)
from autograder.store.contents import contents_of
from autograder.store.files import read_files
from autograder.store.folder import Course
from autograder.store.given import remember_given
from autograder.store.gradebook import open_gradebook
from autograder.store.leaks import find_leaks, private_files, secrets_of
from autograder.store.masters import (
    finished_masters,
    load_assignment,
    master_files,
    save_hidden_cases,
)
from autograder.store.questions import save_cells
from course.checking.check import CHECKS
from course.disk import UNFINISHED, read_folder, staged_file, staged_folder
from course.matching.cells import Role


def release(course: Course, names: Sequence[str] = ()) -> list[str]:
    """Release these assignments, or all but the withdrawn. Return what the instructor is told."""
    held_back = []
    if not names:
        held_back = [name for name in course.assignments() if name in withdrawn(course)]
        names = [name for name in course.assignments() if name not in held_back]
    for name in names:
        course.require(name)
    notes = [
        f"{name} stays withdrawn. `mlcourse release {name}` puts it out." for name in held_back
    ]
    return _publish(course, names, []) + notes


def withdraw(course: Course, names: Sequence[str]) -> list[str]:
    """Take these assignments out of release/ and the kit. Their masters and grades stay."""
    if not names:
        raise UserError("Name what to withdraw, as in `mlcourse release --withdraw hw2`.")
    for name in names:
        if name not in [*course.assignments("release"), *withdrawn(course)]:
            course.require(name)
    notes = [f"{name} is withdrawn. Its grades and students' own copies stay." for name in names]
    notes += _publish(course, [], names)
    if (course.root / "site").exists():
        notes.append("The site is as it was until you run `mlcourse publish`.")
    return notes


def _publish(course: Course, names: Sequence[str], to_withdraw: Sequence[str]) -> list[str]:
    """Make the kit again, with new releases of `names` and without what is withdrawn."""
    with course.locked():
        out = sorted({*withdrawn(course), *to_withdraw} - set(names))
        gone = [name for name in dropped(course) if name not in out]
        _remove_leftovers(course, names)
        masters = _masters(course, names)
        chosen = {name: load_assignment(course, name) for name in names}
        kept = [name for name in course.assignments("release") if name not in [*names, *out, *gone]]
        released = {name: read_files(course, "release", name) for name in kept}
        released |= {name: _released(course, assignment) for name, assignment in chosen.items()}
        notes = _withhold(course, released)
        require_own_draws(course, released)
        settings, contents = course.settings(Kit), contents_of(course)
        # Before the top cell is added, so that a leak is named by the master's cell number.
        _scan(course, kit_files(released, settings, contents), chosen)
        for name in chosen:
            released[name] = for_anywhere(settings, name, released[name], notes)
        settings = fitted_to(settings, released.values())
        kit = kit_files(released, settings, contents)
        kit |= kit_record(course, kit, settings)
        notes += [note for assignment in chosen.values() for note in slips(course, assignment)]
        notes += prove(course, list(chosen.values()))
        for name in chosen:
            notes += describe_changes(name, _last_given(course, name), released[name])
        notes += _notes_on_lost_masters(course, gone, kept)
        if _masters(course, names) != masters:  # saving ours would erase that edit
            raise UserError("Nothing was released: a master was saved meanwhile. Try again.")

        # All is written out of sight first, so that a full disk changes nothing. Leaving the
        # block puts it in place, last first: kit.zip changes only when all else has.
        with ExitStack() as staged:
            staged.enter_context(staged_kit(course.root, kit, notes))
            staged.enter_context(staged_withdrawal(course, out, gone, names))
            for name, assignment in chosen.items():
                staged.enter_context(staged_folder(course.path("release", name), released[name]))
                for path, content in _source_updates(course, assignment).items():
                    staged.enter_context(staged_file(path, content))
            with open_gradebook(course) as gradebook:
                for assignment in chosen.values():
                    notes += save_cells(course, gradebook, assignment)
                    save_hidden_cases(course, assignment)
                    remember_given(course, assignment)
        return [*map(_describe, chosen.values()), *notes]


def _last_given(course: Course, name: str) -> dict[str, bytes]:
    files = read_folder(last_release(course, name)).items()
    return {
        path: content for path, content in files if not any(map(course.ignores, path.split("/")))
    }


def _notes_on_lost_masters(course: Course, gone: list[str], kept: list[str]) -> Iterator[str]:
    for name in gone:
        yield f"{name} has left source/, so it leaves the kit. Its last release is in {DROPPED}/."
    for name in sorted(set(kept) - set(course.assignments())):
        yield f"{name} has no master, but is in the kit. `--withdraw {name}` takes it out."


def _masters(course: Course, names: Sequence[str]) -> dict[Path, bytes]:
    return {path: path.read_bytes() for name in names for path in master_files(course, name)}


def _remove_leftovers(course: Course, names: Sequence[str]) -> None:
    """A killed release may have left a copy of a master, which must not go out as a data file."""
    for folder in [course.root, *(course.path("source", name) for name in names)]:
        for path in folder.glob(f".*{UNFINISHED}"):
            if path.is_file():
                path.unlink()


def _withhold(course: Course, released: dict[str, dict[str, bytes]]) -> list[str]:
    """Take out, and name, the files that nbgrader's exchange would be told not to hand out."""
    included = course.config.CourseDirectory.include or ["*"]
    kilobytes = course.config.CourseDirectory.get("max_file_size")
    notes = []
    for assignment, files in released.items():
        for name in [name for name in files if name != CHECKS and not name.endswith(".ipynb")]:
            if not any(fnmatchcase(PurePosixPath(name).name, pattern) for pattern in included):
                setting = "include"
            elif kilobytes and len(files[name]) > 1000 * kilobytes:
                setting = "max_file_size"
            else:
                continue
            del files[name]
            notes.append(f"{assignment}: {name} is left out, by c.CourseDirectory.{setting}.")
    return notes


def _released(course: Course, assignment: Assignment) -> dict[str, bytes]:
    source = read_files(course, "source", assignment.name)
    files = {name: content for name, content in source.items() if not name.endswith(".ipynb")}
    for name, notebook in assignment.notebooks.items():
        files[f"{name}.ipynb"] = nbformat.writes(notebook.released).encode()
    return files | assignment.files


def _scan(course: Course, kit: dict[str, bytes], chosen: dict[str, Assignment]) -> None:
    masters = {name: assignment.notebooks for name, assignment in chosen.items()}
    masters |= finished_masters(course, sorted(set(course.assignments()) - chosen.keys()))
    secrets = [secret for name, its in masters.items() for secret in secrets_of(name, its)]
    if leaks := find_leaks(kit, secrets, private_files(course)):
        raise UserError(
            "Nothing was released, because of what students would see:\n  "
            + "\n  ".join(leaks)
            + "\nRemove it, or tag the answer's cell `not-secret` if they may see it. "
            "A directive must start a code cell of its own, and be written just so: `%ask NAME`, "
            "`%written NAME POINTS` or `%plot NAME POINTS`."
        )


def _source_updates(course: Course, assignment: Assignment) -> dict[Path, bytes]:
    """The master gets its expanded directives, so that it is a master for stock nbgrader too."""
    folder, updates = course.path("source", assignment.name), {}
    for name, notebook in assignment.notebooks.items():
        path = folder / f"{name}.ipynb"
        if nbformat.reads(path.read_text("utf-8-sig"), as_version=4) != notebook.source:
            updates[path] = f"{nbformat.writes(notebook.source)}\n".encode()
    if assignment.visible:
        updates[folder / CHECKS] = assignment.files[CHECKS]
    return updates


def _describe(assignment: Assignment) -> str:
    cells = [cell for nb in assignment.notebooks.values() for cell in nb.cells if cell.points]
    tests = sum(cell.role is Role.TEST for cell in cells)
    points = sum(cell.points or 0 for cell in cells)
    kinds = f"{tests} autograded, {len(cells) - tests} marked by a person"
    return f"{assignment.name}: {points:g} points; {kinds}"
