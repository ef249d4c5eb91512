"""The site as a route for work: from what was uploaded there to a student's attempt.

Of work that came by two routes, the later counts. If that can't be told, the site's counts, and is
sent for review. Whatever its route, a wrong file replaces nothing.
"""

from collections.abc import Mapping, Sequence
from datetime import datetime
from pathlib import Path, PurePosixPath

from autograder.digests import digest
from autograder.engine.assignment import Master
from autograder.engine.repair.find import find
from autograder.lms.blank import is_blank
from autograder.lms.zips import SentFile, is_notebook, unopened, unpack
from autograder.model import FOLDER, SITE, Attempt, Work
from autograder.store.book import Book
from autograder.store.files import files_of
from autograder.store.folder import Course
from autograder.store.hand_ins import Inbox, Upload
from autograder.store.incoming import Incoming
from autograder.store.timestamps import STAMP, not_the_stamp
from autograder.times import as_stamp, course_zone, now

TWO_ROUTES = "other work came by another route with no exact time, and the site's was graded"
BATCH = 8  # students; markers wait while these are saved


def files_in(uploads: Sequence[Upload], masters: Mapping[str, Master]) -> dict[str, bytes]:
    """Those of the last upload. Of several notebooks, each may have come in an earlier one."""
    files = _unpacked(uploads[-1], masters)
    if len(masters) == 1:
        return files
    found = set(find(files, masters)[0])
    for upload in reversed(uploads[:-1]):
        if not found or found == set(masters):
            break
        earlier = _unpacked(upload, masters)
        copies = {name: c for name, c in find(earlier, masters)[0].items() if name not in found}
        if copies:
            files = {path: data for path, data in earlier.items() if path.endswith(".py")} | files
            files |= {f"{name}.ipynb": earlier[copy.path] for name, copy in copies.items()}
            found |= set(copies)
    return files


def _unpacked(upload: Upload, masters: Mapping[str, Master]) -> dict[str, bytes]:
    content = upload.path.read_bytes()
    if content.startswith(b"PK"):
        return unzipped(content)
    if len(masters) > 1:  # its name is not sent, so go by what is in it
        for name in find({"upload.ipynb": content}, masters)[0]:
            return {f"{name}.ipynb": content}
    return {f"{next(iter(masters))}.ipynb": content}


def unzipped(content: bytes) -> dict[str, bytes]:
    sent = [SentFile(PurePosixPath("upload.zip"), len(content), lambda: content)]
    files, left_out = unpack(sent)
    if not any(map(is_notebook, files)):
        files = unopened(sent, left_out) | files
    return {str(not_the_stamp(path)): data for path, data in files.items()}


def take_in(book: Book, masters: Mapping[str, Master]) -> None:
    """Make an attempt of each student's latest usable upload. Hold the course's lock."""
    inbox = Inbox(book.course, book.name)
    works = book.read_many(inbox.students()).values()
    waiting = [work for work in works if work.waits_on_site]
    for start in range(0, len(waiting), BATCH):
        chosen = {w.student: _choose(w, inbox, masters) for w in waiting[start : start + BATCH]}
        try:
            with book.editing(list(chosen)) as fresh:
                for student, (last_seen, time, files) in chosen.items():
                    fresh[student].site_seen = last_seen
                    if files:
                        _take(book, fresh[student], time, files, masters)
        finally:
            book.finish_collecting()


def _choose(
    work: Work, inbox: Inbox, masters: Mapping[str, Master]
) -> tuple[datetime, datetime, dict[str, bytes]]:
    """The time of the last upload, and the time and files of the one that counts, if one does."""
    uploads = inbox.of(work.student)
    with_partners = inbox.of_group(work.group.members) if work.group else uploads
    last = uploads[-1].time
    for count in range(len(uploads), 0, -1):
        time = uploads[count - 1].time
        if work.site_seen and time <= work.site_seen:
            break
        earlier = [upload for upload in with_partners if upload.time < time]
        if find(files := files_in([*earlier, uploads[count - 1]], masters), masters)[0]:
            return last, time, files
    # A wrong file replaces nothing. If it is all there is, `grade` says what is wrong with it.
    return last, last, {} if work.folder else files_in(uploads, masters)


def _take(
    book: Book, work: Work, time: datetime, files: dict[str, bytes], masters: Mapping[str, Master]
) -> None:
    attempt = Attempt(route=SITE, stamp=time.replace(microsecond=0), collected=now())
    paths = {PurePosixPath(path): data for path, data in files.items()}
    other = work.attempt
    if work.folder and other and other.route != SITE:
        other_time = exact_time(book.course, other)
        came_before = other_time or (other.collected and other.collected < time)
        there = notebooks_in(book.course.path("submitted", book.name, work.student))
        if not has_notebooks(there, paths) and is_usable(there, masters):
            if (other_time and other_time > time) or is_unanswered(book.course, book.name, paths):
                return
            if not came_before:
                attempt.doubts = [TWO_ROUTES]
    work.add_attempt(attempt)
    work.received.append(digest([time, sorted(files)]))
    work.gradebook_time = attempt.stamp
    paths[PurePosixPath(STAMP)] = as_stamp(time).encode()
    Incoming(book.course, book.name).add(work.student, work.received, paths)


def exact_time(course: Course, attempt: Attempt) -> datetime | None:
    """An LMS's clock means nothing until the course's zone is set."""
    return attempt.stamp if attempt.route == FOLDER or course_zone(course.config) else None


def is_usable(files: Mapping[PurePosixPath, bytes], masters: Mapping[str, Master]) -> bool:
    copies, _ = find({str(path): data for path, data in files.items()}, masters)
    return bool(copies)


def is_unanswered(course: Course, name: str, files: Mapping[PurePosixPath, bytes]) -> bool:
    by_name = {str(path): data for path, data in files.items()}
    return is_blank(by_name, files_of(course, "release", name))


def notebooks_in(folder: Path) -> dict[PurePosixPath, bytes]:
    paths = [
        PurePosixPath(p.relative_to(folder).as_posix()) for p in folder.rglob("*") if p.is_file()
    ]
    return {path: (folder / path).read_bytes() for path in paths if is_notebook(path)}


def has_notebooks(
    there: Mapping[PurePosixPath, bytes], files: Mapping[PurePosixPath, bytes]
) -> bool:
    """Are the very notebooks of `files` there, under whatever names?"""
    return all(data in there.values() for path, data in files.items() if is_notebook(path))
