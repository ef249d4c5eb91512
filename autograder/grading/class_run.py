"""Grade students' folders beside the instructor's solution."""

import time
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from statistics import median

from autograder.engine.assignment import Assignment
from autograder.engine.pool import spread
from autograder.engine.scoring.instructor import broken_tests, doubt_broken_tests
from autograder.engine.steps import grade_files
from autograder.errors import UserError
from autograder.model import Result
from autograder.sandbox.job import Sandbox, Slow
from autograder.store.files import Submitted, files_of
from autograder.store.folder import Course
from autograder.store.given import remember_given

INSTRUCTOR = ""  # stands for the master's own solution among the students' ids
# Work is slow if one step takes this long, and several times as long as a usual whole notebook.
LEAST_PATIENCE = 0.3  # seconds
TIMES_THE_USUAL = 3


@dataclass(frozen=True)
class Job:
    student: str
    files: Mapping[str, bytes]
    refusal: str | None = None  # why they could not be read
    patience: float | None = None  # see `Sandbox`

    def size(self) -> int:
        return sum(map(len, self.files.values()))


def grade_students(
    course: Course,
    assignment: Assignment,
    sandbox: Sandbox,
    students: Sequence[str],
    jobs: int | None,
    scheduler: str | None,
    slow: list[str] | None = None,
) -> Iterator[tuple[str, Result]]:
    """Each student's result, as it finishes.

    `slow`, if given, receives those whose code would hold up the others. They get no result.
    """
    assignment = replace(assignment, superseded=remember_given(course, assignment))
    latest: deque[float] = deque(maxlen=25)  # the seconds that finished jobs took

    def queue() -> Iterator[tuple[str, Job]]:
        for job in _jobs(course, assignment, students, sandbox.limits.submission_mb):
            if slow is not None and job.student != INSTRUCTOR:
                usual = median(latest) if latest else 0
                job = replace(job, patience=max(LEAST_PATIENCE, TIMES_THE_USUAL * usual))
            yield job.student, job

    def finished() -> Iterator[tuple[str, Result]]:
        task = partial(_timed, assignment, sandbox)
        for student, (result, seconds) in spread(task, queue(), jobs, scheduler, Job.size):
            if result:
                latest.append(seconds)
                yield student, result
            elif slow is not None:
                slow.append(student)

    return _beside_instructor(finished(), assignment)


def _jobs(
    course: Course, assignment: Assignment, students: Iterable[str], limit_mb: float
) -> Iterator[Job]:
    source = files_of(course, "source", assignment.name).items()
    editable = {file: path.read_bytes() for file, path in source if file not in assignment.files}
    yield Job(INSTRUCTOR, editable | assignment.copy("solved"))
    submitted = Submitted(course, assignment.name)
    for student in students:
        try:
            yield Job(student, submitted.read(student, limit_mb))
        except UserError as error:
            yield Job(student, {}, refusal=str(error))


def _timed(assignment: Assignment, sandbox: Sandbox, job: Job) -> tuple[Result | None, float]:
    start = time.monotonic()
    return _grade(assignment, sandbox, job), time.monotonic() - start


def _grade(assignment: Assignment, sandbox: Sandbox, job: Job) -> Result | None:
    """None if it is too slow to wait for."""
    if job.refusal:
        return Result(refusal=job.refusal)
    sandbox = replace(sandbox, patience=job.patience)
    try:
        return grade_files(assignment, sandbox, job.files, job.student or "instructor")
    except Slow:
        return None
    except (UserError, OSError):
        raise  # this machine's fault, so the next submission would fare no better
    except Exception as error:
        return Result(refusal=f"the grader failed on it with {error!r}")


def _beside_instructor(
    results: Iterator[tuple[str, Result]], assignment: Assignment
) -> Iterator[tuple[str, Result]]:
    """Students' results wait until it is known which tests the instructor's solution passes."""
    early = {}
    for student, result in results:
        early[student] = result
        if student == INSTRUCTOR:
            break
    broken = broken_tests(early.pop(INSTRUCTOR).marks, assignment)
    for student, result in chain(early.items(), results):
        marks = doubt_broken_tests(result.marks, broken)
        yield student, replace(result, marks=marks)
