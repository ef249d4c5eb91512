"""Why a score is not simply the sum of its questions, in words for the student."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from autograder.model import Standing, Work
from autograder.pages import points
from autograder.policy.lateness import LateRules, keeps_stock_penalty, percent_off
from autograder.sandbox.job import Failure, Origin
from autograder.store.bonus import FailedRerun, failed_reruns, shares_by_row
from autograder.store.book import Book


@dataclass(frozen=True)
class Summary:
    """What comes on top of the questions' points."""

    late: str
    bonuses: dict[str, float]  # by the competition's title
    reruns: list[str]


def summaries(
    book: Book, works: dict[str, Work], standings: Sequence[Standing]
) -> dict[str, Summary]:
    """By student."""
    shares, reruns = shares_by_row(book), failed_reruns(book.course, book.name)
    found = {}
    for standing in standings:
        work = works[standing.student_id]
        failed = [rerun for rerun in reruns.get(work.student, []) if rerun.files == standing.files]
        found[work.student] = Summary(
            late=explain_lateness(work, standing, book.late_rules),
            bonuses=_bonuses(work, standing, shares),
            reruns=[explain_rerun(rerun) for rerun in failed],
        )
    return found


def _bonuses(
    work: Work, standing: Standing, shares: dict[str, dict[str, float]]
) -> dict[str, float]:
    """No more than the gradebook still has, since a TA may have struck some out."""
    bonuses: dict[str, float] = defaultdict(float)
    for question in standing.questions:
        left = question.extra_credit
        if left > 0:
            for competition, share in shares.get(work.entries[question.key].id, {}).items():
                bonuses[competition] += min(share, left)
                left -= min(share, left)
    return {competition: bonus for competition, bonus in bonuses.items() if bonus}


def explain_lateness(work: Work, standing: Standing, rules: LateRules) -> str:
    """Empty for work that is on time."""
    late = standing.late
    if standing.late_doubt:
        return "It is not yet settled whether your work was late. Nothing is taken off so far."
    if not late.days and not standing.penalty:
        return ""
    opening = f"Your work was {late or 'late'}"
    if not standing.penalty:
        return f"{opening}. Nothing is taken off for that."
    total = sum(question.score or 0 for question in standing.questions)
    if (rules.plugin and late.days) or keeps_stock_penalty(work, late):
        share = points(100 * standing.penalty / total)
        return f"{opening}. The course's rule for that takes {share}% of your {_some(total)}."
    earned = total - sum(question.extra_credit for question in standing.questions)
    rate, percent = rules.settings.percent_per_day, percent_off(late, rules.settings)
    cap = f", up to {points(percent)}%" if percent < late.days * rate else ""
    return (
        f"{opening}. Each day begun costs {points(rate)}%{cap}, so you lose "
        f"{points(percent)}% of the {_some(earned)} that you earned on the questions."
    )


def explain_rerun(rerun: FailedRerun) -> str:
    """In Markdown. What the function raised or returned may quote the unseen rows."""
    function, problem = rerun.function, rerun.problem
    if problem.startswith(f"{function} raised "):
        failure = Failure(problem.removeprefix(f"{function} raised "), Origin.UNKNOWN)
        why = f"`{function}` raised {failure.safe_kind}"
    elif problem.startswith(f"{function} returned "):
        why = f"`{function}` did not return one valid prediction for each row"
    elif problem == f"{function} is not written":
        why = f"`{function}` is not written"
    elif problem.startswith(("ran for ", "has more than ", "used more than ")):
        why = f"it {problem}"
    else:
        why = "it could not be run to its end"
    return (
        f"For the {rerun.competition} competition, your code was run again on rows that were "
        f"never handed out. It got no score there, because {why}."
    )


def _some(number: float) -> str:
    return f"{points(number)} point{'s' * (round(number, 2) != 1)}"
