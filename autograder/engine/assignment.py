"""All that a submission is graded against. It is plain data, so it can travel to other machines."""

import json
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal

from autograder.digests import digest
from autograder.model import Mark
from autograder.sandbox.job import Calls
from course.checking.plain import dumps
from course.checking.suite import Suite
from course.matching.cells import MasterCell, Role


@dataclass(frozen=True)
class Master:
    """One of the instructor's notebooks."""

    cells: list[MasterCell]
    source: dict[str, Any]  # the file in source/, with its directives expanded
    solved: dict[str, Any]  # the same, with its header and footer
    released: dict[str, Any]
    asked: dict[str, str]  # by test cell, the exercise that it stands for, if any
    added_tests: dict[str, str]  # and what the instructor wrote in that cell besides


@dataclass(frozen=True)
class Assignment:
    name: str
    notebooks: dict[str, Master]
    files: dict[str, bytes]
    visible: dict[str, Suite]
    hidden: dict[str, Suite]
    superseded: frozenset[str] = frozenset()  # digests of cells and files that were once given
    for_receipts: bool = False  # then no hidden case and no answer of the instructor's is run

    def copy(self, version: Literal["solved", "released"]) -> dict[str, bytes]:
        """The instructor's or the blank notebooks, as if they had been handed in."""
        notebooks = self.notebooks.items()
        return {
            f"{name}.ipynb": json.dumps(getattr(nb, version)).encode() for name, nb in notebooks
        }

    @cached_property
    def calls(self) -> dict[str, tuple[Calls, Calls]]:
        """By exercise, the steps that run its visible and its hidden cases."""
        return {
            name: (_calls(self.visible[name]), _calls(self.hidden[name])) for name in self.hidden
        }

    @cached_property
    def judged(self) -> dict[tuple[str, float, str, str], Mark]:
        """The marks given so far, by exercise, points, and the digests of the two replies."""
        return {}

    @cached_property
    def helpers(self) -> str:
        """The instructor's code that any test may call."""
        cells = [cell for notebook in self.notebooks.values() for cell in notebook.cells]
        code = [
            cell.source for cell in cells if cell.role is not Role.ANSWER and cell.solved.functions
        ]
        modules = [c.decode(errors="replace") for n, c in self.files.items() if n.endswith(".py")]
        return "\n".join(code + modules)

    @cached_property
    def digest(self) -> str:
        """Changes whenever a grade might."""
        cells = {
            name: [
                (cell.source, cell.solved.source, cell.metadata, cell.released.kind)
                for cell in notebook.cells
            ]
            for name, notebook in self.notebooks.items()
        }
        files = {name: digest(content) for name, content in self.files.items()}
        return digest(dumps([cells, files, self.visible, self.hidden]))


def _calls(suite: Suite) -> Calls:
    cases = [case.arguments for case in suite.cases]
    probe = None if suite.is_plain_function else replace(suite, cases=[], mistakes={}, pairs=())
    return Calls(suite.name, cases, suite.ready_made, suite.loops, probe=probe)
