"""A mark for each cell that carries points: its score, any doubt, and the work that it judged."""

import ast
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from types import CodeType

from autograder.digests import digest
from autograder.engine.assignment import Assignment, Master
from autograder.engine.copy import Copy, CopyCell, added_below, scored, work_for
from autograder.engine.scoring.blank import doubt_blank
from autograder.engine.scoring.fault import find_fault
from autograder.engine.scoring.overlooked import doubt_test
from autograder.engine.scoring.score import score_exercise, score_test, tell_verdict
from autograder.engine.scoring.whose_doing import doubt_loss
from autograder.model import Mark
from autograder.sandbox.run import NOT_PYTHON, parse_cell
from course.checking.explain import knock_on
from course.matching.cells import Role


def mark_copy(copy: Copy, master: Master, assignment: Assignment) -> dict[str, Mark]:
    """The marks of a copy that has run, by grade id."""
    cells = copy.cells
    marks: dict[str, Mark] = {}
    for at, master_cell in scored(cells):
        worth = master_cell.points or 0
        exercise = master.asked.get(master_cell.name)
        if exercise:
            mark = score_exercise(cells[at], worth, exercise, assignment)
            if mark.fingerprint:  # it is wrong, and no known mistake says why
                mark = replace(mark, report=mark.report + _knock_on(cells, at, marks))
        elif master_cell.role is Role.TEST:
            # Once a hidden test has run, any error's message may quote it.
            above = [cell for cell in cells[: at + 1] if cell.name not in master.asked]
            discreet = any(cell.has_hidden_code for cell in above)
            test_code = f"{assignment.helpers}\n{master_cell.source}"
            mark = score_test(cells[at], worth, test_code, discreet)
        elif master_cell.role is Role.ANSWER and cells[at].untouched:
            doubt = doubt_blank(copy, at, assignment.superseded)
            mark = Mark(0, doubt=doubt, report="No answer was given.")
        else:
            mark = Mark(None)  # a person marks it

        if mark.score != worth:
            mark = replace(mark, doubt=_first_doubt(copy, at, mark, exercise))
            if master_cell.role is Role.TEST:
                mark = replace(mark, fault=find_fault(cells, at))
        if exercise:  # only now, since doubts go by the report that the student saw
            visible, hidden = assignment.visible[exercise], assignment.hidden[exercise]
            mark = tell_verdict(mark, cells[at], visible, hidden)
        marks[master_cell.name] = replace(mark, answer=answer_digest(cells, at))
    return marks


def _first_doubt(copy: Copy, at: int, mark: Mark, exercise: str | None) -> str | None:
    """Why a person should look at a cell that did not earn all of its points."""
    if mark.doubt:
        return mark.doubt
    if copy.cells[at].role is Role.TEST:
        if doubt := doubt_loss(copy.cells, at, mark, exercise):
            return doubt
        if doubt := doubt_test(copy, at):
            return doubt
    return copy.guess


def _knock_on(cells: Sequence[CopyCell], at: int, earlier: Mapping[str, Mark]) -> str:
    """A further line for the report, if the answer uses an earlier exercise that failed."""
    code = _compiled(work_for(cells, at))
    return knock_on(code, earlier, fails=lambda name: bool(earlier[name].failed))


def _compiled(answers: Sequence[CopyCell]) -> Iterator[CodeType]:
    """Only to be read: students' code never runs in this process."""
    for answer in answers:
        module = ast.Module(parse_cell(answer.code) or [], type_ignores=[])
        with suppress(*NOT_PYTHON):
            with warnings.catch_warnings(action="ignore"):
                code = compile(module, "<answer>", "exec")
            yield code


def answer_digest(cells: Sequence[CopyCell], at: int) -> str:
    """Changes when the work that earns this cell's points does. Gradebooks store it."""
    work = work_for(cells, at) if cells[at].points else []
    if work and cells[at].role is Role.ANSWER:
        work += [cell for cell in added_below(cells, at) if cell.content.text]
    words = digest([(cell.content.text, cell.content.attachments) for cell in work])
    indents = [cell.content.layout for cell in work if cell.content.kind == "code"]
    if not indents:
        return words
    return f"{words}:{digest(indents)[:16]}"
