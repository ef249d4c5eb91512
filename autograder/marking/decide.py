"""Save what a marker decided about an answer. It costs one student's work, and no course lock."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Literal

from autograder.digests import digest
from autograder.errors import UserError
from autograder.model import Decision, Key, Question, RubricItem, Standing, Work
from autograder.policy.review import comment_on, give_score, let_stand, present_decision, record
from autograder.policy.rubrics import in_use, rubric_score
from autograder.store.book import Book
from autograder.store.rubrics import load_rubrics
from autograder.tables import shown
from autograder.times import now

Action = Literal["save", "accept", "full marks", "take back"]
NUMBER = re.compile(r"[-+]?(\d{1,6}([.,]\d{0,2}|\.\d{3,4})?|[.,]\d{1,2})")  # 1,000 is ambiguous
NONE_APPLY = 0  # in place of an item's id
MAX_COMMENT = 20_000  # characters
CHANGED = "This answer or its mark has changed since you opened it."


class Stale(UserError):
    """The answer or its mark is no longer as the marker saw it."""


class NewAnswer(Stale):
    """The student has handed in another answer than the one that the marker read."""


@dataclass(frozen=True)
class Verdict:
    """As the marker typed it."""

    action: Action = "save"
    items: tuple[int, ...] = ()
    score: str = ""  # in place of what the items come to
    comment: str = ""
    extra_credit: str | None = None  # None leaves it as it is
    starts_from: float | None = None  # the score with no item, on the marker's screen


def read_points(typed: str) -> float:
    text = typed.strip().replace("−", "-")
    if not NUMBER.fullmatch(text):
        raise UserError(f"{shown(typed)} is not a number of points. Write it like 3, 3.5 or 3,5.")
    return float(text.replace(",", "."))


def question_in(standing: Standing, key: Key) -> Question:
    for question in standing.questions:
        if question.key == key:
            return question
    raise UserError(f"There is no question {shown(key)} now. The master may have changed.")


def version_of(standing: Standing, key: Key, comment_key: Key | None) -> str:
    """Changes with all that a marker must have seen, but not when only the rubric moves a score."""
    question = question_in(standing, key)
    decision = question.decision
    if decision and decision.by_rubric:
        given: object = (decision.items, float(decision.adjustment))
    else:
        given = (None if question.score is None else float(question.score), question.by_hand)
    work = (standing.files, question.doubt, float(question.max_score))
    comment = comment_on(standing, question, comment_key)
    rest = digest([work, given, float(question.extra_credit), comment])[:16]
    return f"{digest(question.mark.answer)[:16]}-{rest}"


def _stale(seen: str, present: str) -> Stale:
    if seen.partition("-")[0] != present.partition("-")[0]:
        return NewAnswer("The student has handed in another answer. Read it before you save again.")
    return Stale(CHANGED)


def last_save(work: Work, key: Key) -> tuple[str, datetime] | None:
    """Who saved the present mark, and when. Answers that were marked together share this."""
    if present_decision(work, key) is None:
        return None
    history = work.grading.answers[key].history
    saves = [(each.by, each.at) for each in history if each.action != "changed the rubric"]
    return saves[-1] if saves else None


def decide(
    book: Book,
    key: Key,
    comment_key: Key | None,
    seen: Mapping[str, str],
    verdict: Verdict,
    by: str,
) -> list[Standing]:
    """`seen` has each student's version. The first must still be at it; others are passed over.

    Returns the new standings of those for whom it was saved.
    """
    if len(verdict.comment) > MAX_COMMENT:
        raise UserError(f"A comment may have {MAX_COMMENT:,} characters.")
    verdict = replace(verdict, comment=verdict.comment.replace("\r\n", "\n").strip())
    saved: list[Standing] = []
    with book.editing(list(seen)) as works:
        rubric = load_rubrics(book).get(key, [])
        at, replaced_comment = now(), ""
        for student, version in seen.items():
            work, standing = works[student], book.standing(works[student])
            is_markable = standing.score is not None and key in work.entries
            is_first = not saved
            present = version_of(standing, key, comment_key) if is_markable else None
            if present != version:
                if is_first:
                    raise _stale(version, present) if present else Stale(CHANGED)
                continue
            question, theirs = question_in(standing, key), verdict
            comment = comment_on(standing, question, comment_key)
            if is_first:
                replaced_comment = comment
            else:  # what is theirs alone stays theirs
                own_comment = "" if comment == replaced_comment else comment
                theirs = replace(verdict, comment=verdict.comment or own_comment, extra_credit=None)
            apply_verdict(work, question, comment_key, rubric, theirs, by, at)
            saved.append(book.standing(work))
    return saved


def apply_verdict(
    work: Work,
    question: Question,
    comment_key: Key | None,
    rubric: Sequence[RubricItem],
    verdict: Verdict,
    by: str,
    at: datetime | None = None,
) -> None:
    key, worth = question.key, question.max_score
    manual_score = work.entries[key].manual_score
    before = None if question.score is None else question.score - question.extra_credit
    blank = Decision(by, at or now(), "marked", None, before, comment=verdict.comment)
    kept = replace(question.decision or blank, by=by, at=blank.at, replaced=before)
    kept = replace(kept, score=manual_score, comment=verdict.comment)

    if verdict.action == "take back":
        decision = replace(blank, action="took back")
        give_score(work, key, None, worth)
    elif verdict.action == "accept":
        if question.score is None:
            raise UserError("There is no score to accept. Give one.")
        decision = replace(kept, action="accepted")
        let_stand(work, key, worth)
    elif verdict.action == "full marks" or verdict.items or verdict.score.strip():
        if verdict.action == "full marks":
            verdict = _full_marks(verdict, rubric, worth)
        decision = _scored(blank, verdict, rubric, worth)
        give_score(work, key, decision.score, worth)
        let_stand(work, key, worth)  # it was given in the knowledge of any doubt
    elif question.waiting or question.by_hand:
        raise UserError("Nothing is chosen. Choose what applies, press 0, or type a score.")
    else:
        decision = replace(kept, action="commented")

    record(work, key, decision)
    if comment_key:
        work.comments[comment_key] = decision.comment
        if not decision.comment:
            del work.comments[comment_key]
    if verdict.extra_credit is not None:
        extra = read_points(verdict.extra_credit) if verdict.extra_credit.strip() else None
        if extra and extra < 0:
            raise UserError("Extra credit can't be below 0.")
        work.entries[key] = replace(work.entries[key], extra_credit=extra)


def _full_marks(verdict: Verdict, rubric: Sequence[RubricItem], worth: float) -> Verdict:
    """With every item that gives points, if those come to just that."""
    good = [item for item in in_use(rubric) if item.points > 0]
    if round(sum(item.points for item in good), 4) == worth:
        return replace(verdict, items=tuple(item.id for item in good), score=f"{worth:.4f}")
    return replace(verdict, items=(), score=f"{worth:.4f}")


def _scored(
    decision: Decision, verdict: Verdict, rubric: Sequence[RubricItem], worth: float
) -> Decision:
    items = tuple(sorted(set(verdict.items) - {NONE_APPLY}))
    if not set(items) <= {item.id for item in in_use(rubric)}:
        raise UserError("An item that you chose was removed from the rubric meanwhile.")
    start = rubric_score(rubric, (), worth)
    if not verdict.score.strip() and verdict.starts_from not in (None, start):
        raise UserError(f"The rubric has changed, and now starts from {start:g}. Look at it again.")
    by_items = rubric_score(rubric, items, worth)
    score = read_points(verdict.score) if verdict.score.strip() else by_items
    if score == round(worth, 4):
        score = worth
    if not 0 <= score <= worth:
        raise UserError(f"The score must be from 0 to {worth:g}, and {score:g} is not.")
    if not verdict.items or not in_use(rubric):
        return replace(decision, score=score)
    adjustment = round(score - by_items, 4)
    return replace(decision, score=score, by_rubric=True, items=items, adjustment=adjustment)
