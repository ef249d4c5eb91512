"""Turn what a worker returned into marks. This runs outside the student's process."""

import re
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from autograder.digests import digest
from autograder.engine.assignment import Assignment
from autograder.engine.copy import CopyCell
from autograder.model import Mark
from autograder.sandbox.job import Reply
from course.checking.explain import broken_rule, explain
from course.checking.plain import dumps
from course.checking.suite import Suite

NUMBER = re.compile(r"(?:np\.(?:float|u?int)\d+\(|array\(|tensor\()?([-+.\w]+)(?:, dtype=.*)?\)?")
UNITTEST_VERDICT = re.compile(r"(?m)^Ran \d+ tests? in .*\n\n(OK|FAILED)")
FAILED = re.compile(r"Traceback \(most recent call last\)|AssertionError")  # in a child process
WRITES_TO_STDERR = re.compile(
    r"stderr|print_exc|\bwarn\(|\.(warning|error|exception|critical)\(|unittest\.main|TestRunner"
)


def score_exercise(test: CopyCell, worth: float, name: str, assignment: Assignment) -> Mark:
    """Many students give the same results, right or wrong. Those are judged once."""
    if test.stop or not test.visible or not test.hidden:
        return _stopped(test)
    if test.reply and test.reply.error:
        return Mark(0, report="✗ An added test failed.")
    key = (name, worth, test.visible.digest, test.hidden.digest)
    if key not in assignment.judged:
        visible, hidden = assignment.visible[name], assignment.hidden[name]
        assignment.judged[key] = _judge(test.visible, test.hidden, worth, visible, hidden)
    return assignment.judged[key]


def _judge(
    on_visible: Reply, on_hidden: Reply, worth: float, visible: Suite, hidden: Suite
) -> Mark:
    outcomes = hidden.counted(on_visible.outcomes, on_hidden.outcomes)
    verdict, report = hidden.verdict(outcomes), explain(visible, on_visible.outcomes)
    passes = verdict.passes
    if all(passes):
        return Mark(worth, report=report)
    if all(outcome.kind == "unsolved" for outcome in outcomes):
        return Mark(0, report=report)
    advice = broken_rule(hidden, outcomes) or hidden.advice(outcomes, passes)
    wrong = [_rounded(o.value) for o, ok in zip(outcomes, passes, strict=True) if not ok]
    return Mark(
        verdict.points(worth),
        report=report,
        failed=verdict.failed,
        advice=advice,
        fingerprint=None if advice else digest([passes, wrong]),
    )


def tell_verdict(mark: Mark, test: CopyCell, visible: Suite, hidden: Suite) -> Mark:
    """Where `check` could speak only of an answer's form, feedback says whether it is right."""
    if visible.shows_verdict or not test.visible or not mark.report.startswith("✓"):
        return mark
    return replace(mark, report=explain(hidden, test.visible.outcomes))


def score_test(test: CopyCell, worth: float, test_code: str, discreet: bool) -> Mark:
    """nbgrader's rules for a plain test cell, but for the cases in which they are wrong."""
    if test.stop or not test.reply:
        return _stopped(test)
    outputs = test.reply.outputs
    if test.reply.error or any(output["output_type"] == "error" for output in outputs):
        error = test.reply.error or "an error"
        if discreet and test.reply.failures:
            error = test.reply.failures[0].safe_kind
        return Mark(0, report=f"✗ The test failed with {error.rstrip(':. ')}.")
    if not worth:
        return Mark(0)
    stderr = "".join(output["text"] for output in outputs if output.get("name") == "stderr")
    verdicts, credit = UNITTEST_VERDICT.findall(stderr), _partial_credit(outputs)
    if stderr and not verdicts and (WRITES_TO_STDERR.search(test_code) or FAILED.search(stderr)):
        return Mark(None, doubt="the test wrote to stderr, which may be its way to fail")
    if credit is None:
        return Mark(0, report="✗ A unit test failed.") if "FAILED" in verdicts else Mark(worth)
    if not 0 <= credit <= worth:
        return Mark(None, doubt=f"the test gave a partial credit outside 0 to {worth:g}")
    return Mark(credit)


def _partial_credit(outputs: list[dict[str, Any]]) -> float | None:
    """The cell's value, if that is a number."""
    for output in outputs:
        if output["output_type"] == "execute_result":
            with suppress(ValueError):
                found = NUMBER.fullmatch(output["data"].get("text/plain", ""))
                return float(found[1]) if found else None
    return None


def _stopped(test: CopyCell) -> Mark:
    why = test.stop.stopped if test.stop else "was not run"
    return Mark(0, report=f"✗ Your code {why}.")


def _rounded(value: Any) -> Any:
    """So that answers which differ only by rounding or by their container look alike."""
    if isinstance(value, list | tuple):
        return list(map(_rounded, value))
    if isinstance(value, np.ndarray | np.generic | float | int) and np.isrealobj(value):
        with suppress(TypeError, ValueError, OverflowError):
            return (np.round(np.asarray(value, float), 5) + 0.0).tolist()
    return dumps(value)
