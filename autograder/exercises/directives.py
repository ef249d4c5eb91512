"""Turn the directives in a notebook into nbgrader cells.

A code cell that holds only a directive is replaced:

    %ask pairwise_distances                an answer cell and its test cell
    %show solutions.descent.descend ...    the source of these functions
    %written why_scale 4                   a written answer; the lines below are the model answer
    %plot residuals 3                      a figure for a person to mark; below it, the model code
    %bonus                                 the zero-point cell that holds the competition's bonus

Cells made by `%ask` and `%show` remember it, and follow their definition when it changes. What
an instructor has typed into one is never erased. A test cell's metadata says which exercise it
stands for, and for which assignment that was defined, so that its notebook can move.
"""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell

from autograder.digests import digest
from autograder.errors import UserError
from autograder.exercises.catalogue import Catalogue
from autograder.exercises.definition import source_of
from autograder.exercises.kind import Piece, with_markers

DIRECTIVES = ("%ask", "%show", "%written", "%plot", "%bonus")
POINTS = re.compile(r"\d+\.?\d*|\.\d+")
KEEPS_RUNNING = "keeps-running"  # the tag of an answer cell whose stub raises no error
HIDDEN_TEST = """{check}
### BEGIN HIDDEN TESTS
from autograder.stock import hidden_points
hidden_points("{assignment}", "{name}", {name})
### END HIDDEN TESTS"""
GENERATED_LINES = ("check(", "#", "from autograder", "hidden_points(")  # how each of those starts
STOCK_CALL = re.compile(r"""(?m)^hidden_points\(["'](?P<assignment>.*?)["'], *["'](?P<name>\w+)""")


@dataclass(frozen=True)
class Asked:
    name: str
    defined_in: str  # an assignment


def asked_by(cell: NotebookNode) -> Asked | None:
    """The exercise that a test cell stands for, if it stands for one."""
    made = cell.metadata.get("mlcourse", {})
    if "defined_in" in made:
        return Asked(made["directive"].split()[1], made["defined_in"])
    # The metadata of a cell from mlcourse 0.1.0, or of one written by hand, does not say.
    if call := STOCK_CALL.search(cell.source):
        return Asked(call["name"], call["assignment"])
    return None


def added_tests(source: str) -> str:
    """What the instructor added to an exercise's test cell. Its lines keep their numbers."""
    lines = source.split("\n")
    return "\n".join("" if line.startswith(GENERATED_LINES) else line for line in lines)


def expand(notebook: NotebookNode, assignment: str, catalogue: Catalogue) -> None:
    maker, cells = _Maker(assignment, catalogue, notebook.cells), []
    for cell in notebook.cells:
        if "mlcourse" in cell.metadata:
            _follow_definition(cell, maker.again(cell), assignment)
            _require_its_call(cell)
            cells.append(cell)
        elif cell.cell_type == "code" and cell.source.strip().startswith(DIRECTIVES):
            cells += maker.cells(cell.source.strip())
        else:
            cells.append(cell)
    notebook.cells = cells
    if notebook.nbformat_minor < 5:  # cells had no ids before format 4.5
        for cell in cells:
            cell.pop("id", None)


def outdated(cells: Sequence[NotebookNode], assignment: str, catalogue: Catalogue) -> list[str]:
    """The directives of those expanded cells that were edited, and whose definition has changed."""
    maker = _Maker(assignment, catalogue, cells)
    return [
        cell.metadata.mlcourse.directive
        for cell in cells
        if "mlcourse" in cell.metadata
        and cell.metadata.mlcourse.built != maker.again(cell).metadata.mlcourse.built
    ]


def _follow_definition(cell: NotebookNode, fresh: NotebookNode, assignment: str) -> None:
    built = cell.metadata.mlcourse.built
    if not cell.source.strip():  # how an instructor asks for the definition's text again
        cell.source = fresh.source
    if built == fresh.metadata.mlcourse.built:
        if "defined_in" in cell.metadata.mlcourse:  # the same definition may have a new home
            cell.metadata.mlcourse = fresh.metadata.mlcourse
        return
    role = {key: value for key, value in fresh.metadata.items() if key != "mlcourse"}
    if "points" in role.get("nbgrader", {}):
        # A test cell takes only its points and the assignment's name from the definition.
        call = STOCK_CALL.search(cell.source)
        as_made = _naming(call["assignment"], fresh.source) if call else fresh.source
        if _fingerprint(as_made, role) != built:
            cell.metadata.setdefault("nbgrader", role["nbgrader"])
            cell.metadata.nbgrader.points = role["nbgrader"]["points"]
        cell.source = _naming(assignment, cell.source)
        if "defined_in" not in cell.metadata.mlcourse and not _calls_for_its_exercise(cell):
            del fresh.metadata.mlcourse["defined_in"]  # an older cell, rewritten: its text decides
    elif _fingerprint(cell.source, role) == built:  # nobody has edited it
        cell.source = fresh.source
    elif cell.source != fresh.source:
        return  # both have changed, and only a person can merge them: see `outdated`
    cell.metadata.mlcourse = fresh.metadata.mlcourse


def _calls_for_its_exercise(test: NotebookNode) -> bool:
    call = STOCK_CALL.search(test.source)
    return call is not None and call["name"] == test.metadata.mlcourse.directive.split()[1]


def _require_its_call(cell: NotebookNode) -> None:
    """We go by the metadata and stock nbgrader by the text, so the two must agree."""
    if "defined_in" in cell.metadata.mlcourse and not _calls_for_its_exercise(cell):
        raise UserError(
            f"The test cell made by `{cell.metadata.mlcourse.directive}` no longer calls "
            "hidden_points for that exercise. Empty the cell to get its text back, or remove "
            "`mlcourse` from its metadata to make it a test of your own."
        )


def _naming(assignment: str, test: str) -> str:
    """The test, with its call pointed at the hidden cases that are saved for this assignment."""
    call = STOCK_CALL.search(test)
    if call is None:
        return test
    return test[: call.start("assignment")] + assignment + test[call.end("assignment") :]


def _fingerprint(source: str, metadata: Mapping[str, Any]) -> str:
    """Masters store this, so it must stay as it is."""
    return digest(json.dumps([source, metadata]).encode())[:8]


class _Maker:
    """Makes the cells of one notebook's directives."""

    def __init__(
        self, assignment: str, catalogue: Catalogue, cells: Sequence[NotebookNode]
    ) -> None:
        self.assignment = assignment
        self.catalogue = catalogue
        self.defined_in = {asked.name: asked.defined_in for asked in map(asked_by, cells) if asked}

    def again(self, cell: NotebookNode) -> NotebookNode:
        made = cell.metadata.mlcourse
        for fresh in self.cells(made.directive):
            if fresh.metadata.mlcourse.part == made.part:
                return fresh
        raise UserError(
            f"`{made.directive}` no longer has options. Delete the cell that lists them."
        )

    def cells(self, text: str) -> list[NotebookNode]:
        directive, _, rest = text.partition("\n")
        match directive.split(), rest:
            case ["%ask", name], "":
                return self._ask(directive, name)
            case ["%show", *names], "" if names:
                shown = new_code_cell("\n\n\n".join(map(self._source, names)))
                return _following(directive, [shown])
            case ["%written", name, worth], answer if POINTS.fullmatch(worth):
                role = _role(name, grade=True, solution=True, points=float(worth))
                return [new_markdown_cell(answer.strip(), metadata=role)]
            case ["%plot", name, worth], code if code and POINTS.fullmatch(worth):
                role = _role(name, grade=True, solution=True, points=float(worth))
                source = with_markers([Piece(code.strip("\n"), is_answer=True)])
                return [new_code_cell(source, metadata=role | {"tags": [KEEPS_RUNNING]})]
            case ["%bonus"], "":
                note = "# Bonus points from the competition are recorded on this cell."
                role = _role("bonus", grade=True, locked=True, points=0)
                return [new_code_cell(note, metadata=role)]
        raise UserError(
            f"{directive}: write `%ask NAME`, `%show MODULE.NAME`, `%written NAME POINTS`, "
            "`%plot NAME POINTS` with the model code below it, or `%bonus`, in a cell of its own."
        )

    def _ask(self, directive: str, name: str) -> list[NotebookNode]:
        home = self.catalogue.home(name, self.assignment, self.defined_in.get(name))
        exercise = self.catalogue.of(home)[name]
        answer = new_code_cell(
            exercise.answer_cell(), metadata=_role(f"{name}_answer", solution=True)
        )
        if exercise.keeps_running:
            answer.metadata.tags = [KEEPS_RUNNING]
        test = new_code_cell(
            HIDDEN_TEST.format(check=exercise.check_call, name=name, assignment=self.assignment),
            metadata=_role(name, grade=True, locked=True, points=exercise.points),
        )
        wording = [new_markdown_cell(text)] if (text := exercise.wording()) else []
        _following(directive, [answer, test, *wording])  # every kind's first two parts are alike
        test.metadata.mlcourse.defined_in = home
        return [*wording, answer, test]

    def _source(self, name: str) -> str:
        try:
            return source_of(self.catalogue.edition.resolve(name))
        except (ImportError, AttributeError, ValueError, TypeError) as error:
            raise UserError(f"%show {name}: {error}") from error


def _following(directive: str, cells: list[NotebookNode]) -> list[NotebookNode]:
    """Note in the cells what made them, and how they were then."""
    for part, cell in enumerate(cells):
        built = _fingerprint(cell.source, cell.metadata)
        cell.metadata.mlcourse = {"directive": directive, "part": part, "built": built}
    return cells


def _role(grade_id: str, **fields: Any) -> dict[str, Any]:
    flags = dict.fromkeys(["grade", "solution", "locked", "task"], False)
    return {"nbgrader": {**flags, "grade_id": grade_id, "schema_version": 3, **fields}}
