"""Writes each student's feedback page where the LMS's zip and nbgrader's exchange look for it."""

import os
import secrets
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from autograder.engine.pool import spread
from autograder.model import FOLDER, Standing, Status, Work
from autograder.pages import save_page
from autograder.policy.groups import once_each
from autograder.reports.explain import Summary, summaries
from autograder.reports.feedback_page import FeedbackPages
from autograder.store.book import open_book
from autograder.store.files import files_of
from autograder.store.folder import Course
from autograder.store.timestamps import STAMP

SECRET = "submission_secret.txt"  # names a student's pages in nbgrader's exchange
BATCH = 50  # pages; a class with no more than this is not worth starting processes for
Student = tuple[Work, Standing, Summary]


def write_feedback(
    course: Course, name: str, tell: Callable[[str], None] = lambda said: None
) -> list[Path]:
    """Return each student's page, and `tell` what was written."""
    with open_book(course, name) as book:
        pages, works = FeedbackPages(book), book.read_many()
        standings = book.standings_of(works)
        handed_in = [standing for standing in standings if standing.status is not Status.MISSING]
        summary = summaries(book, works, once_each(handed_in))
    for standing in standings:
        if standing.status is Status.MISSING:  # a page from a former group shows others' work
            _remove_our_pages(course.path("feedback", name, standing.student_id), keep=[])
    students = [(works[s.sender], s, summary[s.sender]) for s in handed_in]
    paths = _write_all(course, pages, students)
    tell(in_words(name, paths, standings))
    return paths


def _write_all(course: Course, pages: FeedbackPages, students: Sequence[Student]) -> list[Path]:
    write = partial(_write_batch, course, pages)
    if len(students) <= BATCH:
        return write(students)
    batches = [students[at : at + BATCH] for at in range(0, len(students), BATCH)]
    written = dict(spread(write, enumerate(batches)))
    return [path for at in sorted(written) for path in written[at]]


def in_words(name: str, pages: Sequence[Path], everyone: Sequence[Standing]) -> str:
    """What was written, and how much of it is not ready to be returned."""
    if not pages:
        return f"Wrote no pages: nobody has handed in {name}."
    first = os.path.relpath(pages[0])
    if len(pages) == 1:
        lines = [f"Wrote 1 page, {first}."]
    else:
        lines = [f"Wrote {len(pages)} pages, such as {first}."]
    statuses = Counter(standing.status for standing in everyone)
    if waiting := statuses[Status.NEEDS_REVIEW]:
        lines.append(f"Not final yet: {waiting}. Run `mlcourse mark`, and then this again.")
    if not_graded := statuses[Status.NOT_GRADED]:
        lines.append(f"With no score: {not_graded}. `mlcourse grade {name}` says why.")
    return "\n".join(lines)


def _write_batch(course: Course, pages: FeedbackPages, students: Sequence[Student]) -> list[Path]:
    return [
        _write(course, pages.name, standing, pages.page(work, standing, summary))
        for work, standing, summary in students
    ]


def _write(course: Course, name: str, standing: Standing, html: str) -> Path:
    notebooks = list(dict.fromkeys(question.notebook for question in standing.questions))
    folder = course.path("feedback", name, standing.student_id)
    folder.mkdir(parents=True, exist_ok=True)
    handed = files_of(course, "submitted", name, standing.student_id)
    _write_exchange_files(folder, handed)
    pages = [folder / f"{title}.html" for title in _titles(standing, notebooks or [name], handed)]
    for page in pages:
        save_page(page, html)
    # A page of ours under a notebook's former name would be handed back with its old scores.
    _remove_our_pages(folder, keep=pages)
    return pages[0]


def _remove_our_pages(folder: Path, keep: list[Path]) -> None:
    for page in set(folder.glob("*.html")) - set(keep):
        if b": feedback for " in page.read_bytes().partition(b"</title>")[0]:
            page.unlink()


def _titles(standing: Standing, notebooks: list[str], handed: dict[str, Path]) -> list[str]:
    """An LMS takes the page once. The exchange looks for it under each notebook that was sent."""
    if standing.route != FOLDER:
        return notebooks[:1]
    if SECRET not in handed:
        return notebooks
    sent = [Path(file).stem for file in handed if file.endswith(".ipynb") and "/" not in file]
    return list(dict.fromkeys(notebooks + sent))


def _write_exchange_files(folder: Path, handed: dict[str, Path]) -> None:
    """`nbgrader release_feedback` stops for the whole class at a folder that lacks either."""
    stamp, secret = folder / STAMP, folder / SECRET
    stamp.write_bytes(handed[STAMP].read_bytes() if STAMP in handed else b"")
    if SECRET in handed:
        secret.write_bytes(handed[SECRET].read_bytes())
    if not secret.exists() or not secret.stat().st_size:
        secret.write_text(secrets.token_hex(32))  # so that nobody can guess the page's name
