"""Prove an assignment before students get it: look for slips, and grade its own solution."""

import re
from collections.abc import Iterator
from functools import partial

from autograder.engine.assignment import Assignment
from autograder.engine.pool import spread
from autograder.engine.steps import grade_files
from autograder.errors import UserError
from autograder.exercises.catalogue import Catalogue
from autograder.exercises.definition import Exercise
from autograder.exercises.directives import outdated
from autograder.exercises.kind import beside
from autograder.exercises.tiny import tiny_case
from autograder.model import Mark, Result
from autograder.policy.rubrics import items_without_points, split_rubric
from autograder.sandbox.job import Sandbox
from autograder.sandbox.launch import cannot_confine
from autograder.store.files import read_files
from autograder.store.folder import Course
from autograder.store.limits import sandbox_for
from autograder.tables import shown
from course.matching.cells import MasterCell, Role

IMPORTS_CHECK = re.compile(r"from course\S* import (\([^)]*|.*)(\bcheck\b|\*)")


def prove(course: Course, assignments: list[Assignment]) -> list[str]:
    """Grade the instructor's solution and the blank notebook, as a student's would be."""
    sandbox = sandbox_for(course, unconfined=bool(cannot_confine()))  # this code is our own
    copies = []
    for assignment in assignments:
        source = read_files(course, "source", assignment.name)
        for version in ("solved", "released"):
            files = source | assignment.copy(version)
            copies.append(((assignment.name, version), (assignment, files)))
    graded = dict(spread(partial(_grade, sandbox), copies))

    faults, notes = [], []
    for assignment in assignments:
        solved, blank = graded[assignment.name, "solved"], graded[assignment.name, "released"]
        for name, notebook in assignment.notebooks.items():
            for cell in notebook.cells:
                if cell.role is not Role.TEST or not cell.points:
                    continue
                test, is_exercise = f"{assignment.name}, {cell.name}", cell.name in notebook.asked
                mark = solved.marks[name][cell.name]
                if mark.score != cell.points:
                    if is_exercise or not mark.score:
                        faults.append(_shortfall(test, mark, cell.points))
                    else:  # an instructor's own test may give partial credit
                        notes.append(_shortfall(test, mark, cell.points))
                if for_nothing := blank.marks[name][cell.name].score:
                    said = f"{test}: the blank notebook earns {for_nothing:g}."
                    if is_exercise:
                        faults.append(said)
                    else:
                        notes.append(said)
    if faults:
        raise UserError("Nothing was released.\n  " + "\n  ".join(faults))
    return notes


def _grade(sandbox: Sandbox, copy: tuple[Assignment, dict[str, bytes]]) -> Result:
    assignment, files = copy
    return grade_files(assignment, sandbox, files)


def _shortfall(test: str, mark: Mark, points: float) -> str:
    said = f"{test}: your solution earns {mark.score or 0:g} of {points:g}."
    said = " ".join(filter(None, [said, mark.doubt, mark.report]))
    if "NameError" in said:
        said += (
            "\n  Your solution runs in the notebook, as a student's does. Define or import that "
            "name in a cell above it, even if your file in exercises/ has it."
        )
    return said


def slips(course: Course, assignment: Assignment) -> Iterator[str]:
    """What grading the solution would not show."""
    catalogue = Catalogue(course.root)
    for name, notebook in assignment.notebooks.items():
        if notebook.asked and not any(IMPORTS_CHECK.search(s.source) for s in notebook.cells):
            raise UserError(
                f"Nothing was released. Students' checks in {name}.ipynb need a cell above them "
                "with `from course import check`."
            )
        if directives := outdated(notebook.source["cells"], assignment.name, catalogue):
            raise UserError(
                f"Nothing was released. In {name}.ipynb you edited the cell made by "
                f"`{'` and `'.join(directives)}`, and its definition has changed since. To get the "
                "new text, copy your edits elsewhere and empty the cell. To keep yours for good, "
                "remove `mlcourse` from the cell's metadata."
            )
        for cell in notebook.cells:
            yield from _rubric_slips(assignment.name, cell)
    for name, exercise in catalogue.own(assignment.name).items():
        if name not in assignment.visible:
            yield f"{assignment.name}: {name} is left out: no cell has %ask for it."
        elif isinstance(exercise, Exercise):
            _refuse_tiny_results(course, assignment, exercise)


def _refuse_tiny_results(course: Course, assignment: Assignment, exercise: Exercise) -> None:
    with beside(course.path("source", assignment.name)):
        case = tiny_case(exercise, assignment.visible[exercise.name])
    if case:
        raise UserError(
            f"Nothing was released. {exercise.name}: the result for {case.about!r} is within the "
            "tolerance of 0, so any tiny answer would pass. Draw a case with a larger result, or "
            'compare logarithms: view=Formula("lambda answer, **_: np.log(answer)").'
        )


def _rubric_slips(assignment: str, cell: MasterCell) -> Iterator[str]:
    if cell.role not in (Role.ANSWER, Role.TASK):
        return
    where, is_code = f"{assignment}, {cell.name}", cell.solved.kind == "code"
    public = split_rubric(cell.released.source, is_code)[1]
    if public and cell.role is Role.ANSWER and "not-secret" not in cell.metadata.get("tags", []):
        raise UserError(
            f"Nothing was released. {where}: students would see the rubric. Move it between the "
            "SOLUTION markers, or tag the cell `not-secret` if they may see it."
        )
    for text in items_without_points(cell.solved.source, is_code):
        yield f"{where}: the rubric's item {shown(text)} has no points. Write it as `- 1: text`."
