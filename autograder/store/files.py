"""The files of an assignment and of a submission."""

import filecmp
import os
import re
import time
from fnmatch import translate
from functools import cache
from pathlib import Path

from autograder.digests import digest
from autograder.errors import UserError
from autograder.sandbox.job import MB
from autograder.store.folder import Course, Step
from autograder.tables import fold

LITTER = ["__MACOSX", "._*", ".DS_Store", ".git", ".venv"]
MAX_FILES = 10_000
SETTLED = 2  # seconds: the coarsest that file systems keep times


def files_of(course: Course, step: Step, assignment: str, student: str = ".") -> dict[str, Path]:
    """By relative name. A student's links are not followed, nor their files past MAX_FILES."""
    ignored = _any_of((*course.ignored, *LITTER)).match
    root, trusted = course.path(step, assignment, student), step != "submitted"
    files: dict[str, Path] = {}
    for folder, subfolders, names in os.walk(root, followlinks=trusted):
        subfolders[:] = [name for name in sorted(subfolders) if not ignored(name)]
        for path in [Path(folder, name) for name in sorted(names) if not ignored(name)]:
            if path.is_file() and (trusted or not path.is_symlink()):
                files[path.relative_to(root).as_posix()] = path
        if len(files) > MAX_FILES and not trusted:
            break
    return files


def read_files(course: Course, step: Step, assignment: str) -> dict[str, bytes]:
    """The content of the instructor's files, in source/ or release/."""
    return {name: path.read_bytes() for name, path in files_of(course, step, assignment).items()}


@cache
def _any_of(patterns: tuple[str, ...]) -> re.Pattern[str]:
    return re.compile("|".join(map(translate, patterns)))


def given_files(course: Course, assignment: str) -> dict[str, Path]:
    """The instructor's files other than notebooks. They replace a student's of the same name."""
    spared = course.editable(assignment)
    files = files_of(course, "source", assignment)
    return {n: p for n, p in files.items() if not n.endswith(".ipynb") and n not in spared}


class Submitted:
    """The students' folders of one assignment."""

    def __init__(self, course: Course, assignment: str) -> None:
        self.course, self.assignment = course, assignment
        self.given = given_files(course, assignment)
        self.release = course.path("release", assignment)

    def own_files(self, student: str) -> dict[str, Path]:
        """All but their copies of the instructor's files, unless they may have answered in one."""
        files = files_of(self.course, "submitted", self.assignment, student)
        return {
            name: path
            for name, path in files.items()
            if name not in self.given or _may_hold_work(path, self.given[name], self.release / name)
        }

    def students(self) -> list[str]:
        """Those with a folder for this assignment, or with what may have been meant for it."""
        found = set(self.course.submitters(self.assignment))
        above = self.course.path("submitted", self.assignment, "\0").parent
        if above.name == "\0" and above.parent.is_dir():
            others = {path.name for path in above.parent.iterdir()} - found
            found |= {student for student in others if self.misplaced(student)}
        return sorted(found)

    def misplaced(self, student: str) -> str | None:
        """For a student with no folder for this assignment: why they may have handed it in."""
        above = self.course.path("submitted", self.assignment, student).parent
        if above.name != student or student.startswith("."):
            return None
        try:
            names = [path.name for path in above.iterdir()]
        except PermissionError:
            return "their folder in submitted/ can't be read: check its owner and permissions"
        except OSError:
            return None
        if any(name.lower().endswith((".ipynb", ".zip")) for name in names):
            return f"their folder in submitted/ has a file that may belong in {self.assignment}/"
        for name in names:
            if fold(name) == fold(self.assignment) and name not in self.course.assignments():
                return f"their folder in submitted/ has {name}/: rename it to {self.assignment}/"
        return None

    def read(self, student: str, limit_mb: float) -> dict[str, bytes]:
        """Their own files, or a UserError that says why those can't be graded."""
        files = self.own_files(student)
        try:
            if len(files) > MAX_FILES:
                raise UserError(f"there are more than {MAX_FILES:,} files")
            if sum(path.stat().st_size for path in files.values()) > limit_mb * MB:
                raise UserError(f"the files come to more than {limit_mb:g} MB")
            return {name: path.read_bytes() for name, path in files.items()}
        except OSError as error:
            raise UserError(f"a file can't be read: {error}") from error


def _may_hold_work(theirs: Path, source: Path, released: Path) -> bool:
    """Changed code, or a changed file of which students got another version than source/ has."""
    to_fill_in = released.is_file() and not filecmp.cmp(released, source)
    if theirs.suffix != ".py" and not to_fill_in:
        return False
    return os.access(theirs, os.R_OK) and not filecmp.cmp(theirs, source, shallow=False)


def content_digest(files: dict[str, Path]) -> str:
    return digest({name: digest(path) for name, path in files.items() if os.access(path, os.R_OK)})


def stats_digest(files: dict[str, Path]) -> str:
    """Changes whenever a file does. Empty while one is so new that a change might not show."""
    stats = {name: path.stat() for name, path in files.items()}
    if any(stat.st_ctime > time.time() - SETTLED for stat in stats.values()):
        return ""
    return digest({name: (s.st_size, s.st_mtime_ns, s.st_ctime_ns) for name, s in stats.items()})
