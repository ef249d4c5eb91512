"""Exercises whose answer is a value with a name: one that is worked out, or a choice."""

import keyword
import math
import re
from abc import abstractmethod
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from autograder.errors import UserError
from autograder.exercises.kind import Kind, Piece, require, require_points, with_markers
from course.checking.call import Outcome, call
from course.checking.evidence import entries
from course.checking.frames import Frame
from course.checking.kinds.choice import ChoiceSuite
from course.checking.kinds.value import ValueSuite, form_of, largest_float
from course.checking.suite import Case, Suite

TOLERANCE = 1e-6
ROUNDING = 1e-14  # an entry this small, beside the largest of its list or array, stands for 0


class _Named(Kind):
    secret: bool
    keeps_running = True

    def __post_init__(self) -> None:
        is_name = isinstance(self.name, str) and self.name.isidentifier()
        require(is_name and not keyword.iskeyword(self.name), f"name {self.name!r} is a variable's")
        require_points(self.points)

    @property
    @abstractmethod
    def suite(self) -> ValueSuite: ...

    @property
    def check_call(self) -> str:
        return f'check("{self.name}")'  # a value does not know its name

    def visible(self) -> Suite:
        return self.suite.without_answer() if self.secret else self.suite

    def hidden(self, seed: int) -> Suite:
        return self.suite

    def _cell(self, hint: str) -> str:
        comments = [f"# {line}".rstrip() for line in hint.splitlines()]
        stub = "\n".join([*comments, f"{self.name} = ..."])
        return with_markers([Piece(stub), Piece(self.source(), is_answer=True)])


@dataclass(frozen=True)
class Value(_Named):
    """A value to work out. `docs/exercises.md` explains each field."""

    name: str
    answer: Any  # or a function of no arguments that works it out
    points: float
    tolerance: float = TOLERANCE
    mistakes: Mapping[str, Any] = field(default_factory=dict)  # advice, and the wrong value
    secret: bool = True
    hint: str = ""

    def __post_init__(self) -> None:
        super().__post_init__()
        require(isinstance(self.mistakes, Mapping), 'mistakes are {"advice": wrong_value}')

    def answer_cell(self) -> str:
        return self._cell(self.hint or f"Replace the dots with {self.suite.form}.")

    def source(self, mistake: str | None = None) -> str:
        """A mistake is named by its advice."""
        value = self.suite.mistakes[mistake][0].value if mistake else self.suite.cases[0].expected
        # The last digits differ from one machine to another, and the master should not.
        digits = max(9, 3 - math.floor(math.log10(self.tolerance))) if self.tolerance else 17
        return f"{self.name} = {_literal(value, digits)}"

    def wrong_sources(self) -> list[str]:
        return [*map(self.source, self.mistakes), f"{self.name} = None"]

    @cached_property
    def suite(self) -> ValueSuite:
        answer = self._worked_out(self.answer, "the answer")
        has_floats = any(isinstance(entry, float | complex) for entry in entries(answer))
        if self.tolerance > TOLERANCE and not has_floats:
            raise UserError(
                f"{self.name}: the answer holds no float, so it is exact and the tolerance would "
                "do nothing. Write 250.0 for 250, or leave the tolerance out."
            )
        mistakes = {
            advice: [Outcome("returned", self._worked_out(value, f"the mistake {advice!r}"))]
            for advice, value in self.mistakes.items()
        }
        cases = [Case("the value", {}, answer)]
        suite = ValueSuite(self.name, cases, mistakes, self.tolerance, form=form_of(answer))
        for advice, outcomes in mistakes.items():
            if all(suite.passes(outcomes)) or suite.advice(outcomes) != advice:
                raise UserError(
                    f"{self.name}: the mistake {advice!r} is within the tolerance of the answer, "
                    "or of another mistake."
                )
        return suite

    def _worked_out(self, value: Any, part: str) -> Any:
        outcome = call(value if callable(value) else lambda: value, {})
        if outcome.kind != "returned":
            raise UserError(f"{self.name}, {part}: {outcome.value}")
        if outcome.value is None or isinstance(outcome.value, Frame):
            what = "None" if outcome.value is None else "a data frame or series"
            raise UserError(
                f"{self.name}, {part}: a Value can't be {what}. Give a number, text, list, array, "
                "set or dict, or ask for a function with Exercise."
            )
        return _without_rounding(outcome.value)


@dataclass(frozen=True)
class Choice(_Named):
    """Options to choose from. If `answer` is a set or list, students tick all that apply."""

    name: str
    options: Mapping[str, str]  # Markdown, by label
    answer: str | Collection[str]
    points: float
    advice: Mapping[str, str] = field(default_factory=dict)  # by label
    secret: bool = True

    def __post_init__(self) -> None:
        super().__post_init__()
        labels = list(self.options) if isinstance(self.options, Mapping) else []
        are_words = all(isinstance(label, str) and re.fullmatch(r"\w+", label) for label in labels)
        is_choice = are_words and len({label.casefold() for label in labels}) == len(labels) > 1
        require(is_choice, 'options are two or more, as in {"a": "text", "b": "text"}')
        require(isinstance(self.answer, Collection) and self.answer, "answer names an option")
        require(isinstance(self.advice, Mapping), 'advice is {"a": "why that is wrong"}')
        for label in [*self._right, *self.advice]:
            require(label in labels, f"answer and advice name its options, and {label!r} is none")

    @property
    def several(self) -> bool:
        return not isinstance(self.answer, str)

    @property
    def _right(self) -> set[str]:
        return {self.answer} if isinstance(self.answer, str) else set(self.answer)

    @property
    def mistakes(self) -> list[str]:
        """The options that have advice, and that a student can get wrong."""
        return [label for label in self.advice if self._ticks(label) not in (set(), self._right)]

    def wording(self) -> str:
        options = [f"- **{label}.** {text}" for label, text in self.options.items()]
        return "\n".join(
            ["Choose all that apply:" if self.several else "Choose one:", "", *options]
        )

    def answer_cell(self) -> str:
        if self.several:
            return self._cell('Replace the dots with a list of labels, each in quotes: ["x", "y"].')
        return self._cell('Replace the dots with one label, in quotes: "x".')

    def source(self, mistake: str | None = None) -> str:
        """A mistake is named by the option that it gets wrong."""
        labels = ", ".join(f'"{label}"' for label in self.options if label in self._ticks(mistake))
        return f"{self.name} = [{labels}]" if self.several else f"{self.name} = {labels}"

    def wrong_sources(self) -> list[str]:
        return [self.source(label) for label in self.options if label not in self._right]

    def _ticks(self, mistake: str | None) -> set[str]:
        if mistake is None:
            return self._right
        return self._right ^ {mistake} if self.several else {mistake}

    @cached_property
    def suite(self) -> ChoiceSuite:
        cases = [Case("the choice", {}, {label.casefold() for label in self._right})]
        mistakes = {
            f"({label}) {text}": [Outcome("returned", label.casefold())]
            for label, text in self.advice.items()
        }
        labels = ", ".join(f'"{label}"' for label in self.options)
        return ChoiceSuite(
            self.name,
            cases,
            mistakes,
            tolerance=0,
            form=f"{'one or more' if self.several else 'one'} of {labels}",
            options=[label.casefold() for label in self.options],
            several=self.several,
        )


def _without_rounding(value: Any, noise: float = 0) -> Any:
    """[5e-17, 2.0] becomes [0.0, 2.0], since no student's 0 is within a share of 5e-17."""
    if isinstance(value, dict):
        return {key: _without_rounding(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        noise = ROUNDING * largest_float(value)
        return type(value)(_without_rounding(item, noise) for item in value)
    if isinstance(value, np.ndarray) and value.dtype.kind == "f":
        return np.where(np.abs(value) < ROUNDING * largest_float(value), 0.0, value)
    if isinstance(value, float) and abs(value) < noise:
        return 0.0
    return value


def _literal(value: Any, digits: int) -> str:
    """The code for a plain value."""
    if isinstance(value, np.ndarray | np.generic):
        code = _literal(value.tolist(), digits)
        return f"np.array({code})" if value.ndim else code
    if isinstance(value, float):
        return repr(float(f"{value:.{digits}g}")) if math.isfinite(value) else f'float("{value}")'
    if isinstance(value, dict):
        pairs = (f"{_literal(key, 17)}: {_literal(item, digits)}" for key, item in value.items())
        return f"{{{', '.join(pairs)}}}"
    if isinstance(value, set | frozenset) and value:
        return f"{{{', '.join(sorted(_literal(item, digits) for item in value))}}}"
    if isinstance(value, list | tuple):
        items = ", ".join(_literal(item, digits) for item in value)
        return f"({items},)" if value and isinstance(value, tuple) else f"[{items}]"
    return repr(value)
