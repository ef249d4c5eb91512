"""Scores each student's own prediction function on rows that were never handed out."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from autograder.competition.board import Board
from autograder.competition.bonus.points import Bonus
from autograder.competition.metrics import Metric
from autograder.competition.rerun import rerun
from autograder.errors import UserError
from autograder.store.files import Submitted, content_digest
from autograder.store.folder import Course
from autograder.store.leaderboard import ScoredRerun
from course.arrays import Vector


def rerun_class(
    course: Course,
    board: Board,
    assignment: str,
    again: Sequence[str] = (),
    jobs: int | None = None,
    unconfined: bool = False,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> None:
    """Run what is new or changed, and the students in `again`. Each result is saved at once."""
    bonus, metric = course.settings(Bonus), board.solution.metric
    inputs, saved = _inputs(course, assignment), _saved(board)
    if absent := set(again) - inputs.keys():
        raise UserError(f"{min(absent)} has not handed in {assignment}.")
    due = sorted({*again, *_stale(inputs, saved)})
    train, unseen = board.competition.train(), board.competition.unseen()
    arguments = {"X_train": train.X, "y_train": train.y, "X_test": unseen.X}
    results = rerun(
        course, assignment, bonus.function, arguments, bonus.seconds, due, jobs, unconfined
    )
    for done, result in enumerate(results, 1):
        score = margin = None
        if not (problem := result.failure):
            try:
                predicted = _predictions(result.answer, len(unseen.y), metric)
                score = metric.score(unseen.y, predicted)
                margin = metric.margin(unseen.y, predicted)
            except UserError as error:
                problem = f"{bonus.function} {error}"
        scored = ScoredRerun(
            result.student, inputs[result.student], score, margin, problem, result.code
        )
        with board.transaction() as db:
            db.save_rerun(scored)
        progress(done, len(due))


def current_reruns(course: Course, board: Board, assignment: str) -> dict[str, ScoredRerun]:
    """A rerun for each submission, as it is now."""
    inputs, saved = _inputs(course, assignment), _saved(board)
    if stale := _stale(inputs, saved):
        raise UserError(
            f"{len(stale)} of the submissions, such as that of {stale[0]}, have not been rerun as "
            f"they are now. Run `mlcourse leaderboard rerun {assignment} "
            f"-c {board.competition.name}` first."
        )
    return {student: saved[student] for student in inputs}


def _inputs(course: Course, assignment: str) -> dict[str, str]:
    course.require(assignment)
    if not (students := course.submitters(assignment)):
        raise UserError(f"Nobody has handed in {assignment} yet.")
    bonus = course.settings(Bonus)
    task = f"{assignment} {bonus.function} {bonus.seconds:g}"
    submitted = Submitted(course, assignment)
    return {s: f"{task} {content_digest(submitted.own_files(s))}" for s in students}


def _stale(inputs: dict[str, str], saved: dict[str, ScoredRerun]) -> list[str]:
    return [s for s in inputs if s not in saved or saved[s].inputs != inputs[s]]


def _saved(board: Board) -> dict[str, ScoredRerun]:
    with board.transaction() as db:
        return db.reruns()


def _predictions(answer: Any, rows: int, metric: Metric) -> Vector:
    try:
        values = np.asarray(answer, dtype=float)
    except (TypeError, ValueError, OverflowError):
        raise UserError("returned something other than numbers") from None
    if values.shape not in [(rows,), (rows, 1)]:
        raise UserError(f"returned shape {values.shape} for {rows:,} rows")
    values = values.ravel()
    if (row := metric.first_unfit(values)) is not None:
        raise UserError(f"returned {values[row]:g} where {metric.title} needs {metric.wanted}")
    return values
