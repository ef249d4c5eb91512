"""When a score waits for a person. These rules read our own records and people's manual scores.

They never read nbgrader's `needs_manual_grade`, which stock's commands set and clear at will.
"""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from autograder.model import (
    Acceptance,
    Answer,
    Basis,
    Decision,
    GradebookRow,
    Key,
    LookAgain,
    Mark,
    Question,
    RubricItem,
    Standing,
    Work,
)
from autograder.policy.rubrics import score_again

CHANGED = "the answer has changed since it was marked"
REGRADED = "`nbgrader autograde` ran again after the answer was marked"
REWEIGHTED = "the question was worth {:g} when it was marked, and is now worth {:g}"
ASKED = "another look was asked for"
ABOVE = "the mark is more than the question is worth"


def open_doubt(answer: Answer, manual_score: float | None, points: float) -> str | None:
    """Why a person should look at this score, unless one has."""
    if stale := _why_stale(answer, manual_score):
        return stale
    finding = _finding(answer, manual_score, points)
    if finding.doubt and answer.acceptance in (finding, replace(finding, doubt=None)):
        return None
    return finding.doubt


def let_stand(work: Work, key: Key, points: float) -> None:
    """Record that a person has accepted the doubt that `open_doubt` gives."""
    answer, manual_score = work.grading.answers.get(key, Answer()), work.entries[key].manual_score
    if _why_stale(answer, manual_score):
        answer = replace(answer, basis=None)
    elif open_doubt(answer, manual_score, points):
        answer = replace(answer, acceptance=_finding(answer, manual_score, points))
    _keep(work, key, answer, work.entries[key], points)


def give_score(work: Work, key: Key, score: float | None, points: float) -> None:
    """A person's score for the answer as it is now. None takes it back."""
    answer = replace(work.grading.answers.get(key, Answer()), basis=None)
    _keep(work, key, answer, replace(work.entries[key], manual_score=score), points)


def record(work: Work, key: Key, decision: Decision) -> None:
    answer = work.grading.answers.get(key, Answer())
    work.grading.answers[key] = replace(answer, history=(*answer.history, decision))


def present_decision(work: Work, key: Key) -> Decision | None:
    """The last one, unless the score has since been changed elsewhere, as in formgrader."""
    answer, entry = work.grading.answers.get(key), work.entries.get(key)
    if answer and entry and answer.history and answer.history[-1].score == entry.manual_score:
        return answer.history[-1]
    return None


def comment_on(standing: Standing, question: Question, comment_key: Key | None) -> str:
    """nbgrader keeps comments on answer cells. For a test that has none, only we do."""
    if comment_key:
        return standing.comments.get(comment_key, "")
    return question.decision.comment if question.decision else ""


def replies(answer: Answer) -> list[tuple[LookAgain, Decision | None]]:
    """Each request for another look, and the decision that answered it."""
    pairs = []
    for request in answer.requests:
        since = answer.history[request.decisions_before :]
        pairs.append((request, next((d for d in since if d.action != "changed the rubric"), None)))
    return pairs


def open_request(answer: Answer) -> LookAgain | None:
    return next((request for request, reply in replies(answer) if reply is None), None)


def follow_rubric(
    work: Work, question: Question, rubric: Sequence[RubricItem], by: str, at: datetime
) -> bool:
    """Bring a score into line with a changed rubric, and say if it moved. No doubt is settled."""
    key, old = question.key, present_decision(work, question.key)
    if old is None or not old.by_rubric:
        return False
    score = score_again(old, rubric, question.max_score)
    if score == old.score:
        return False
    answer = work.grading.answers[key]
    if answer.basis and answer.basis.manual_score == old.score:
        work.grading.answers[key] = replace(answer, basis=replace(answer.basis, manual_score=score))
    work.entries[key] = replace(work.entries[key], manual_score=score)
    change = replace(old, by=by, at=at, action="changed the rubric", replaced=old.score)
    record(work, key, replace(change, score=score))
    return True


def take_mark(
    work: Work, key: Key, mark: Mark, files: str, points: float, earlier_text: str = ""
) -> None:
    """Put in the grader's new mark, with those of people's decisions that still have a bearing.

    `earlier_text` is the answer that it replaces, for a marker to compare.
    """
    old, entry = work.grading.answers.get(key, Answer()), work.entries.get(key, GradebookRow())
    aside = work.entries_aside.pop(key, None)
    if aside and entry.manual_score is None and not entry.extra_credit:
        entry = aside
    basis = basis_of(old, entry.manual_score)
    if basis and not basis.text:
        basis = replace(basis, text=earlier_text)
    answer = Answer(mark, points, files, old.acceptance, basis, old.history, old.requests)
    if not _why_stale(answer, entry.manual_score):
        answer = replace(answer, basis=None)
    if old.acceptance and old.acceptance.doubt is None:  # now its doubt has words
        answer = replace(answer, acceptance=replace(old.acceptance, doubt=mark.doubt or ""))
    _keep(work, key, answer, replace(entry, auto_score=mark.score), points)


def basis_of(answer: Answer, manual_score: float | None) -> Basis | None:
    """What a manual score was given for: if it is new to us, the work as it was last graded."""
    if manual_score is None:
        return None
    if answer.basis and answer.basis.manual_score == manual_score:
        return answer.basis
    if answer.mark is None or answer.points is None:
        return None
    return Basis(manual_score, answer.points, answer.files, answer.mark.answer, answer.mark.score)


def adopt_stock_score(work: Work, key: Key, points: float, answer_digest: str = "") -> None:
    """Note what a manual score was given for, on work that only stock nbgrader has graded."""
    answer, entry = work.grading.answers.get(key, Answer()), work.entries[key]
    if entry.manual_score is None:
        return
    files = work.folder.files if work.folder and not work.folder.newer_than_stock else ""
    worth = points if answer.points is None else answer.points
    again = entry.needs_manual_grade  # stock sets it on a manual score when it grades that again
    basis = Basis(entry.manual_score, worth, files, answer_digest, entry.auto_score, again)
    work.grading.answers[key] = replace(answer, basis=basis)


def _keep(work: Work, key: Key, answer: Answer, entry: GradebookRow, points: float) -> None:
    """nbgrader's flag is set only so that formgrader lists the right work."""
    unscored = entry.auto_score is None and entry.manual_score is None
    waits = unscored or bool(open_doubt(answer, entry.manual_score, points))
    work.grading.answers[key] = answer
    work.entries[key] = replace(entry, needs_manual_grade=waits)


def _why_stale(answer: Answer, manual_score: float | None) -> str | None:
    """A manual score holds only for the answer and the points that it was given for."""
    basis, mark = answer.basis, answer.mark
    if basis is None or mark is None or basis.manual_score != manual_score:
        return None
    if basis.regraded_by_stock:
        return REGRADED
    resubmitted = basis.files != answer.files
    if resubmitted and (basis.answer, basis.auto_score) != (mark.answer, mark.score):
        return CHANGED
    if basis.points != answer.points:
        return REWEIGHTED.format(basis.points, answer.points)
    return None


def _finding(answer: Answer, manual_score: float | None, points: float) -> Acceptance:
    """The score as it stands and the doubt on it, which is just what a person would accept."""
    mark = answer.mark or Mark(None)
    score = mark.score if manual_score is None else manual_score
    doubt: str | None = None
    if answer.points not in (None, points):  # and the work is no longer here to be graded again
        doubt = REWEIGHTED.format(answer.points, points)
    elif manual_score is None:
        doubt = mark.doubt
    elif manual_score > points:
        doubt = ABOVE
    return Acceptance(answer.files, doubt, score, points)
