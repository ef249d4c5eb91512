"""Settle flags, a student's or a whole cause's, once a person has looked."""

import getpass
from collections.abc import Sequence
from datetime import datetime

from autograder.errors import UserError
from autograder.marking.decide import Verdict, apply_verdict
from autograder.model import Standing, Status, Work
from autograder.policy.causes import Cause, Flag, causes
from autograder.policy.groups import REGROUPED, once_each
from autograder.policy.review import comment_on
from autograder.store.book import open_book
from autograder.store.folder import Course
from autograder.tables import first_few, shown
from autograder.times import now


def user_name() -> str:
    """Is recorded with the decisions that are made on this machine."""
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        return "a marker"


def accept(
    course: Course,
    name: str,
    student: str | None = None,
    handle: str | None = None,
    questions: Sequence[str] = (),
    full_marks: bool = False,
) -> int:
    """Settle the flags of a student, of a cause, or those that they share. Return how many.

    Without `full_marks`, an answer with no score at all still waits for one.
    """
    course.require(name)
    if student is None and handle is None:
        raise UserError(f"Give a student, or a --cause that `mlcourse grade {name}` lists.")
    with open_book(course, name) as book:
        student = student and book.read(student).sender
        if student and not handle:
            seen = [book.standing(book.read(student))]
            if _is_left_with_no_work(seen[0]):
                with book.editing([student]) as works:
                    works[student].set_doubt(REGROUPED, False)
                return 1
        else:
            seen = book.standings()
        if student is not None:
            _require_score(name, student, seen)
        flags = _chosen(name, once_each(seen), student, handle, questions)
        if full_marks:
            flags = [flag for flag in flags if flag.question]
            if not flags:
                raise UserError("No question is flagged here, so none can be given full marks.")
        else:
            flags = [flag for flag in flags if not flag.question or flag.question.score is not None]
        flagged = {flag.standing.student_id: flag.standing for flag in flags}
        with book.editing(list(flagged)) as works:
            if any(book.standing(works[key]) != standing for key, standing in flagged.items()):
                raise UserError("This work changed just now. Nothing was accepted: try again.")
            at = now()  # the same for all, so that a marker can take them back together
            for flag in flags:
                _settle(works[flag.standing.student_id], flag, full_marks, at)
    return len(flags)


def _chosen(
    name: str,
    everyone: list[Standing],
    student: str | None,
    handle: str | None,
    questions: Sequence[str],
) -> list[Flag]:
    chosen = [cause for cause in causes(name, everyone) if cause.acceptable]
    if handle is not None:
        chosen = [_with_handle(chosen, handle, name)]
    flags = [flag for cause in chosen for flag in cause.flags]
    if student is not None:
        flags = [flag for flag in flags if flag.standing.student_id == student]
    if questions:
        flagged = list(dict.fromkeys(flag.question.name for flag in flags if flag.question))
        if unknown := set(questions) - set(flagged):
            others = first_few(flagged, 10) or "none"
            raise UserError(f"{shown(min(unknown))} is not among the flagged questions: {others}.")
        flags = [flag for flag in flags if flag.question and flag.question.name in questions]
    return flags


def _is_left_with_no_work(standing: Standing) -> bool:
    """By a new list of groups. Once that is accepted, they are missing like anyone else."""
    return standing.status is Status.MISSING and REGROUPED in standing.reasons


def _require_score(name: str, student: str, everyone: list[Standing]) -> None:
    standing = next((standing for standing in everyone if standing.student_id == student), None)
    if standing is None or standing.status is Status.MISSING:
        raise UserError(f"{student} has no graded work for {name}.")
    if standing.status is Status.NOT_GRADED:
        raise UserError(f"{student} has no score to accept: {'; '.join(standing.reasons)}.")


def _with_handle(present: list[Cause], handle: str, name: str) -> Cause:
    for cause in present:
        if cause.handle == handle.strip().lower():
            return cause
    raise UserError(
        f"No cause is {shown(handle)} now: it is settled, or its students or scores have changed. "
        f"Nothing was accepted. `mlcourse grade {name}` lists the causes as they are."
    )


def _settle(work: Work, flag: Flag, full_marks: bool, at: datetime) -> None:
    if question := flag.question:
        comment = comment_on(flag.standing, question, None)
        verdict = Verdict("full marks" if full_marks else "accept", comment=comment)
        apply_verdict(work, question, None, [], verdict, user_name(), at)
    elif work.attempt:
        work.attempt.accepted_doubts[flag.text] = flag.standing.files
