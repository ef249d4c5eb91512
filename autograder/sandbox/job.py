"""What is asked of a worker, the limits that it runs under, and what comes back."""

import builtins
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from enum import StrEnum, auto
from functools import cached_property
from os import PathLike
from typing import Annotated, Any

from annotated_types import Gt

from course.checking.call import Outcome
from course.checking.plain import dumps
from course.checking.suite import Suite

MB = 2**20
COURSE, HOME = "course", "home"  # the parts of a run's folder
Amount = Annotated[float, Gt(0), "a number above 0"]
Folders = Annotated[Sequence[str | PathLike], 'a list of folders, such as ["data"]']


@dataclass(frozen=True)
class Limits:
    """Set in `nbgrader_config.py` as `c.Limits.memory_mb = 4096`. Seconds are CPU seconds."""

    cell_seconds: Amount = 30
    exercise_seconds: Amount = 10  # for all of an exercise's cases together
    notebook_seconds: Amount = 600
    memory_mb: Amount = 2048
    processes: Amount = 128  # threads count too
    output_mb: Amount = 2  # for each cell
    file_mb: Amount = 256
    disk_mb: Amount = 512
    submission_mb: Amount = 100
    readable: Folders = ()  # further folders that notebooks may read


@dataclass(frozen=True)
class Sandbox:
    limits: Limits
    secrets: Sequence[str]  # folders that stay unreadable wherever they lie
    confined: bool = True
    # Code runs in a stand-in for the course folder, so that relative paths lead where they would.
    place: str = "autograded/student/assignment"  # the working folder within it
    links: Mapping[str, str] = field(default_factory=dict)  # its other parts, and the real ones
    user: int | None = None  # in place of confinement: the id that root gives each worker
    patience: float | None = None  # seconds for a step, after which `Slow` is raised
    may_hold_answers: bool = True  # False if a worker could send the instructor's code elsewhere


class Slow(Exception):
    """The run was given up, with no verdict, so that quicker work can go first."""


class _Sent:
    @cached_property
    def line(self) -> bytes:
        """As it is sent to a worker. A class's notebooks share their cases, so this is kept."""
        parts = {part.name: getattr(self, part.name) for part in fields(self)}  # type: ignore[arg-type]
        return dumps(parts).encode() + b"\n"


@dataclass(frozen=True)
class Code(_Sent):
    source: str
    released: str | None = None  # of a test: its text as students got it, for IPython's history
    traced: bool = False  # also note the errors that the code catches, which is slower


@dataclass(frozen=True)
class Calls(_Sent):
    """Call a function on each case. The first `Calls` of a function fixes what its name, and
    every other name, stands for in later ones: hidden cases can then wait until all output is in.
    """

    function: str
    cases: Sequence[Mapping[str, Any]]
    ready_made: Sequence[str] = ()
    loops: bool = True
    traced: bool = False
    probe: Suite | None = None  # with no cases: how to call an answer that is no plain function
    inquiry: Suite | None = None  # visible cases: in place of calls, ask why they fail


Step = Code | Calls


class Origin(StrEnum):
    """What lies behind an error. Only the first three are the same on every machine."""

    LOGIC = auto()
    SYNTAX = auto()
    UNDEFINED = auto()
    FILE = auto()
    PACKAGE = auto()
    LIBRARY_NAME = auto()
    MAGIC = auto()
    VARIABLE = auto()  # of the environment
    INPUT = auto()
    NETWORK = auto()
    MEMORY = auto()
    DISK = auto()
    INTERRUPT = auto()
    UNKNOWN = auto()

    @property
    def ordinary(self) -> bool:
        return self in (Origin.LOGIC, Origin.SYNTAX, Origin.UNDEFINED)


@dataclass(frozen=True)
class Failure:
    """An error that was raised. Its words may quote a hidden test, so show them with care."""

    said: str  # as "NameError: name 'x' is not defined"
    origin: Origin
    subject: str = ""  # the file, package or name that was missed, or else the kind of error
    line: int = 0  # of the cell, if that is known

    @property
    def safe_kind(self) -> str:
        """Only a built-in name, since code can choose any other."""
        kind = self.said.partition(":")[0]
        return kind if kind.endswith("Error") and hasattr(builtins, kind) else "an error"


@dataclass(frozen=True)
class Reply:
    """Of one step. All but `stopped` and `unsure` is the word of the student's process."""

    outputs: list[dict[str, Any]] = field(default_factory=list)
    failures: list[Failure] = field(default_factory=list)
    outcomes: list[Outcome] = field(default_factory=list)
    caught: list[Failure] = field(default_factory=list)  # by the code itself, in a traced step
    stopped: str | None = None  # the limit that was passed, or the crash
    unsure: bool = False  # the stop may not be the code's own doing
    findings: str = ""  # of an inquiry: only ever shown, as text
    digest: str = ""  # of the reply as it was sent

    @property
    def error(self) -> str | None:
        return self.failures[0].said if self.failures else None
