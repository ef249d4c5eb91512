"""The student's own cells, as their feedback may show them.

They come from the file that was handed in, which can hold nothing hidden. The grader's copy has
the hidden tests, and the output of code that has seen them.
"""

import json
from contextlib import suppress
from dataclasses import replace

from autograder.engine.assignment import Master
from autograder.engine.copy import Copy, CopyCell
from autograder.engine.repair.find import find
from autograder.engine.repair.rebuild import rebuild
from autograder.errors import UserError
from autograder.sandbox.job import MB, Limits
from autograder.store.answers import answer_to, graded_cells, with_pictures_among
from autograder.store.files import Submitted
from course.matching.cells import Cell, Role

MAX_OUTPUT = 2 * MB  # of one cell; more is left off the page


class OwnCells:
    def __init__(self, submitted: Submitted, masters: dict[str, Master], limits: Limits) -> None:
        self.submitted, self.masters, self.limits = submitted, masters, limits

    def copies(self, student: str) -> dict[str, Copy]:
        """By notebook. One of which no file is left has none."""
        copies: dict[str, Copy] = {}
        with suppress(UserError):
            files = self.submitted.read(student, self.limits.submission_mb)
            copies, _ = find(files, self.masters)
        for notebook in self.masters.keys() - copies.keys():
            if answers := self._graded_answers(student, notebook):
                copies[notebook] = rebuild(answers, self.masters[notebook].cells)
        return copies

    def answer(self, student: str, copy: Copy, grade_id: str, role: Role) -> list[CopyCell]:
        """With the outputs that the student saved, unless the question is a test."""
        cells = [cell for cell in answer_to(copy, grade_id) if not cell.restored]
        if role is Role.TASK:
            cells = [cell for cell in cells if cell.added]  # other answers have their own places
        outputs = role is not Role.TEST
        return [replace(c, content=self._shown(student, c.content, outputs)) for c in cells]

    def _shown(self, student: str, cell: Cell, outputs: bool) -> Cell:
        if cell.outputs and (not outputs or len(json.dumps(cell.outputs)) > MAX_OUTPUT):
            cell = replace(cell, outputs=[])
        return with_pictures_among(cell, lambda: self.submitted.own_files(student))

    def _graded_answers(self, student: str, notebook: str) -> list[Cell]:
        """Where submitted/ has been cleared out: only the answer cells, and only their text."""
        course, name = self.submitted.course, self.submitted.assignment
        ids = {cell.name for cell in self.masters[notebook].cells if cell.role is Role.ANSWER}
        cells = graded_cells(course, name, student, notebook)
        return [replace(cell, outputs=[]) for cell in cells if cell.grade_id in ids]
