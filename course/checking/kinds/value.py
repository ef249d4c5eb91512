"""A value that the student works out, and gives a name in the notebook."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from course.checking.call import Outcome
from course.checking.compare import agree
from course.checking.evidence import entries
from course.checking.explain import show
from course.checking.formula import Formula
from course.checking.frames import Frame
from course.checking.suite import Case, Suite, Verdict


@dataclass(frozen=True, kw_only=True)
class ValueSuite(Suite):
    """It has one case, with no arguments."""

    view: Formula | None = None  # this and the next two are rules for code, which a value lacks
    ready_made: Sequence[str] = ()
    loops: bool = True
    form: str  # what sort of thing an answer is, in words
    secret: bool = False
    kind: str = "value"
    is_plain_function = False

    @property
    def shows_verdict(self) -> bool:
        return not self.secret

    def without_answer(self) -> Self:
        """For the kit. It is the same whatever the answer is, and passes all of the right form."""
        return replace(self, cases=[Case("the form", {}, None)], mistakes={}, secret=True)

    def probe(self, answer: Any) -> Callable[..., Any]:
        def read() -> Any:
            if answer is ...:
                raise NotImplementedError
            return answer

        return read

    def counted(self, visible: Sequence[Outcome], hidden: Sequence[Outcome]) -> Sequence[Outcome]:
        return visible  # hidden cases run last, and by then a later cell may have changed a list

    def is_right(self, case: Case, outcome: Outcome) -> bool:
        if outcome.kind != "returned" or not self.has_form(outcome.value):
            return False
        return self.secret or self.matches(outcome.value, case.expected)

    def has_form(self, answer: Any) -> bool:
        return form_of(answer) == self.form

    def matches(self, answer: Any, expected: Any) -> bool:
        """The tolerance is relative. A 0 has no size, so there it is absolute."""
        scale = min(largest_float(expected) or 1, 1)  # beside tiny numbers, a 0 must be tinier
        return agree(_folded(answer), _folded(expected), self.tolerance, self.tolerance * scale)

    def verdict(self, outcomes: Sequence[Outcome]) -> Verdict:
        """Each entry of a dict earns its share."""
        answer, expected = outcomes[0].value, self.cases[0].expected
        if not isinstance(expected, dict) or not self.has_form(answer):
            return super().verdict(outcomes)
        failed = [str(key) for key in expected if not self.matches(answer[key], expected[key])]
        return Verdict([not failed], 1 - len(failed) / len(expected), failed)

    def advice(self, outcomes: Sequence[Outcome], passes: Sequence[bool] = ()) -> str | None:
        (outcome,) = outcomes
        for advice, (mistake,) in self.mistakes.items():
            if outcome.kind == "returned" and self.matches(outcome.value, mistake.value):
                return advice
        return None

    def report(self, outcomes: Sequence[Outcome]) -> str:
        (outcome,) = outcomes
        if outcome.kind == "unsolved":
            return f"○ {self.name}: not solved yet. Put your answer in place of the three dots."
        if outcome.kind != "returned":
            return f"✗ {self.name}: there is no answer to read\n  {outcome.value}"
        given = f"Your answer is {show(outcome.value)}."
        if not self.has_form(outcome.value):
            return f"✗ {self.name}: the answer must be {self.form}\n  {given}"
        if self.secret:
            return f"✓ {self.name}: has the right form. Only grading tells whether it is right."
        share = self.verdict(outcomes).share
        if share == 1:
            return f"✓ {self.name}: right"
        lines = [f"✗ {self.name}: {'partly' if share else 'not'} right", given]
        return "\n  ".join(filter(None, [*lines, self.advice(outcomes)]))


def largest_float(value: Any) -> float:
    """The largest size among its finite floats, or 0 if it has none."""
    floats = [entry for entry in entries(value) if isinstance(entry, float)]
    return max((abs(entry) for entry in floats if math.isfinite(entry)), default=0)


def _folded(value: Any) -> Any:
    """With all its text, but for the keys of a dict, in lower case and singly spaced."""
    if isinstance(value, Frame):
        value = value.without_labels()
    if isinstance(value, np.ndarray) and value.dtype.kind in "UO":
        value = value.tolist()
    if isinstance(value, str):
        return " ".join(value.casefold().split())
    if isinstance(value, dict):
        return {key: _folded(item) for key, item in value.items()}
    if isinstance(value, list | tuple | set | frozenset):
        return type(value)(map(_folded, value))
    return value


def form_of(value: Any) -> str:
    """It tells nothing of the answer: not its length, and not whether a number is whole."""
    if isinstance(value, np.ndarray | np.generic) and value.ndim == 0:
        value = value.item()
    if isinstance(value, bool):
        return "True or False"
    if isinstance(value, int | float | complex):
        return "a number"
    if isinstance(value, str):
        return "text"
    if isinstance(value, list | tuple | np.ndarray | Frame):
        return "a list or array"
    if isinstance(value, set | frozenset):
        return "a set"
    if isinstance(value, dict):
        return f"a dict with the keys {', '.join(sorted(map(show, value)))}"
    return type(value).__name__
