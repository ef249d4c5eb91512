"""Writes the bonus into nbgrader's gradebook as extra credit, beside any that a TA gave."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from autograder.competition.bonus.points import Award, Bonus
from autograder.errors import UserError
from autograder.model import GradebookRow, Work
from autograder.store.bonus import load_shares, save_shares
from autograder.store.book import open_book
from autograder.store.folder import Course


def write_credit(
    course: Course, assignment: str, competition: str, awards: Sequence[Award]
) -> list[str]:
    """Bring each student's bonus to what `awards` say, and report what that changed."""
    cell = course.settings(Bonus).cell
    due = {student: award.points for award in awards for student in award.students if award.points}
    with course.locked(), open_book(course, assignment) as book:
        home = next((question for question in book.questions if question.name == cell), None)
        if home is None:
            raise UserError(
                f"{assignment} has no test cell with the grade id {cell!r}. Add one that is worth "
                "0 points, or name another in c.Bonus.cell."
            )
        with book.editing(with_folders=False) as works:
            _share_in_groups(due, book.groups.members.values(), works)
            given, shares, changed = load_shares(book.session, competition), {}, 0
            for student, work in works.items():
                for key, row in work.entries.items():
                    old = given.get(row.id, 0)
                    new = due.pop(student, 0) if key == home.key else 0
                    if new != old:
                        work.entries[key] = _with_share(row, old, new)
                        changed += 1
                    if new:
                        shares[row.id] = new
                        if not home.max_score and row.auto_score is None:
                            # Or nbgrader would ignore the extra credit.
                            work.entries[key] = replace(work.entries[key], auto_score=0)
            save_shares(book.session, competition, shares)
    report = [f"Changed {changed} grades of {assignment}."]
    if due:
        report.append(f"No graded work to add the bonus to, so far: {', '.join(sorted(due))}.")
    return report


def _share_in_groups(
    due: dict[str, float], groups: Iterable[list[str]], works: Mapping[str, Work]
) -> None:
    """A group shares a grade, so its best bonus goes to the members whose work was graded."""
    for members in groups:
        best = max(due.pop(student, 0) for student in members)
        if best:
            graded = [student for student in members if works[student].entries]
            due |= dict.fromkeys(graded or members, best)


def _with_share(row: GradebookRow, old: float, new: float) -> GradebookRow:
    total = row.extra_credit or 0
    # A TA who has already struck out the old bonus did not mean it as a penalty.
    return replace(row, extra_credit=round(max(total - old + new, min(total, 0)), 4))
