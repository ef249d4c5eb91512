"""Grade students' folders beside the instructor's solution."""

import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from statistics import median_low

from autograder.engine.assignment import Assignment
from autograder.engine.pool import spread
from autograder.engine.scoring.instructor import broken_tests, doubt_broken_tests
from autograder.engine.steps import grade_files
from autograder.errors import UserError
from autograder.model import Result
from autograder.sandbox.job import Sandbox, Slow
from autograder.store.files import Submitted
from autograder.store.folder import Course
from autograder.store.given import remember_given
from autograder.store.masters import solution_files

INSTRUCTOR = ""  # stands for the master's own solution among the students' ids
# Work is slow if one step takes this long, and several times as long as a usual whole notebook.
LEAST_PATIENCE = 0.3  # seconds
TIMES_THE_USUAL = 3


@dataclass(frozen=True)
class Job:
    student: str
    files: Mapping[str, bytes]
    refusal: str | None = None  # why they could not be read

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
    queue = _jobs(course, assignment, students, sandbox.limits.submission_mb)
    grader = _Grader(assignment, sandbox, is_impatient=slow is not None)
    outcomes = spread(
        grader.grade, ((job.student, job) for job in queue), jobs, scheduler, Job.size
    )

    def finished() -> Iterator[tuple[str, Result]]:
        for student, result in outcomes:
            if result:
                yield student, result
            elif slow is not None:
                slow.append(student)

    return _beside_instructor(finished(), assignment)


def _jobs(
    course: Course, assignment: Assignment, students: Iterable[str], limit_mb: float
) -> Iterator[Job]:
    yield Job(INSTRUCTOR, solution_files(course, assignment))
    submitted = Submitted(course, assignment.name)
    for student in students:
        try:
            yield Job(student, submitted.read(student, limit_mb))
        except UserError as error:
            yield Job(student, {}, refusal=str(error))


class _Grader:
    """Each process has one, which learns from its first job on how long a notebook takes."""

    def __init__(self, assignment: Assignment, sandbox: Sandbox, is_impatient: bool) -> None:
        self.assignment, self.sandbox, self.is_impatient = assignment, sandbox, is_impatient
        self.seconds: list[float] = []

    def grade(self, job: Job) -> Result | None:
        """None if it is too slow to wait for."""
        if job.refusal:
            return Result(refusal=job.refusal)
        sandbox, start = replace(self.sandbox, patience=self._patience(job)), time.monotonic()
        try:
            return grade_files(self.assignment, sandbox, job.files, job.student or "instructor")
        except Slow:
            return None
        except (UserError, OSError):
            raise  # this machine's fault, so the next submission would fare no better
        except Exception as error:
            return Result(refusal=f"the grader failed on it with {error!r}")
        finally:
            self.seconds.append(time.monotonic() - start)

    def _patience(self, job: Job) -> float | None:
        if not self.is_impatient or not self.seconds or job.student == INSTRUCTOR:
            return None
        return max(LEAST_PATIENCE, TIMES_THE_USUAL * median_low(self.seconds[-25:]))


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
