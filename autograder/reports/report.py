"""One page on the whole class: who needs attention, and what to teach again."""

import math
import statistics
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from autograder.model import Key, Question, RubricItem, Standing, Status
from autograder.pages import render, save_page
from autograder.policy.causes import Cause, causes
from autograder.policy.groups import once_each
from autograder.policy.rubrics import in_use
from autograder.store.book import open_book
from autograder.store.folder import Course
from autograder.store.outline import load_outline
from autograder.store.rubrics import load_rubrics

BINS = 10
LABELS = {Status.NOT_GRADED: "not graded", Status.NEEDS_REVIEW: "review", Status.MISSING: "missing"}
STRUGGLING = 0.5  # of the points that have been marked


@dataclass(frozen=True)
class Group:
    """Students with one thing in common."""

    label: str  # their status, or the question's key
    text: str
    students: list[Standing]
    cause: Cause | None = None


@dataclass(frozen=True)
class Tally:
    key: Key
    max_score: float
    scores: list[float]  # of those who have one
    waiting: int

    @property
    def pass_rate(self) -> float:
        return statistics.fmean(score >= self.max_score for score in self.scores)


@dataclass(frozen=True)
class RubricTally:
    key: Key
    marked: int  # answers that were marked with the rubric
    items: list[tuple[RubricItem, int]]  # and how many of those have each item


def write_report(course: Course, name: str, path: Path | None = None) -> Path:
    with open_book(course, name) as book:
        everyone, emails, rubrics = book.standings(), book.emails(), load_rubrics(book)
        outline = load_outline(course, name)
        titles = {question.key: outline.title(question) for question in book.questions}
    page = report_page(name, everyone, titles, emails, rubrics)
    return save_page(path or course.root / "reports" / f"{name}.html", page)


def report_page(
    name: str,
    everyone: Sequence[Standing],
    titles: Mapping[Key, str],
    emails: Mapping[str, str],
    rubrics: Mapping[Key, Sequence[RubricItem]],
) -> str:
    scored = [standing for standing in once_each(everyone) if standing.score is not None]
    scores = [standing.score or 0 for standing in scored]
    top = everyone[0].max_score if everyone else 0
    return render(
        "report.html",
        name=name,
        everyone=everyone,
        titles=titles,
        emails=emails,
        counts=Counter(standing.status for standing in once_each(everyone)),
        top=top,
        median=statistics.median(scores) if scores else None,
        bins=histogram(scores, top),
        attention=attention(name, everyone),
        tallies=tallies(scored),
        mistakes=known_mistakes(scored),
        unexplained=unexplained(scored),
        rubric_tallies=rubric_tallies(scored, rubrics),
    )


def attention(name: str, everyone: Sequence[Standing]) -> list[Group]:
    """What stops a grade comes first, then who may need help."""
    groups = [Group(LABELS[c.status], c.text, c.students, c) for c in causes(name, everyone)]
    findings = []
    for standing in everyone:
        if standing.status == Status.MISSING and not standing.reasons:
            findings.append(("missing", "nothing handed in", standing))
        marked = [q for q in standing.questions if q.score is not None and not q.waiting]
        if sum(q.score or 0 for q in marked) < STRUGGLING * sum(q.max_score for q in marked):
            findings.append(("low score", "under half of the points marked so far", standing))
        if str(standing.late) and not standing.late_doubt:
            penalty = ", with a penalty" if standing.penalty else ", with no penalty"
            findings.append(("late", f"{standing.late}{penalty}", standing))
        findings += [
            ("to mark", question.key, standing)
            for question in standing.questions
            if question.waiting and not question.doubt and standing.sender == standing.student_id
        ]
    order = ["not graded", "review", "to mark", "missing", "low score", "late"]
    return sorted(groups + _grouped(findings), key=lambda group: order.index(group.label))


def histogram(scores: Sequence[float], top: float) -> list[int]:
    """Students in each tenth of the points. Full marks and bonuses fall in the last."""
    tenths = (math.floor(round(BINS * score / top, 6)) for score in scores if top)
    bins = Counter(min(max(tenth, 0), BINS - 1) for tenth in tenths)
    return [bins[at] for at in range(BINS)]


def tallies(scored: Sequence[Standing]) -> list[Tally]:
    return [
        Tally(
            answers[0].key,
            answers[0].max_score,
            [(q.score or 0) - q.extra_credit for q in answers if not q.waiting],
            sum(q.waiting for q in answers),
        )
        for answers in zip(*(standing.questions for standing in scored), strict=True)
        if answers[0].max_score
    ]


def rubric_tallies(
    scored: Sequence[Standing], rubrics: Mapping[Key, Sequence[RubricItem]]
) -> list[RubricTally]:
    """A mark that waits for review may be for another answer, so it is left out."""
    found = []
    for answers in zip(*(standing.questions for standing in scored), strict=True):
        key = answers[0].key
        marks = [
            q.decision for q in answers if q.decision and q.decision.by_rubric and not q.waiting
        ]
        counts = Counter(item for decision in marks for item in decision.items)
        items = [(item, counts[item.id]) for item in in_use(rubrics.get(key, []))]
        if marks and items:
            found.append(RubricTally(key, len(marks), items))
    return found


def known_mistakes(scored: Sequence[Standing]) -> list[Group]:
    return _grouped([(q.key, q.mark.advice, s) for s, q in _answers(scored) if q.mark.advice])


def unexplained(scored: Sequence[Standing]) -> list[Group]:
    """The same wrong output from several students, which no known mistake gives.

    Where they all made one known mistake elsewhere, their code most likely calls that function.
    """
    same = defaultdict(list)
    for standing, question in _answers(scored):
        if (mark := question.mark).fingerprint and not mark.advice:
            same[question.key, mark.fingerprint].append((standing, mark))
    groups = [
        Group(key, "; ".join(answers[0][1].failed), [standing for standing, _ in answers])
        for (key, _), answers in same.items()
        if len(answers) > 1 and not set.intersection(*(_mistakes(s) for s, _ in answers))
    ]
    return sorted(groups, key=lambda group: -len(group.students))


def _mistakes(standing: Standing) -> set[tuple[str, str]]:
    return {(q.name, q.mark.advice) for q in standing.questions if q.mark.advice}


def _answers(scored: Sequence[Standing]) -> list[tuple[Standing, Question]]:
    return [(standing, question) for standing in scored for question in standing.questions]


def _grouped(findings: Sequence[tuple[str, str, Standing]]) -> list[Group]:
    """Largest first."""
    groups: dict[tuple[str, str], Group] = {}
    for label, text, standing in findings:
        groups.setdefault((label, text), Group(label, text, [])).students.append(standing)
    return sorted(groups.values(), key=lambda group: -len(group.students))
