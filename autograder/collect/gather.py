"""Puts together what a student meant to hand in, from their uploads in a download."""

import re
from collections import defaultdict
from dataclasses import dataclass, field, replace
from datetime import timedelta
from pathlib import PurePosixPath

from autograder.digests import digest
from autograder.lms.vendor import Upload
from autograder.lms.zips import Files, is_notebook, is_work, unopened, unpack
from autograder.tables import first_few

ONE_SITTING = timedelta(minutes=10)  # files sent this close to the notebook came with it
MANY_FILES = 100  # so many left out are taken to matter, and not looked for one by one
PACKED = {".zip", ".rar", ".7z", ".tar", ".gz", ".tgz"}
# What an LMS, or a browser, adds to a name that it has seen before.
NUMBERED = re.compile(
    r"(?P<stem>.+?)(?:-(\d{1,6})|-[0-9a-f-]{36}| ?\((\d{1,6})\))(?P<suffix>(?:\.\w+)+)"
)

LATER_FILE = "a file that the notebook uses was handed in well after it"
LATER_ARCHIVE = "a later attempt is an archive in which no notebook was found"
TWO_VERSIONS = "a file that the notebook uses came in two versions"


@dataclass
class Submission:
    """The files of one student's attempt, and what there is to say about them."""

    upload: Upload  # the one with the notebook, whose time counts
    files: Files
    earlier: list[Upload] = field(default_factory=list)
    digest: str = ""  # of the files as they came
    notes: list[str] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)

    @property
    def contents(self) -> str:
        """A digest that does not change with the files' names."""
        each = sorted(digest(data) for data in self.files.values())
        return digest(bytes.fromhex("".join(each)))


def gather(uploads: list[Upload], notebooks: int) -> Submission:
    """The latest upload with a notebook, and what it needs from the others.

    `uploads` are newest first, and the assignment has this many `notebooks`.
    """
    later: list[tuple[Upload, Files]] = []
    left_out: list[tuple[str, list[str]]] = []
    for upload in uploads:
        files, causes = unpack(upload.files)
        left_out += causes.items()
        if any(map(is_notebook, files)):
            submission = Submission(upload, files, earlier=uploads[len(later) + 1 :])
            for earlier in submission.earlier:
                _add_earlier(submission, earlier, notebooks)
            for other, its_files in reversed(later):
                _add_later(submission, other, its_files)
            break
        later.append((upload, files))
    else:
        newest = uploads[0]
        files, causes = unpack(newest.files)
        files = unopened(newest.files, causes) | files
        submission = Submission(newest, files, notes=["handed in no notebook."])
    for cause, names in left_out:
        submission.left_out.append(f"{first_few(names, 3)} was left out: {cause}.")
        if _may_matter([PurePosixPath(name) for name in names], submission.files):
            submission.doubts.append(left_out_doubt(cause))
    submission.digest = _digest(submission.files)
    _restore_names(submission)
    return submission


def left_out_doubt(cause: str) -> str:
    return f"a file of theirs that may matter was left out: {cause}"


def _may_matter(paths: list[PurePosixPath], files: Files) -> bool:
    if len(paths) > MANY_FILES:
        return True
    code = _code(files)
    return any(is_work(path) or _is_used(path, code) for path in paths)


def _add_earlier(submission: Submission, upload: Upload, notebooks: int) -> None:
    """A student may send the files of one attempt one at a time."""
    files, _ = unpack(upload.files)
    together = _in_one_sitting(submission.upload, upload)
    for path in filter(is_notebook, files):
        lacks_one = sum(map(is_notebook, submission.files)) < notebooks
        if lacks_one and _has_room(path, submission.files):
            submission.files[path] = files[path]
    others = [path for path in files if not is_notebook(path)]
    waiting = [path for path in others if _has_room(path, submission.files)]
    while waiting:  # a helper that is taken may use another
        code = _code(submission.files)
        wanted = [path for path in waiting if together or _is_used(path, code)]
        if not wanted:
            break
        submission.files |= {path: files[path] for path in wanted}
        waiting = [path for path in waiting if path not in submission.files]


def _add_later(submission: Submission, upload: Upload, files: Files) -> None:
    """Students send a forgotten helper, a PDF or a note after the real thing."""
    together = _in_one_sitting(submission.upload, upload)
    code, passed = _code(submission.files), []
    for path, data in files.items():
        used = _is_used(path, code)
        if not used and path.suffix.lower() in PACKED:
            submission.doubts.append(LATER_ARCHIVE)
        if submission.files.get(path) == data:
            continue
        if (used or together) and (path in submission.files or _has_room(path, submission.files)):
            submission.files[path] = data
            submission.upload = replace(submission.upload, order=upload.order)
            if not together:
                submission.doubts.append(LATER_FILE)
        else:
            passed.append(str(path))
    if passed or not files:
        names = first_few(passed, 3) or "no file"
        submission.notes.append(
            f"took an earlier attempt, as a later one has no notebook ({names})."
        )


def _restore_names(submission: Submission) -> None:
    """`helpers-1.py` was `helpers.py` when the student ran it."""
    code = _code(submission.files)
    copies = defaultdict(list)
    for path in submission.files:
        if not is_notebook(path) and (match := NUMBERED.fullmatch(path.name)):
            number = int(match[2] or match[3] or 10**6)  # a random ending comes last
            copies[path.with_name(match["stem"] + match["suffix"])].append((number, path))
    for original, numbered in copies.items():
        used = _is_used(original, code)
        if not used and original.suffix != ".py":
            continue
        paths = [path for _, path in sorted(numbered) if not _is_used(path, code)]
        if paths and _has_room(original, submission.files):
            submission.files[original] = submission.files.pop(paths.pop())
        if used and any(submission.files[path] != submission.files.get(original) for path in paths):
            submission.doubts.append(TWO_VERSIONS)


def _code(files: Files) -> bytes:
    return b"\n".join(data for at, data in files.items() if is_notebook(at) or at.suffix == ".py")


def _is_used(path: PurePosixPath, code: bytes) -> bool:
    """Whether the student's code names the file, or imports it."""
    if path.name.encode() in code:
        return True
    module = re.escape(path.stem.encode())
    statement = rb"(?:import|from) [\w., ]{0,200}?\b%s\b" % module
    return path.suffix == ".py" and bool(re.search(statement, code))


def _has_room(path: PurePosixPath, files: Files) -> bool:
    if path in files or any(folder in files for folder in path.parents):
        return False
    inside = f"{path}/"
    return not any(str(other).startswith(inside) for other in files)


def _in_one_sitting(one: Upload, other: Upload) -> bool:
    return bool(one.time and other.time and abs(one.time - other.time) <= ONE_SITTING)


def _digest(files: Files) -> str:
    """Gradebooks hold these, so the way to make one must not change."""
    each = sorted((str(path), digest(data)) for path, data in files.items())
    return digest(repr(each).encode())
