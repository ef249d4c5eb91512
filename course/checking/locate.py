"""Find the faulty line of an answer: the one on which a small edit makes every case pass."""

import __future__

import ast
import time
import warnings
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from copy import deepcopy
from dataclasses import replace
from itertools import combinations
from typing import Any

import numpy as np

from course.checking.edits import (
    NUMPY,
    Edit,
    additions,
    other_measures,
    rarer_additions,
    replacements,
)
from course.checking.evidence import is_fingerprint, is_telling, size_of
from course.checking.formula import Formula
from course.checking.source import Source
from course.checking.suite import Case, Suite
from course.checking.trial import STEPS, trial

WORK = 200_000  # steps for a whole search. Compiling costs one for every two nodes.
OVERHEAD = 25  # the steps that one trial costs besides its own
SECONDS = 0.7  # of CPU time, only for code whose single steps are slow
MOST_LINES = 3  # to point at. If more would do, the cases can't tell which is at fault.


def failed_cases(suite: Suite, passes: Sequence[bool]) -> list[Case]:
    return [case for case, ok in zip(suite.cases, passes, strict=True) if not ok]


def faulty_lines(source: Source, suite: Suite, passes: Sequence[bool]) -> str:
    """A sentence that points at lines, and never says how to change them."""
    if not is_telling([case.expected for case in failed_cases(suite, passes)]):
        return ""  # too many edits would pass by luck
    search = _Search(source, suite, passes)
    for kind in (replacements, additions, rarer_additions, other_measures):
        if lines := sorted({edit.line for edit in search.cures(kind)}):
            if len(lines) > MOST_LINES:
                return ""
            return _look_at(source, lines, "every check pass")
    halfway = search.halfway_lines()
    if pair := search.same_cure_twice() or search.two_cures():
        places = " and at ".join(map(source.quote, sorted(pair)))
        return f"Look at {places}: two small changes there make every check pass."
    if 0 < len(halfway) <= MOST_LINES:
        return _look_at(source, halfway, "more checks pass, though not all")
    return _for_one_value(source, suite, search)


def _look_at(source: Source, lines: Sequence[int], effect: str) -> str:
    places = " or at ".join(map(source.quote, lines))
    return f"Look at {places}: one small change there makes {effect}."


def _for_one_value(source: Source, suite: Suite, spent: "_Search") -> str:
    """Of several values that are returned together, each may have a fault of its own."""
    first = suite.cases[0].expected
    if suite.view or not isinstance(first, tuple):
        return ""
    outcomes = [trial(source.function, case.arguments)[0] for case in suite.cases]
    for at in range(len(first)):
        part = replace(suite, view=Formula(f"lambda answer, **_: answer[{at}]"))
        rows = list(zip(suite.cases, outcomes, strict=True))
        passes = [outcome is not None and part.is_right(case, outcome) for case, outcome in rows]
        failed = [case.expected[at] for case in failed_cases(suite, passes)]
        if not is_telling(failed):
            continue
        search = _Search(source, part, passes)
        search.deadline = spent.deadline
        lines = sorted({edit.line for edit in search.cures(replacements)})
        if 0 < len(lines) <= MOST_LINES:
            return _look_at(source, lines, f"value {at + 1} right")
    return ""


class _Search:
    def __init__(self, source: Source, suite: Suite, passes: Sequence[bool]) -> None:
        self.source, self.suite, self.passes = source, suite, list(passes)
        self.module = ast.Module(list(source.definitions), type_ignores=[])
        self.compiling = sum(1 for _ in ast.walk(self.module)) // 2
        self.names: dict[str, Any] = source.function.__globals__ | {NUMPY: np}
        for name, value in source.data.items():  # or an edit could change the student's own data
            with suppress(Exception):
                self.names[name] = deepcopy(value)
        self.work, self.deadline = WORK, time.process_time() + SECONDS
        taken = [trial(source.function, case.arguments)[1] for case in suite.cases]
        self.allowed = [min(STEPS, 600 + 4 * steps) for steps in taken]
        self.halfway: list[tuple[Edit, list[bool]]] = []  # edits that mend some cases

    def cures(self, kind: Callable[[ast.FunctionDef], Iterator[Edit]]) -> Iterator[Edit]:
        """The edits of this kind that pass every case: at most one for each line."""
        cases = range(len(self.passes))
        failed = [at for at in cases if not self.passes[at]]
        first = min(failed, key=lambda at: size_of(list(self.suite.cases[at].arguments.values())))
        cured = set()
        for definition in self.source.definitions:
            for edit in kind(definition):
                if self._is_spent():
                    return
                if edit.line in cured:
                    continue
                edited = self._edited(edit)
                if edited is None or not self._passes(edited, first):
                    continue
                if not all(self._passes(edited, at) for at in cases if self.passes[at]):
                    continue
                passes = [self.passes[at] or self._passes(edited, at) for at in cases]
                if all(passes):
                    cured.add(edit.line)
                    yield edit
                else:
                    self.halfway.append((edit, passes))

    def halfway_lines(self) -> list[int]:
        """Of the edits that mend the most cases, if they hit values that luck would not."""
        most = max((sum(passes) for _, passes in self.halfway), default=0)
        lines = set()
        for edit, passes in self.halfway:
            if sum(passes) == most and is_fingerprint(self._mended(passes)):
                lines.add(edit.line)
        return sorted(lines)

    def same_cure_twice(self) -> set[int]:
        """A slip is often made in two places, as in the bounds of two loops."""
        alike = defaultdict(list)
        for kind in (replacements, additions, rarer_additions):
            for edit in kind(self.source.definitions[0]):
                if edit.change and not self._is_spent():
                    alike[edit.change].append(edit)
        cases = sorted(range(len(self.passes)), key=lambda at: self.passes[at])
        for edits in alike.values():
            for first, second in combinations(edits, 2):
                if self._is_spent():
                    return set()
                with first.applied():
                    edited = self._edited(second)
                if edited and all(self._passes(edited, at) for at in cases):
                    return {first.line, second.line}
        return set()

    def _is_spent(self) -> bool:
        return self.work < 0 or time.process_time() > self.deadline

    def two_cures(self) -> set[int]:
        """The lines of the edit that mends the most cases, and of one that mends the rest."""
        if not self.halfway:
            return set()
        edit, passes = max(self.halfway, key=lambda found: sum(found[1]))
        left = [case.expected for case in failed_cases(self.suite, passes)]
        if not is_telling(self._mended(passes)) or not is_telling(left):
            return set()
        self.passes = passes
        with edit.applied():
            for kind in (replacements, additions):
                for second in self.cures(kind):
                    return {edit.line, second.line}
        return set()

    def _mended(self, passes: Sequence[bool]) -> list[Any]:
        """The expected results of the cases that failed, and now pass."""
        states = zip(self.suite.cases, self.passes, passes, strict=True)
        return [case.expected for case, before, after in states if after and not before]

    def _edited(self, edit: Edit) -> Callable[..., Any] | None:
        self.work -= self.compiling
        lazy_annotations = __future__.annotations.compiler_flag
        try:
            with edit.applied(), warnings.catch_warnings(action="ignore"):
                exec(compile(self.module, "<edited>", "exec", lazy_annotations), self.names)
        except Exception:  # not every edit is Python
            return None
        return self.names[self.source.definitions[0].name]

    def _passes(self, edited: Callable[..., Any], at: int) -> bool:
        case = self.suite.cases[at]
        outcome, steps = trial(edited, case.arguments, self.allowed[at])
        self.work -= steps + OVERHEAD
        return outcome is not None and self.suite.is_right(case, outcome)
