"""An assignment as the grader needs it, made from `source/` by nbgrader's own preprocessors."""

import logging
import os
import shlex
from collections.abc import Iterable
from contextlib import chdir, suppress
from copy import deepcopy
from pathlib import Path
from typing import Any

import nbformat
from nbformat import NotebookNode
from nbgrader import preprocessors as steps
from nbgrader import utils
from nbgrader.nbgraderformat import SCHEMA_VERSION

from autograder.engine.assignment import Assignment, Master
from autograder.engine.repair.read import read_cell
from autograder.errors import UserError
from autograder.exercises.catalogue import Catalogue
from autograder.exercises.directives import KEEPS_RUNNING, added_tests, asked_by, expand
from autograder.exercises.kind import beside
from autograder.stock import HIDDEN
from autograder.store.cases import cases_of, catalogue_of
from autograder.store.files import files_of, given_files
from autograder.store.folder import Course
from course.checking.check import CHECKS, for_students
from course.checking.plain import dumps
from course.checking.suite import Suite
from course.disk import replace_file
from course.matching.cells import WRITTEN_STUB, MasterCell, Role, role_of


class ClearSolutions(steps.ClearSolutions):
    """nbgrader does not say in which cell the marks around a solution are wrong."""

    def preprocess_cell(self, cell: NotebookNode, resources: Any, index: int) -> tuple[Any, Any]:
        first_line = cell.source.strip().partition("\n")[0]
        try:
            return super().preprocess_cell(cell, resources, index)
        except RuntimeError as error:
            raise RuntimeError(f"in the cell that starts with {first_line!r}: {error}") from None


class KeepRunning(steps.NbGraderPreprocessor):
    """Outside a function, nbgrader's stub would stop Run All at the first open question."""

    def preprocess_cell(self, cell: NotebookNode, resources: Any, index: int) -> tuple[Any, Any]:
        if KEEPS_RUNNING in cell.metadata.get("tags", []):
            cell.source = cell.source.replace("\nraise NotImplementedError()", "")
            cell.source = cell.source.replace(" = ...\n# YOUR CODE HERE", " = ...")
        return cell, resources


SOLVED = [steps.IncludeHeaderFooter, steps.InstantiateTests, steps.LockCells, steps.ClearOutput]
BLANK: list[Any] = [ClearSolutions, KeepRunning, steps.CheckCellMetadata, steps.ComputeChecksums]
RELEASED = [steps.ClearHiddenTests, steps.ClearMarkScheme, steps.ComputeChecksums]
QUIET = logging.Logger("nbgrader", logging.CRITICAL)  # its errors are raised as well as logged


def master_files(course: Course, name: str) -> list[Path]:
    paths = sorted(course.path("source", name).glob("[!.]*.ipynb"))
    return [path for path in paths if not course.ignores(path.name)]


def saved_at(course: Course, name: str) -> object:
    """Changes when a master is saved, for a server that keeps what it has loaded."""
    return [(path.name, path.stat().st_mtime_ns) for path in master_files(course, name)]


def load_notebooks(course: Course, name: str) -> dict[str, Master]:
    """In any language, since people can mark what mlcourse can't run."""
    course.require(name)
    catalogue, notebooks = catalogue_of(course), {}
    for path in master_files(course, name):
        try:
            source = nbformat.reads(path.read_text("utf-8-sig"), as_version=4)
            _require_current_schema(source, path)
            with beside(path.parent):
                expand(source, name, catalogue)
            notebooks[path.stem] = _notebook(course, path, source)
        except UserError:
            raise
        except Exception as error:
            cause = getattr(error.__context__, "message", None) or error
            raise UserError(f"{path} is not a valid master: {cause}") from error
    if not notebooks:
        raise UserError(f"{course.path('source', name)} has no notebook.")
    return notebooks


def finished_masters(course: Course, names: Iterable[str]) -> dict[str, dict[str, Master]]:
    """The notebooks of those assignments that load. An unfinished draft holds nothing up."""
    masters = {}
    for name in names:
        with suppress(UserError):
            masters[name] = load_notebooks(course, name)
    return masters


def load_assignment(course: Course, name: str) -> Assignment:
    course.vet_settings()
    notebooks, catalogue = load_notebooks(course, name), catalogue_of(course)
    for title, master in notebooks.items():
        _require_python(title, master)
    visible, hidden = {}, {}
    for exercise, home in _homes(name, notebooks, catalogue).items():
        with beside(course.path("source", name)):
            cases = cases_of(course, catalogue, home, exercise)
        visible[exercise], hidden[exercise] = cases.visible, cases.hidden
    files = {file: path.read_bytes() for file, path in given_files(course, name).items()}
    checks = {CHECKS: _checks(course, notebooks, visible)} if visible else {}
    return Assignment(name, notebooks, files | checks, visible, hidden)


def solution_files(course: Course, assignment: Assignment) -> dict[str, bytes]:
    """The instructor's own work, as if a student had handed it in."""
    source = files_of(course, "source", assignment.name).items()
    editable = {file: path.read_bytes() for file, path in source if file not in assignment.files}
    return editable | assignment.copy("solved")


def _checks(course: Course, notebooks: dict[str, Master], visible: dict[str, Suite]) -> bytes:
    points = {
        notebook.asked.get(cell.name): cell.points
        for notebook in notebooks.values()
        for cell in notebook.cells
    }
    seconds = course.config.Limits.get("exercise_seconds")
    checks = {name: for_students(suite, points[name], seconds) for name, suite in visible.items()}
    return dumps(checks).encode()


def save_hidden_cases(course: Course, assignment: Assignment) -> None:
    """Put them where stock nbgrader's runs find them."""
    for notebook in assignment.notebooks.values():
        for cell in notebook.cells:
            if name := notebook.asked.get(cell.name):
                path = course.root / HIDDEN.format(assignment=assignment.name, exercise=name)
                content = dumps([cell.points, assignment.hidden[name]]).encode()
                if not path.exists() or path.read_bytes() != content:
                    path.parent.mkdir(parents=True, exist_ok=True)
                    replace_file(path, content)


def _homes(name: str, notebooks: dict[str, Master], catalogue: Catalogue) -> dict[str, str]:
    """The exercises that the assignment asks, each with the assignment that defines it."""
    homes = {}
    for notebook in notebooks.values():
        for cell in notebook.solved["cells"]:
            if role_of(cell.metadata) is Role.TEST and (asked := asked_by(cell)):
                homes[asked.name] = catalogue.home(asked.name, name, asked.defined_in)
    return homes


def _require_python(title: str, master: Master) -> None:
    about = master.source["metadata"]
    language = about.get("kernelspec", {}).get("language")
    language = language or about.get("language_info", {}).get("name", "python")
    if language.lower() != "python":
        raise UserError(
            f"{title}.ipynb is written in {language}, and mlcourse runs only Python. "
            "Use `nbgrader autograde` for it."
        )


def _require_current_schema(notebook: NotebookNode, path: Path) -> None:
    for cell in notebook.cells:
        if "nbgrader" not in cell.metadata:
            continue
        version = cell.metadata.nbgrader.get("schema_version", 0)
        if version < SCHEMA_VERSION:
            raise UserError(
                f"{path.name} was made with an older nbgrader (schema {version}). "
                f"Run `nbgrader update {shlex.quote(os.path.relpath(path))}`."
            )
        if version > SCHEMA_VERSION:
            raise UserError(
                f"{path.name} was made with a newer nbgrader (schema {version}) than the one "
                f"installed, which reads schema {SCHEMA_VERSION}."
            )


def _require_current_borders(course: Course) -> None:
    """The header and the footer become part of every master."""
    for part in ("header", "footer"):
        if file := course.config.IncludeHeaderFooter.get(part):
            border = nbformat.read(course.root / file, as_version=4)
            _require_current_schema(border, course.root / file)


def _notebook(course: Course, path: Path, source: NotebookNode) -> Master:
    stages, resources = [source], {"metadata": {"path": str(path.parent)}}
    _require_current_borders(course)
    config = deepcopy(course.config)
    if any(map(asked_by, source.cells)):  # a plain nbgrader master is released as nbgrader would
        config.ClearSolutions.setdefault("text_stub", WRITTEN_STUB)
    for stage in (SOLVED, BLANK, RELEASED):
        notebook = deepcopy(stages[-1])
        with chdir(course.root):  # where a header's path starts from
            for step in stage:
                preprocessor = step(config=config, log=QUIET)
                notebook = preprocessor(notebook, resources)[0]
        stages.append(notebook)
    cells = [
        MasterCell(
            role_of(blank.metadata),
            read_cell(released),
            blank.source,
            read_cell(solved),
            blank.metadata,
        )
        for solved, blank, released in zip(*(stage.cells for stage in stages[1:]), strict=True)
    ]
    asked, added = {}, {}
    for cell, solved in zip(cells, stages[1].cells, strict=True):
        if cell.role is Role.TEST and (exercise := asked_by(solved)):
            asked[cell.name] = exercise.name
            added[cell.name] = added_tests(cell.source)
    return Master(cells, source, stages[1], _without_remains(stages[3]), asked, added)


def _without_remains(notebook: NotebookNode) -> Any:
    """nbgrader leaves in a solution's pictures and the state of widgets."""
    notebook.metadata.pop("widgets", None)
    for cell in notebook.cells:
        cell.metadata.pop("mlcourse", None)
        if utils.is_solution(cell):
            for name in [name for name in cell.get("attachments", {}) if name not in cell.source]:
                del cell.attachments[name]
    return notebook
