"""The term's grades as CSV. A number stands in an assignment's cell or the total only if final."""

from collections.abc import Collection

from autograder.errors import UserError
from autograder.inert import as_csv, for_spreadsheet
from autograder.reports.export import Export, as_number
from autograder.reports.reconcile import account_without_sheet, still_open
from autograder.reports.term import Row, State, Term, load_term
from autograder.store.folder import Course


def export_term(
    course: Course,
    zero_missing: bool = False,
    ignore: Collection[str] = (),
    without: Collection[str] = (),
) -> Export:
    term = load_term(course, without)
    if ignore:
        _ignore(course, term, ignore)
        term = load_term(course, without)
    if zero_missing:
        _require_all_accounted_for(course, term)
    titles = [for_spreadsheet(column.name) for column in term.columns]
    header = ["student_id", "name", *titles, "total", "max_total", "so_far", "max_so_far", "note"]
    lines = [_line(row, zero_missing) for row in term.rows]
    final = sum(not line[-1] for line in lines)
    counted = ", ".join(f"{column.name} (out of {column.points:g})" for column in term.columns)
    notes = [f"Counted: {counted}."]
    if term.left_out:
        notes.append(f"Not counted: {', '.join(term.left_out)}.")
    notes.append(f"Final totals: {final} of {len(lines)}.")
    for column in term.columns:
        notes += [f"{column.name}: {line}" for line in still_open(course, column.name)]
    return Export(as_csv([header, *lines]), notes)


def _line(row: Row, zero_missing: bool) -> list[str]:
    scores, waiting = [], []
    so_far = max_so_far = 0.0
    for part in row.parts:
        score = 0 if zero_missing and part.state == State.MISSING else part.score
        scores.append(score)
        if score is None:
            waiting.append(f"{part.column.name}: {part.state}")
        else:
            so_far += score
            max_so_far += part.column.points
    total = None if waiting else so_far
    max_total = sum(part.column.points for part in row.parts)
    return [
        for_spreadsheet(row.student_id),
        for_spreadsheet(row.name),
        *map(as_number, [*scores, total, max_total, so_far, max_so_far]),
        for_spreadsheet("; ".join(waiting)),
    ]


def _ignore(course: Course, term: Term, keys: Collection[str]) -> None:
    """Each key is ignored in the assignments that have work of that name."""
    found = {}
    for column in term.columns:
        theirs = {key.casefold() for key in [*column.unclaimed, *course.submitters(column.name)]}
        found[column.name] = [key for key in keys if key.casefold() in theirs]
    for key in keys:
        if not any(key in some for some in found.values()):
            raise UserError(f"There is no {key!r} to ignore in any assignment that counts.")
    students = {row.student_id for row in term.rows}
    for name, some in found.items():
        if some:
            account_without_sheet(course, name, students, some, zero_missing=False)


def _require_all_accounted_for(course: Course, term: Term) -> None:
    """Each assignment that would get a 0 passes the check that its own export has."""
    students = {row.student_id for row in term.rows}
    for at, column in enumerate(term.columns):
        if any(row.parts[at].state == State.MISSING for row in term.rows):
            try:
                account_without_sheet(course, column.name, students, (), zero_missing=True)
            except UserError as error:
                raise UserError(f"{column.name}: {error}") from error
