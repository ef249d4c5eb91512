"""Compare what a class handed in. Nothing is run, and no grade is touched."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from autograder.engine.pool import spread
from autograder.engine.prompts import prompts_of
from autograder.errors import UserError
from autograder.inert import csv_for_terminal
from autograder.model import Status
from autograder.pages import save_page
from autograder.policy.groups import once_each
from autograder.sandbox.job import Limits
from autograder.similarity.mistakes import shared_mistakes
from autograder.similarity.page import similarity_page
from autograder.similarity.pairs import Comparison, Pair
from autograder.similarity.sections import Reader, Section, Topic
from autograder.store.book import standings
from autograder.store.files import Submitted, files_of
from autograder.store.folder import Course
from autograder.store.gradebook import open_gradebook
from autograder.store.groups import Groups
from autograder.store.masters import load_notebooks

MAX_STUDENTS = 10_000  # memory grows with the number of pairs
LISTED = 1000  # pairs in the CSV


@dataclass(frozen=True)
class Compared:
    pairs: list[Pair]  # the most alike first
    page: Path
    students: int
    unread: dict[str, str]  # whose notebook was left out, and why


def compare_class(
    course: Course,
    name: str,
    shown: int = 25,
    progress: Callable[[int, int], object] = lambda done, total: None,
) -> Compared:
    masters = load_notebooks(course, name)
    reader = Reader(masters, _given_modules(course, name))
    work, unread = _read_class(course, name, reader, progress)
    everyone = standings(course, name) if course.submitters(name, "autograded") else []
    compared = [standing for standing in once_each(everyone) if standing.student_id in work]
    titles = {key: prompt.title for key, prompt in prompts_of(masters).items()}

    comparison = Comparison(work, shared_mistakes(compared, titles))
    pairs = comparison.best_pairs(LISTED, _teams(course, name))

    names = {standing.student_id: standing.name for standing in everyone}
    graded = sum(standing.status is not Status.NOT_GRADED for standing in compared)
    page = similarity_page(name, comparison, pairs[:shown], names, unread, graded)
    path = save_page(course.root / "reports" / f"{name}-similar.html", page)
    return Compared(pairs, path, len(work), unread)


def as_csv(pairs: Sequence[Pair]) -> str:
    rows = [(pair.a, pair.b, f"{pair.score:.2f}") for pair in pairs]
    return csv_for_terminal([("student_a", "student_b", "score"), *rows])


def _teams(course: Course, name: str) -> list[list[str]]:
    with open_gradebook(course) as gradebook:
        return list(Groups(gradebook.db, name).members.values())


def _given_modules(course: Course, name: str) -> Mapping[str, bytes]:
    """As students got them, since the version in source/ may have the answers."""
    files = files_of(course, "source", name) | files_of(course, "release", name)
    return {file: path.read_bytes() for file, path in files.items() if file.endswith(".py")}


def _read_class(
    course: Course, name: str, reader: Reader, progress: Callable[[int, int], object]
) -> tuple[dict[str, dict[Topic, Section]], dict[str, str]]:
    """The sections of each student who wrote anything, and why some could not be read."""
    students, submitted = course.submitters(name), Submitted(course, name)
    if len(students) > MAX_STUDENTS:
        raise UserError(f"{len(students):,} students are too many: the limit is {MAX_STUDENTS:,}.")
    limit_mb = course.settings(Limits).submission_mb
    work, unread = {}, {}

    def folders() -> Iterator[tuple[str, dict[str, bytes]]]:
        for student in students:
            try:
                yield student, submitted.read(student, limit_mb)
            except UserError as error:
                unread[student] = str(error)

    results = spread(reader.read, folders(), weight=lambda files: sum(map(len, files.values())))
    for done, (student, (sections, fault)) in enumerate(results, 1):
        if sections:
            work[student] = sections
        if fault:
            unread[student] = fault
        progress(done, len(students))
    return work, dict(sorted(unread.items()))
