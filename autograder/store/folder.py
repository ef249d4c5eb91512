"""A course folder: where its files are, and what its `nbgrader_config.py` says."""

import dataclasses
import functools
import glob
import logging
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from fnmatch import fnmatchcase
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self, TypeVar, get_type_hints

from filelock import FileLock, Timeout
from traitlets.config import Config
from traitlets.config.loader import LazyConfigValue

from autograder.digests import digest
from autograder.errors import UserError
from autograder.settings.read import CONFIG, CONFIG_FILES, read_settings, root_of
from autograder.settings.support import unhonoured
from autograder.settings.validate import validate
from course.disk import UNFINISHED

if TYPE_CHECKING:
    from sqlalchemy import URL

GRADEBOOK = "sqlite:///gradebook.db"
PRIVATE = ".mlcourse"
ARRIVING = f".course{UNFINISHED}"  # a new course, while `init` moves it into place
LITTER = re.compile(rf"\.git|\.ipynb_checkpoints|\.collect\w{{8}}|.*{re.escape(UNFINISHED)}")
Step = Literal["source", "release", "submitted", "autograded", "feedback"]
Settings = TypeVar("Settings")


@dataclasses.dataclass(frozen=True)
class Course:
    root: Path
    config: Config

    @classmethod
    def open(cls, folder: Path = Path()) -> Self:
        """The course in `folder`, whose settings override Jupyter's user and system ones."""
        folder = folder.resolve()
        if not folder.is_dir():
            raise UserError(f"There is no folder {folder}.")
        if (folder / ARRIVING).exists():
            raise UserError(f"{folder} is half made. Run `mlcourse init .` in it to finish.")
        config = read_settings(folder)
        course = cls(root_of(folder, config), config)
        if not any((folder / name).exists() for name in CONFIG_FILES) and not course.assignments():
            for parent in folder.parents:
                if (parent / CONFIG).exists():
                    up = os.path.relpath(parent)
                    raise UserError(f"{folder} is inside the course folder. Go to its top: cd {up}")
            raise UserError(
                f"{folder} is not a course folder: it has no {CONFIG} and no source/. "
                "Change to one, or make one with `mlcourse init DIR`."
            )
        return course

    @property
    def private(self) -> Path:
        """The folder of what only staff may see, such as the seed and the competitions' labels."""
        (self.root / PRIVATE).mkdir(exist_ok=True)
        return self.root / PRIVATE

    @property
    def db_file(self) -> Path | None:
        """The gradebook's file, unless it is kept by a database server."""
        url = self._configured_db()
        if url.get_backend_name() == "sqlite" and url.database:
            return self.root / url.database
        return None

    @property
    def db_url(self) -> str:
        """With the course's path quoted, since `?` and `%` have a meaning in a URL."""
        url, file = self._configured_db(), self.db_file
        if file and "?" in str(file):  # SQLAlchemy 2.0 can't quote it, but SQLite's URIs can
            _require_no_stray_gradebook(file)
            url = url.set(database=file.as_uri()).update_query_dict({"uri": "true"})
        elif file:
            url = url.set(database=str(file))
        return url.render_as_string(hide_password=False)

    def _configured_db(self) -> "URL":
        from sqlalchemy import make_url  # here, so that a mistyped command is refused at once
        from sqlalchemy.exc import ArgumentError

        try:
            return make_url(self.config.CourseDirectory.get("db_url") or GRADEBOOK)
        except (ArgumentError, ValueError) as error:
            raise UserError(f"c.CourseDirectory.db_url must be a URL like {GRADEBOOK}.") from error

    @property
    def ignored(self) -> list[str]:
        """Patterns for the names of files and folders that are neither released nor graded."""
        return [*self.config.CourseDirectory.ignore, f"*{UNFINISHED}"]

    def ignores(self, name: str) -> bool:
        return any(fnmatchcase(name, pattern) for pattern in self.ignored)

    def editable(self, assignment: str) -> list[str]:
        """The given files of which a student's own version counts."""
        return list(self.config.Autograde.exclude_overwriting.get(assignment, []))

    def vet_settings(self) -> None:
        """Name the settings that are not honoured. Refuse if a grade or a release is at stake."""
        decisive, unused = unhonoured(self.config)
        if decisive:
            raise UserError(
                f"mlcourse does not honour {', '.join(f'c.{name}' for name in decisive)}, so "
                "grades or released files could differ from what you intend. Remove that from "
                f"{CONFIG} or, to go on without it, add:\n  c.Mlcourse.disregard.extend({decisive})"
            )
        for name in unused:
            _warn_once(self.root, f"c.{name} is set, but has no effect on mlcourse.")

    def seed(self, purpose: str) -> int:
        """A secret number for one purpose. Learning it tells nothing about the others."""
        path = self.private / "seed"
        if not path.exists():
            raise UserError(f"{path} is missing. Restore it: cases and splits are drawn from it.")
        return int(digest(path.read_bytes().strip() + purpose.encode()), 16)

    def path(self, step: Step, assignment: str, student: str = ".") -> Path:
        layout = self.config.CourseDirectory.get(
            "directory_structure", "{nbgrader_step}/{student_id}/{assignment_id}"
        )
        folder = self.config.CourseDirectory.get(f"{step}_directory", step)
        try:
            path = layout.format(nbgrader_step=folder, student_id=student, assignment_id=assignment)
        except (LookupError, ValueError) as error:
            raise UserError(
                "c.CourseDirectory.directory_structure takes just {nbgrader_step}, {student_id} "
                f"and {{assignment_id}}, and is {layout!r}."
            ) from error
        return Path(os.path.normpath(os.path.join(self.root, path)))  # noqa: PTH118

    def assignments(self, step: Step = "source") -> list[str]:
        names = _folders_matching(self.path(step, "\0"))
        return [name for name in names if not name.startswith(".")]

    def submitters(self, assignment: str, step: Step = "submitted") -> list[str]:
        """An id may start with a dot. The hidden folders that programs leave are no students."""
        names = _folders_matching(self.path(step, assignment, "\0"))
        return [name for name in names if not LITTER.fullmatch(name)]

    def require(self, assignment: str) -> None:
        if assignment not in (known := self.assignments()):
            listed = ", ".join(known) or "none"
            raise UserError(f"There is no assignment {assignment!r}. This course has: {listed}.")

    def settings(self, kind: type[Settings], **defaults: Any) -> Settings:
        """A dataclass filled in from the lines `c.ClassName.field = value` of the config."""
        given = dict(self.config[kind.__name__])
        fields = get_type_hints(kind, include_extras=True)
        for name in given.keys() - fields:
            raise UserError(
                f"{CONFIG}: c.{kind.__name__}.{name} is not a setting. Choose from "
                f"{', '.join(fields)}."
            )
        for name, value in given.items():
            if isinstance(value, LazyConfigValue):  # as in c.Limits.readable.append("/data")
                default = getattr(kind(**defaults), name)
                given[name] = value.get_value(list(default) if type(default) is tuple else default)
            validate(f"{kind.__name__}.{name}", given[name], fields[name])
        return kind(**defaults | given)

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep other writing commands out. The system drops the lock if this process dies."""
        try:
            lock = FileLock(self.private / "lock").acquire(blocking=False)
        except Timeout:
            raise UserError(
                "Another mlcourse command is changing this course. Try again when it ends."
            ) from None
        with lock:
            yield


@functools.cache
def _warn_once(_root: Path, message: str) -> None:
    logging.getLogger(__name__).warning(message)


def _require_no_stray_gradebook(file: Path) -> None:
    """nbgrader, and mlcourse 0.1.0, cut the path at a `?`. Starting afresh would lose its marks."""
    stray = Path(str(file).partition("?")[0])
    if not file.exists() and stray.is_file():
        raise UserError(f"This course's gradebook seems to be {stray}. Move it to {file}.")


def _folders_matching(pattern: Path) -> list[str]:
    """What can stand for the NUL in `pattern`. All other characters are taken literally."""
    name = re.compile(re.escape(str(pattern)).replace("\0", "(.+)"))
    wildcard = glob.escape(str(pattern)).replace("\0", "*")
    paths = glob.glob(wildcard, include_hidden=True)  # noqa: PTH207
    found = (name.fullmatch(path) for path in paths if os.path.isdir(path))  # noqa: PTH112
    return sorted(match[1] for match in found if match)
