"""`mlcourse init --from OLD`: what a new course takes from last year's.

Only what is named here is copied, so nothing about a student comes along. The old course is only
read: not even its lock is taken, nor its gradebook migrated.
"""

from copy import deepcopy
from pathlib import Path, PurePosixPath

from traitlets.config import Config

from autograder.exercises.edition import COPY, INSTALLED, files_in
from autograder.release.competition_data import stale_draws
from autograder.release.withdrawn import WITHDRAWN, withdrawn
from autograder.settings.carry_over import carried_settings
from autograder.settings.read import CONFIG, DEFAULTS, FOLDERS, read_settings
from autograder.settings.template import filled_in
from autograder.store.competitions import Competition, carry_on, drawn
from autograder.store.files import read_files
from autograder.store.folder import GRADEBOOK, PRIVATE, Course
from autograder.store.old_rubrics import copy_rubrics
from course.disk import read_folder, write_files


def carry_over(old_folder: Path, new: Course) -> list[str]:
    """Fill `new`, which has only its seed. Return what the instructor should be told."""
    old = Course.open(old_folder)
    lines, notes = carried_settings(old_folder, old.root)
    text = filled_in([*lines, *_own_places(new.config)])
    (new.root / CONFIG).write_text(text, "utf-8")
    new = Course(new.root, read_settings(new.root))

    edition = old.root / COPY if (old.root / COPY).is_dir() else INSTALLED
    write_files(new.root / COPY, files_in(edition))
    write_files(new.root, _shared_files(old))
    successors = _carry_on_competitions(old, new)
    for name in old.assignments():
        files = {path: successors.get(was, was) for path, was in _source_files(old, name).items()}
        for folder, competition in stale_draws(new, files):  # saved anew, or older still
            for file, content in read_folder(competition.student_files).items():
                files[str(folder / file)] = content
        write_files(new.path("source", name), files)
    copy_rubrics(old, new)
    for name in sorted(set(withdrawn(old)) & set(old.assignments())):
        (new.root / WITHDRAWN / name).mkdir(parents=True)
        notes.append(f"{name} is still withdrawn. `mlcourse release {name}` puts it out.")
    return notes


def _own_places(inherited: Config) -> list[str]:
    """The user's or the system's settings may name last year's gradebook or folders, too."""
    places = {f"{step}_directory": step for step in FOLDERS} | {"db_url": GRADEBOOK}
    return [
        f"c.CourseDirectory.{name} = {place!r}"
        for name, place in places.items()
        if name in inherited.CourseDirectory
    ]


def _source_files(old: Course, assignment: str) -> dict[str, bytes]:
    """Also those that the course never releases, which are the instructor's all the same."""
    config = deepcopy(old.config)
    config.CourseDirectory.ignore = DEFAULTS["CourseDirectory.ignore"]
    return read_files(Course(old.root, config), "source", assignment)


def _shared_files(old: Course) -> dict[str, bytes]:
    """The course's own exercises, and the files that nbgrader builds every master with."""
    files = {
        f"exercises/{name}": content
        for name, content in read_folder(old.root / "exercises").items()
        if not {".git", ".ipynb_checkpoints"} & set(PurePosixPath(name).parts)
    }
    borders = [old.config.IncludeHeaderFooter.get(part) for part in ("header", "footer")]
    templates = old.config.InstantiateTests.get("autotest_filename", "autotests.yml")
    for name in filter(None, [*borders, templates]):
        path = (old.root / name).resolve()
        if path.is_file() and path.is_relative_to(old.root):
            files[path.relative_to(old.root).as_posix()] = path.read_bytes()
    return files


def _carry_on_competitions(old: Course, new: Course) -> dict[bytes, bytes]:
    """By the content of each file that students got last year, that of this year's."""
    successors = {}
    if (old.root / PRIVATE).is_dir():
        for name in drawn(old):
            last = Competition.open(old, name)
            for path in carry_on(last, new).student_files.iterdir():
                if (was := last.student_files / path.name).exists():
                    successors[was.read_bytes()] = path.read_bytes()
    return successors
