"""Advice that needs the student's code, and not just its results. It never affects a score."""

import ast
from collections.abc import Callable, Sequence
from typing import Any

from course.checking import oversights
from course.checking.call import Outcome
from course.checking.locate import failed_cases, faulty_lines
from course.checking.source import Source, source_of
from course.checking.suite import Suite
from course.checking.trial import trial
from course.terminal import silence

NOT_TO_REPEAT = {"open", "input", "sleep", "os", "shutil", "Path", "subprocess", "BaseException"}


def is_unexplained(suite: Suite, outcomes: Sequence[Outcome]) -> bool:
    """Is it a real attempt that fails, and no known mistake says why?"""
    if any(outcome.kind not in ("returned", "raised") for outcome in outcomes):
        return False
    passes = suite.passes(outcomes)
    return not all(passes) and not suite.known_mistakes(outcomes, passes)


def inquire(suite: Suite, function: Callable[..., Any], outcomes: Sequence[Outcome]) -> str:
    """Lines to end a report with, each after a line break."""
    if not is_unexplained(suite, outcomes):
        return ""
    with silence():
        found = _findings(suite, function, outcomes)
    return "".join(f"\n  {finding}" for finding in found if finding)


def _findings(suite: Suite, function: Callable[..., Any], outcomes: Sequence[Outcome]) -> list[str]:
    source = source_of(function)
    if source is None:
        return []
    found = list(oversights.with_names(source, outcomes))
    passes = suite.passes(outcomes)
    failed = failed_cases(suite, passes)
    if not _is_safe_to_repeat(source) or trial(function, failed[0].arguments)[0] is None:
        return found
    return [
        *found,
        oversights.with_integers(function, suite, failed),
        oversights.with_arguments(function, failed[0]),
        faulty_lines(source, suite, passes),
    ]


def _is_safe_to_repeat(source: Source) -> bool:
    """Not if it may touch files or wait, or has a handler that would catch a trial's stop."""
    for definition in source.definitions:
        for node in ast.walk(definition):
            if isinstance(node, ast.ExceptHandler) and node.type is None:
                return False
            if getattr(node, "id", getattr(node, "attr", None)) in NOT_TO_REPEAT:
                return False
    return True
