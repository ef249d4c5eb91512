"""What every kind of exercise offers: its cells, and the suites that judge an answer."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from contextlib import AbstractContextManager, chdir, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

from course.checking.suite import Suite


class Kind(ABC):
    """Here are the stub and the cases. Its `Suite` probes, compares and explains."""

    keeps_running: ClassVar[bool] = False  # its stub is outside any function, so must not raise

    if TYPE_CHECKING:  # a field of some kinds, and a property of others

        @property
        def name(self) -> str: ...
        @property
        def points(self) -> float: ...

    @property
    def check_call(self) -> str:
        return f"check({self.name})"

    def wording(self) -> str | None:
        """Markdown to show above the answer cell."""
        return None

    @abstractmethod
    def answer_cell(self) -> str:
        """As the master has it, with nbgrader's markers round what students write."""

    @abstractmethod
    def source(self, mistake: Any = None) -> str:
        """A right answer's code or, given one of its `mistakes`, a wrong one's."""

    @abstractmethod
    def wrong_sources(self) -> list[str]:
        """For a simulated class, the likeliest first."""

    @abstractmethod
    def visible(self) -> Suite:
        """What the kit holds."""

    @abstractmethod
    def hidden(self, seed: int) -> Suite: ...


@dataclass(frozen=True)
class Piece:
    """Some lines of an answer cell: given to students, or for them to write."""

    text: str
    is_answer: bool = False
    indent: str = ""


def with_markers(pieces: Iterable[Piece]) -> str:
    lines = []
    for piece in pieces:
        if piece.is_answer:
            lines += [f"{piece.indent}### BEGIN SOLUTION", piece.text]
            lines += [f"{piece.indent}### END SOLUTION"]
        else:
            lines.append(piece.text)
    return "\n".join(lines)


def beside(folder: Path) -> AbstractContextManager[Any]:
    """Work in a notebook's folder, where a reference finds the files that students get."""
    return chdir(folder) if folder.is_dir() else nullcontext()


def require(holds: object, rule: str) -> None:
    if not holds:
        raise TypeError(f"an exercise's {rule}")


def require_points(points: Any) -> None:
    require(isinstance(points, int | float) and points >= 0, "points are 0 or more")
