"""Grade a class: whatever is new or changed, on every core, with one writer."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

from autograder.digests import digest
from autograder.engine.assignment import Assignment
from autograder.errors import UserError
from autograder.grading.changes import choose, is_current
from autograder.grading.class_run import grade_students
from autograder.grading.save import take_result, write_autograded
from autograder.lms.from_site import take_in
from autograder.model import Result, Work
from autograder.sandbox.job import MB
from autograder.store.book import Book
from autograder.store.folder import Course
from autograder.store.gradebook import open_gradebook
from autograder.store.limits import sandbox_for
from autograder.store.masters import load_assignment, save_hidden_cases
from autograder.store.questions import save_cells

# Markers wait while a batch is saved, so it is kept small.
BATCH = 8  # students
BATCH_BYTES = 16 * MB


@dataclass(frozen=True)
class Run:
    graded: list[str]
    unchanged: int
    moved: dict[str, tuple[float, float]]  # points before and after
    notes: list[str]
    # Work that need not be read again to sum up the class. A long run has none: marks come in.
    left_alone: dict[str, Work] = field(default_factory=dict)


def grade(
    course: Course,
    name: str,
    students: Sequence[str] = (),
    force: bool = False,
    jobs: int | None = None,
    unconfined: bool = False,
    scheduler: str | None = None,
    progress: Callable[[int, int], object] = lambda done, total: None,
    on_slow: Callable[[list[str]], object] = lambda students: None,
) -> Run:
    """Slow work is run last. `on_slow` is told whose it is, once all other results are saved."""
    sandbox = sandbox_for(course, unconfined)
    limits = digest(sandbox.limits)
    with course.locked(), open_gradebook(course) as gradebook:
        assignment = load_assignment(course, name)
        Book(course, gradebook, name).finish_collecting()
        take_in(Book(course, gradebook, name), assignment.notebooks)
        chosen, notes = choose(course, name, students)
        before = Book(course, gradebook, name).totals()
        notes += save_cells(course, gradebook, assignment)
        save_hidden_cases(course, assignment)
        book = Book(course, gradebook, name)
        works = book.read_many(chosen)
        current = []
        if not force:
            stored = (assignment.digest, limits)
            current = [work for work in works.values() if is_current(course, name, work, *stored)]
        _note_file_stats(book, current)
        due = sorted(works.keys() - {work.student for work in current})
        saved: list[str] = []

        def run_and_save(turn: list[str], slow: list[str] | None) -> None:
            results = grade_students(course, assignment, sandbox, turn, jobs, scheduler, slow)
            for batch in _batches(results):
                _save(book, assignment, limits, batch)
                saved.extend(batch)
                progress(len(saved), len(due))

        slow: list[str] = []
        try:
            if due:
                run_and_save(due, slow if len(due) > BATCH else None)
            if slow:
                on_slow(sorted(slow))
                run_and_save(sorted(slow), None)
        except (UserError, OSError) as error:
            if not saved:
                raise
            so_far = f"Results are saved for {len(saved)} of {len(due)}."
            raise UserError(f"{error}\n{so_far} The next run grades the rest.") from error
        after = book.totals()
    moved = {s: (old, after[s]) for s, old in sorted(before.items()) if after.get(s, old) != old}
    left_alone = {w.student: w for w in current if not w.group} if len(due) <= BATCH else {}
    return Run(due, len(current), moved, notes, left_alone)


def _save(book: Book, assignment: Assignment, limits: str, batch: dict[str, Result]) -> None:
    """Gradebook first: if the files are then not written, their digests tell the next run."""
    with book.editing(list(batch)) as works:
        for student, result in batch.items():
            take_result(book, assignment, limits, works[student], result)
    for student, result in batch.items():
        write_autograded(book.course, assignment, student, result)


def _note_file_stats(book: Book, current: list[Work]) -> None:
    """Copying a course changes its files' times. With the new ones, reads need not open them."""
    stats = {work.student: work.folder.file_stats for work in current if work.folder}
    stale = [work.student for work in current if stats[work.student] != work.grading.file_stats]
    for start in range(0, len(stale), BATCH):
        with book.editing(stale[start : start + BATCH]) as works:
            for work in works.values():
                work.grading.file_stats = stats[work.student]


def _batches(results: Iterator[tuple[str, Result]]) -> Iterator[dict[str, Result]]:
    """If the machine stops the run, what was finished still comes out, before the error."""
    batch: dict[str, Result] = {}
    try:
        for student, result in results:
            batch[student] = result
            size = sum(len(file) for each in batch.values() for file in each.notebooks.values())
            if len(batch) == BATCH or size > BATCH_BYTES or result.stopped:
                yield batch
                batch = {}
    except (UserError, OSError):
        if batch:
            yield batch
        raise
    if batch:
        yield batch
