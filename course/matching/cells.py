"""A cell as a file holds it, and a cell of the master with all that is known of it."""

import re
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property
from typing import Any

DEFINITION = re.compile(r"(?m)^(?:async def|def|class)\s+(\w+)")
BINDING = re.compile(
    r"(?m)^\s*([\w, ]+?)\s*(?::[^=\n]+)?=(?!=)|\bimport\s+(.+)|^for\s+(.+?)\s+in\b"
)
STUB = re.compile(  # a line that solves nothing
    r"(pass|\.\.\.|raise NotImplemented.*|(\w+ =|return) (None|\.\.\.)|def .*:)? *(#.*)?"
)
HOW_TO_WRITE = "Double-click here, replace this text with your answer, and press Shift+Enter."
WRITTEN_STUB = f"YOUR ANSWER HERE\n\n*{HOW_TO_WRITE}*"
PLACEHOLDER = re.compile(  # either part of that, in any case and with stray marks around it
    rf"(?i)[*_]{{0,3}}(your answer here|{re.escape(HOW_TO_WRITE[:-1])})( ?[.:!*_…])*"
)
SKIP_TAGS = ("skip-grading", "skip-execution")  # ours, and the one that stock nbgrader obeys


@dataclass(frozen=True)
class Cell:
    """As it was read from a notebook."""

    kind: str  # code or markdown
    source: str
    id: str = ""
    grade_id: str = ""
    outputs: list[dict[str, Any]] = field(default_factory=list)
    attachments: dict[str, dict[str, str]] = field(default_factory=dict)
    count: int | None = None  # its execution count, if it was run before it was saved
    python: tuple[int, ...] = ()  # the version that its notebook was saved with
    skipped: bool = False  # it has the tag with which stock nbgrader does not run a cell

    @cached_property
    def text(self) -> str:
        """The source with no regard to spacing: enough to recognise a cell by."""
        return " ".join(self.source.replace(WRITTEN_STUB, "YOUR ANSWER HERE").split())

    @cached_property
    def writing(self) -> str:
        """The text without the placeholder of a written answer."""
        return " ".join(PLACEHOLDER.sub(" ", self.text).split())

    @cached_property
    def layout(self) -> str:
        """The source with its indents, but without the differences that editors make."""
        lines = (line.rstrip().expandtabs(4) for line in self.source.splitlines())
        return "\n".join(line for line in lines if line)

    def reads_like(self, other: "Cell") -> bool:
        """In code, an indent changes the meaning."""
        if self.source == other.source:
            return True
        if "code" in (self.kind, other.kind):
            return self.layout == other.layout
        return self.writing == other.writing

    @cached_property
    def functions(self) -> set[str]:
        return set(DEFINITION.findall(self.source))

    @cached_property
    def names(self) -> set[str]:
        """Roughly, all that the cell defines. It need not be valid Python."""
        short = "\n".join(line[:200].strip() for line in self.source.splitlines())
        bound = " ".join(part for match in BINDING.findall(short) for part in match)
        return self.functions | set(re.findall(r"\w+", bound)) if self.kind == "code" else set()


class Role(Enum):
    GIVEN = auto()  # students may change it
    LOCKED = auto()
    TASK = auto()
    ANSWER = auto()
    TEST = auto()


def role_of(metadata: dict[str, Any]) -> Role:
    """From a cell's metadata, as nbgrader reads it."""
    flags = metadata.get("nbgrader", {})
    if flags.get("task"):
        return Role.TASK
    if flags.get("solution"):
        return Role.ANSWER
    if flags.get("grade"):
        return Role.TEST
    return Role.LOCKED if flags.get("locked") else Role.GIVEN


@dataclass(frozen=True)
class MasterCell:
    """A cell of the master."""

    role: Role
    released: Cell  # as students got it
    source: str  # with its hidden tests or mark scheme, but with no solution
    solved: Cell  # as the instructor wrote it
    metadata: dict[str, Any]

    @cached_property
    def name(self) -> str:
        return self.released.grade_id

    @cached_property
    def points(self) -> float | None:
        """None for a cell that has no row of marks in the gradebook."""
        role = self.metadata.get("nbgrader", {})
        return float(role.get("points", 0)) if role.get("grade") or role.get("task") else None

    @property
    def editable(self) -> bool:
        return self.role in (Role.GIVEN, Role.ANSWER)

    @cached_property
    def skipped(self) -> bool:
        """A demonstration, which no test needs."""
        tagged = any(tag in SKIP_TAGS for tag in self.metadata.get("tags", []))
        return tagged and self.role is not Role.TEST

    @property
    def unsolved(self) -> bool:
        """Did the instructor leave only a stub here?"""
        lines = {line.strip() for line in self.solved.source.splitlines()}
        lines -= {line.strip() for line in self.released.source.splitlines()}
        return self.solved.kind == "code" and all(map(STUB.fullmatch, lines))
