"""One page on the whole term, and on who is falling behind."""

import statistics
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from autograder.pages import render, save_page
from autograder.reports.report import STRUGGLING
from autograder.reports.term import Column, Part, Row, State, load_term
from autograder.store.folder import Course
from autograder.times import course_zone, now, spelled


@dataclass(frozen=True)
class Progress:
    """A student's work that is graded or missing. What still waits is not held against them."""

    row: Row
    share: float | None  # of the points
    behind: str  # why, if they are


@dataclass(frozen=True)
class Summary:
    column: Column
    counts: Counter[State]
    median: float | None  # of the final scores


def write_term_report(
    course: Course, path: Path | None = None, without: Collection[str] = ()
) -> Path:
    term, zone = load_term(course, without), course_zone(course.config)
    everyone = [progress(row) for row in term.rows]
    page = render(
        "term.html",
        term=term,
        everyone=everyone,
        behind=sorted((one for one in everyone if one.behind), key=lambda one: one.share or 0),
        summaries=[
            _summary(column, [row.parts[at] for row in term.rows])
            for at, column in enumerate(term.columns)
        ],
        states=list(State),
        dates={column.name: spelled(column.due, zone) for column in term.columns if column.due},
        written=spelled(now(), zone),
    )
    # In a folder of its own, since an assignment may be called anything.
    return save_page(path or course.root / "reports" / "term" / "index.html", page)


def progress(row: Row) -> Progress:
    settled = [
        part
        for part in row.parts
        if part.state in (State.GRADED, State.MISSING) and part.column.points
    ]
    if not settled:
        return Progress(row, None, "")
    share = _share(settled)
    if share < STRUGGLING:
        return Progress(row, share, "under half overall")
    if all(_share([part]) < STRUGGLING for part in settled[-2:]):
        return Progress(row, share, "under half on the last two")
    return Progress(row, share, "")


def _share(parts: list[Part]) -> float:
    return sum(part.score or 0 for part in parts) / sum(part.column.points for part in parts)


def _summary(column: Column, parts: list[Part]) -> Summary:
    scores = [part.score for part in parts if part.score is not None]
    median = statistics.median(scores) if scores else None
    return Summary(column, Counter(part.state for part in parts), median)
