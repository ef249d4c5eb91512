"""Follow-through credit: a slip in one exercise is not charged again in those that call it.

The run that judges this is the only one to hold the instructor's answers. So nothing leaves it but
scores and the names of failed properties: no output, error, value, file or advice.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from autograder.engine.copy import Copy, CopyCell, work_for
from autograder.engine.execute import Setup, execute_with_right_answers
from autograder.engine.scoring.needs import needed_names
from autograder.engine.scoring.score import score_exercise
from autograder.model import Mark

UNFINISHED = "it could not be judged again with right versions of the exercises that it uses"


def follow_through(copy: Copy, marks: Mapping[str, Mark], setup: Setup) -> dict[str, Mark]:
    marks, cells, asked = dict(marks), copy.cells, setup.master.asked
    failed = {
        at: asked[cell.name]
        for at, cell in enumerate(cells)
        if cell.name in asked and (marks[cell.name].failed or marks[cell.name].score != cell.points)
    }
    causes = {at: used for at in failed if (used := _failed_ones_used(cells, at, failed, setup))}
    if not causes:
        return marks
    if not setup.sandbox.may_hold_answers:
        for name in (cells[at].name for at in causes):
            marks[name] = replace(marks[name], doubt=marks[name].doubt or UNFINISHED)
        return marks
    for at, test in execute_with_right_answers(copy, setup, causes, failed).items():
        first, worth = marks[test.name], test.points or 0
        second = score_exercise(test, worth, failed[at], setup.assignment)
        if (second.score or 0) > (first.score or 0):
            marks[test.name] = _credited(first, second.score or 0, second.failed, worth, causes[at])
        elif test.stop and test.stop.unsure:
            marks[test.name] = replace(first, doubt=first.doubt or UNFINISHED)
    return marks


def _failed_ones_used(
    cells: Sequence[CopyCell], at: int, failed: Mapping[int, str], setup: Setup
) -> list[str]:
    """The earlier exercises that may be to blame for what the test at `at` took off."""
    earlier = [name for above, name in failed.items() if above < at]
    if not earlier or not cells[at].points or not setup.assignment.hidden[failed[at]].builds_on:
        return []
    if all(answer.untouched for answer in work_for(cells, at)):
        return []
    needed = needed_names(cells, at)
    return [name for name in earlier if name in needed]


def _credited(
    first: Mark, score: float, failed: list[str], worth: float, causes: Collection[str]
) -> Mark:
    gained = round(score - (first.score or 0), 2)
    note = (
        f"Follow-through credit: this answer uses your {', '.join(causes)}. With right code in "
        f"place of that, it earns {score:g} of {worth:g}. You get those points, so that no mistake "
        "costs you twice."
    )
    if score == worth:
        return Mark(score, first.answer, report=note, follow_through=gained)
    report = f"{note}\nWith your own code:\n{first.report}"
    return replace(first, score=score, failed=failed, report=report, follow_through=gained)
