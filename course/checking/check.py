"""`check`, which students call under each exercise."""

import os
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import fields
from inspect import isclass, isfunction
from pathlib import Path
from types import CodeType
from typing import Any

from course.checking.call import call
from course.checking.explain import explain, knock_on
from course.checking.inquiry import inquire
from course.checking.kinds import read_suite
from course.checking.patience import Stopped, time_limit
from course.checking.plain import loads
from course.checking.slips import has_code_below_stub, out_of_date
from course.checking.suite import Suite
from course.terminal import say, silence

CHECKS = "checks.json"
SECONDS = 10  # for all the cases of an exercise, as in the grader

# What the latest checks in this kernel found, by exercise.
failing: set[str] = set()
endless: dict[str, CodeType] = {}  # the function that had to be stopped


def check(function: Any) -> None:
    """Try your answer on the visible cases of its exercise, and say what is wrong.

    Give it a function or a class, or the name of a value: `check("best_step_size")`.
    """
    if not Path(CHECKS).exists():
        say(f"There is no {CHECKS} in {Path.cwd()}. Keep the notebook in the folder it came in.")
        return
    suites = loads(Path(CHECKS).read_bytes())
    notebook = sys._getframe(1).f_globals
    name = _name_of(function, suites, notebook)
    if name is None:
        listed = (f'"{name}"' if "form" in suite else name for name, suite in suites.items())
        say(f"Give check one of these functions, without calling it: {', '.join(listed)}.")
        return
    if isinstance(function, str) and function == name:
        function = notebook.get(name, ...)
    failing.discard(name)
    endless.pop(name, None)
    if stale := out_of_date(name, function):
        report = f"✗ {name}: not checked\n  {stale}"
    else:
        report = _report(name, function, suites, notebook)
    if not report.startswith("✓"):
        failing.add(name)
        if os.environ.get("NBGRADER_EXECUTION") == "validate":
            raise AssertionError(report)  # nbgrader's Validate button only notices errors
    say(report)


def _name_of(answer: Any, suites: dict[str, Any], notebook: dict[str, Any]) -> str | None:
    name = answer if isinstance(answer, str) else getattr(answer, "__name__", None)
    if name in suites:
        return name
    # A decorator or an alias changes a function's name, but not the name it is known by.
    known_as = [name for name in suites if name in notebook and notebook[name] is answer]
    if len(known_as) > 1 and not callable(answer):
        return None  # two questions may well have one answer
    return next(iter(known_as), None)


def for_students(suite: Suite, points: float | None, seconds: float | None = None) -> Any:
    """An exercise's entry in checks.json."""
    entry = {field.name: getattr(suite, field.name) for field in fields(suite)}
    return entry | {"points": points, "seconds": seconds or SECONDS}


def _report(
    name: str, function: Callable[..., Any], suites: dict[str, Any], notebook: dict[str, Any]
) -> str:
    suite, worth = read_suite(suites[name]), suites[name].get("points")
    seconds = suites[name].get("seconds", SECONDS)
    try:
        with time_limit(seconds, suspects=list(endless.values())), silence():
            outcomes = suite.run(function)
        verdict = suite.verdict(outcomes)
        passes = verdict.passes
        with time_limit(seconds):
            # Once more, so that what it prints belongs to the input that the report shows.
            call(suite.probe(function), suite.cases[passes.index(min(passes))].arguments)
    except Stopped as stopped:
        code, place = stopped.place()
        if code and code not in endless.values():
            endless[name] = code
        report = (
            f"✗ {name}: stopped, since it did not finish\n  It was still {place}.\n"
            f"  Does that ever end? An exercise gets {seconds:g} seconds for all its cases."
        )
        return _with_points(report, 0, worth)
    report = explain(suite, outcomes)
    for stub in {outcome.value for outcome in outcomes if outcome.kind == "unsolved"}:
        method = getattr(function, str(stub), None) if isclass(function) else None
        if has_code_below_stub(function if stub == name else method or notebook.get(stub)):
            report += (
                f"\n  In {stub}, the code below `raise NotImplementedError()` never runs. "
                "Delete that line."
            )
    if report.startswith("✗") and (code_objects := _code_of(function)):
        others = [other for other in suites if other != name and other in notebook]
        earlier = knock_on(
            code_objects, others, fails=lambda other: _fails(suites[other], notebook[other])
        )
        report += earlier
        if suite.is_plain_function and not earlier:
            with suppress(Stopped), time_limit(seconds):
                report += inquire(suite, function, outcomes)
    if not suite.shows_verdict:
        return report
    return _with_points(report, verdict.points(worth or 0), worth)


def _code_of(answer: Any) -> list[CodeType]:
    parts = vars(answer).values() if isclass(answer) else [answer]
    return [part.__code__ for part in parts if isfunction(part)]


def _with_points(report: str, earned: float, worth: float | None) -> str:
    """An older checks.json has no points."""
    if not worth:
        return report
    verdict, newline, rest = report.partition("\n")
    unit = "point" if worth == 1 else "points"
    return f"{verdict} ({earned:g} of {worth:g} {unit}){newline}{rest}"


def _fails(plain_suite: dict[str, Any], function: Callable[..., Any]) -> bool:
    suite = read_suite(plain_suite)
    seconds = plain_suite.get("seconds", SECONDS)
    try:
        with time_limit(seconds, suspects=list(endless.values())), silence():
            return not all(suite.passes(suite.run(function)))
    except Stopped:
        return True
