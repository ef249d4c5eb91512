"""What a student may be told at once: their work graded by the visible checks alone."""

from collections.abc import Mapping
from dataclasses import replace

from autograder.engine.assignment import Assignment, Master
from autograder.engine.prompts import prompts_of
from autograder.engine.steps import grade_files
from autograder.exercises.directives import added_tests
from autograder.model import Mark, Receipt, ReceiptLine, key_of
from autograder.sandbox.job import Sandbox
from autograder.sandbox.run import parse_cell
from course.matching.cells import MasterCell, Role


def visible_only(assignment: Assignment) -> Assignment:
    """Grading by this sends the sandbox nothing that students have not been given."""
    notebooks = {name: _as_released(master) for name, master in assignment.notebooks.items()}
    return replace(assignment, notebooks=notebooks, hidden=assignment.visible, for_receipts=True)


def _as_released(master: Master) -> Master:
    cells = [replace(cell, source=cell.released.source) for cell in master.cells]
    added = {cell.name: added_tests(cell.source) for cell in cells if cell.name in master.asked}
    return replace(master, cells=cells, added_tests=added, source={}, solved={})


def receipt_for(assignment: Assignment, sandbox: Sandbox, files: Mapping[str, bytes]) -> Receipt:
    """`assignment` comes from `visible_only`."""
    result = grade_files(assignment, sandbox, files)
    if result.refusal:
        return Receipt(refusal=result.refusal)
    prompts, lines = prompts_of(assignment.notebooks), []
    for name, master in assignment.notebooks.items():
        for cell in master.cells:
            if cell.points:
                title, mark = prompts[key_of(name, cell.name)].title, result.marks[name][cell.name]
                lines.append(_line(title, cell, mark, _is_telling(cell, master, assignment)))
    return Receipt(lines, result.repairs, cut_short=bool(result.stopped))


def _is_telling(cell: MasterCell, master: Master, assignment: Assignment) -> bool:
    """Does passing what is visible of this test say anything of its points?"""
    if exercise := master.asked.get(cell.name):
        return assignment.visible[exercise].shows_verdict
    return bool(parse_cell(cell.source))


def _line(title: str, cell: MasterCell, mark: Mark, is_telling: bool) -> ReceiptLine:
    points = cell.points or 0
    if cell.role is not Role.TEST:
        if mark.score is None:
            return ReceiptLine(title, points, "for a person", doubt=mark.doubt)
        return ReceiptLine(title, points, "blank", doubt=mark.doubt)
    if mark.score is None or (mark.score == points and not is_telling):
        return ReceiptLine(title, points, "untold", doubt=mark.doubt)
    if mark.score == points:
        return ReceiptLine(title, points, "passes", points)
    # A name that is missing then is only a consequence, and advice on it would mislead.
    report = "" if mark.doubt and "NameError" in mark.report else mark.report
    return ReceiptLine(title, points, "fails", mark.score, report, mark.doubt)
