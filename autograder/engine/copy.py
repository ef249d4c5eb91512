"""A student's copy of a notebook, in the master's shape. Each step of the engine hands one on."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from autograder.sandbox.job import Failure, Origin, Reply
from course.matching.cells import Cell, MasterCell, Role


@dataclass(frozen=True, eq=False)
class CopyCell:
    """A cell of the copy: what is in it, which of the master's it stands for, and how it ran."""

    content: Cell
    master_cell: MasterCell | None = None  # None for a cell that the student added
    skipped: bool = False  # an unchanged demonstration
    absent: bool = False  # an answer that was not found, or a cell that was merged into another
    restored: bool = False  # the student's file does not have it
    guess: str | None = None  # what was assumed in placing an answer
    other_version: Cell | None = None  # of given code that has two: the one that is not run
    # From the sandbox. Each is None until the copy has run, and where there was nothing to run.
    reply: Reply | None = None  # to the cell's code
    visible: Reply | None = None  # to the visible cases of the exercise that it tests
    hidden: Reply | None = None  # and to the hidden ones

    @property
    def role(self) -> Role | None:
        return self.master_cell.role if self.master_cell else None

    @property
    def name(self) -> str:
        return self.master_cell.name if self.master_cell else ""

    @property
    def points(self) -> float | None:
        return self.master_cell.points if self.master_cell else None

    @property
    def added(self) -> bool:
        return self.master_cell is None

    @property
    def untouched(self) -> bool:
        """Is it still as it was released?"""
        if self.master_cell is None:
            return False
        released = self.master_cell.released
        if not self.content.reads_like(released):
            return False
        return self.content.attachments.keys() <= released.attachments.keys()

    @property
    def code(self) -> str:
        """What runs here. In a locked cell that is the master's text, hidden part and all."""
        if self.content.kind != "code":
            return ""
        if self.master_cell and not self.master_cell.editable:
            return self.master_cell.source
        return self.content.source

    @property
    def own_part(self) -> Cell:
        """Without the lines that the student was given."""
        if self.master_cell is None:
            return self.content
        if self.content.source == self.master_cell.released.source:  # the usual case
            return Cell(self.content.kind, "")
        given = set(self.master_cell.released.source.splitlines())
        lines = [line for line in self.content.source.splitlines() if line not in given]
        return Cell(self.content.kind, "\n".join(lines))

    @property
    def words(self) -> set[str]:
        return set(re.findall(r"\w+", self.code))

    @property
    def has_hidden_code(self) -> bool:
        return self.content.kind == "code" and self.code != self.content.source

    @property
    def replies(self) -> list[Reply]:
        return [reply for reply in (self.reply, self.visible, self.hidden) if reply]

    @property
    def failures(self) -> list[Failure]:
        return [failure for reply in self.replies for failure in reply.failures]

    @property
    def undefined(self) -> set[str]:
        """The names that it used and that nothing had defined."""
        return {failure.subject for failure in self.failures if failure.origin is Origin.UNDEFINED}

    @property
    def stop(self) -> Reply | None:
        """The first reply that a limit or a crash cut short."""
        return next((reply for reply in self.replies if reply.stopped), None)


@dataclass(frozen=True)
class Copy:
    """The master's cells in the master's order, with the student's work in and between them."""

    cells: list[CopyCell]
    repairs: list[str]  # what it took to bring their notebook into this shape
    overwritten: list[Cell]  # what the student wrote in locked cells
    likeness: float  # of their notebook to the master, from 0 to 1
    path: str = ""  # of their notebook, among their files
    guess: str | None = None  # what was assumed in choosing that file
    documents: Sequence[str] = ()  # their other files that may hold written answers

    @property
    def answered(self) -> int:
        """The number of answer cells that the student wrote in."""
        return sum(cell.role is Role.ANSWER and not cell.untouched for cell in self.cells)

    @property
    def written(self) -> set[str]:
        """All that the student wrote: answers, the cells that they added, and edits."""
        return {cell.content.layout for cell in self.cells if not cell.untouched} - {""}


def scored(cells: Sequence[CopyCell]) -> list[tuple[int, MasterCell]]:
    """The cells that have a row of marks in the gradebook: the place and master cell of each."""
    return [
        (at, cell.master_cell)
        for at, cell in enumerate(cells)
        if cell.master_cell and cell.points is not None
    ]


def work_for(cells: Sequence[CopyCell], at: int) -> list[CopyCell]:
    """The student's work that the cell at `at` gives points for."""
    if cells[at].role is Role.TASK:
        return [cell for cell in cells if not cell.untouched]
    if cells[at].role is Role.ANSWER:
        return [cells[at]]
    answers: list[CopyCell] = []  # for a test, the last run of answer cells before it
    for cell in reversed(cells[:at]):
        if cell.role is Role.TEST and answers:
            break
        if cell.role is Role.ANSWER and cell.content.kind == "code":
            answers.append(cell)
    return answers


def added_below(cells: Sequence[CopyCell], at: int) -> list[CopyCell]:
    """The student's own cells straight after the one at `at`. An answer may go on in them."""
    below = []
    for cell in cells[at + 1 :]:
        if not cell.added:
            break
        below.append(cell)
    return below
