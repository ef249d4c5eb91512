"""Call one of each student's functions on new data, with their code alone."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from autograder.engine.assignment import Master
from autograder.engine.copy import CopyCell
from autograder.engine.pool import spread
from autograder.engine.repair.find import find
from autograder.errors import UserError
from autograder.sandbox.job import Calls, Code, Reply, Sandbox
from autograder.sandbox.run import definitions, run
from autograder.store.files import Submitted
from autograder.store.folder import Course
from autograder.store.limits import sandbox_for
from autograder.store.masters import load_assignment
from course.matching.cells import Role

MAX_CODE = 32_000  # bytes: three times a solved HW1, and too few for a table of all the labels
MAX_PARSED = 500_000  # characters in all code cells, which are parsed outside the sandbox's limits


@dataclass(frozen=True)
class Rerun:
    student: str
    code: str = ""
    answer: Any = None
    failure: str | None = None  # why there is no answer


def rerun(
    course: Course,
    assignment: str,
    function: str,
    arguments: Mapping[str, Any],
    seconds: float,
    students: Sequence[str] | None = None,
    jobs: int | None = None,
    unconfined: bool = False,
) -> Iterator[Rerun]:
    """Run the setup, the answer cells, and the definitions in the student's other cells."""
    sandbox = sandbox_for(course, unconfined)
    limits = replace(
        sandbox.limits, exercise_seconds=seconds, notebook_seconds=seconds + 60, readable=()
    )
    masters = load_assignment(course, assignment).notebooks
    chosen = [s for s in course.submitters(assignment) if students is None or s in students]
    calls, sandbox = Calls(function, [arguments]), replace(sandbox, limits=limits, links={})
    task = partial(_rerun, course, assignment, masters, calls, sandbox)
    yield from (result for _, result in spread(task, zip(chosen, chosen, strict=True), jobs))


def _rerun(
    course: Course,
    assignment: str,
    masters: Mapping[str, Master],
    calls: Calls,
    sandbox: Sandbox,
    student: str,
) -> Rerun:
    try:
        files = Submitted(course, assignment).read(student, sandbox.limits.submission_mb)
    except UserError as error:
        return Rerun(student, failure=str(error))
    copies, faults = find(files, masters)
    if not copies:
        return Rerun(student, failure="; ".join(faults))
    cells = [cell for copy in copies.values() for cell in copy.cells]
    if sum(len(cell.code) for cell in cells if cell.content.kind == "code") > MAX_PARSED:
        return Rerun(student, failure=f"has more than {MAX_PARSED // 1000} KB in its code cells")
    steps = [step for step in map(_step, cells) if step.source]
    code = "\n\n\n".join(step.source for step in steps)
    if len(code.encode()) > MAX_CODE:
        return Rerun(
            student, code[:MAX_CODE], failure=f"has more than {MAX_CODE // 1000} KB of code"
        )
    *replies, result = run([*steps, calls], {}, sandbox)
    if result.stopped:
        return Rerun(student, code, failure=result.stopped)
    (outcome,) = result.outcomes
    if outcome.kind == "returned":
        return Rerun(student, code, outcome.value)
    raised = str(outcome.value)
    if failed := _failed_import(raised, steps, replies):
        why = f"raised {failed[:200]} in an earlier cell, and so {raised[:200]}"
    elif outcome.kind == "unsolved":
        why = "is not written"
    else:
        why = f"raised {raised[:200]}"
    return Rerun(student, code, failure=f"{calls.function} {why}")


def _failed_import(error: str, steps: Sequence[Code], replies: Sequence[Reply]) -> str | None:
    """If `error` misses a name, the failed import that cut short a cell with that name in it."""
    if missing := re.match(r"NameError: name '(\w+)'", error):
        for step, reply in zip(steps, replies, strict=True):
            failed = reply.error or ""
            is_import = failed.startswith(("ModuleNotFoundError", "ImportError"))
            if is_import and missing[1] in re.findall(r"\w+", step.source):
                return failed
    return None


def _step(cell: CopyCell) -> Code:
    if cell.content.kind != "code" or cell.role is Role.TEST or cell.absent:
        return Code("")
    is_setup = cell.master_cell is not None and not cell.master_cell.skipped
    if cell.role is Role.ANSWER or is_setup:
        return Code(cell.code)
    return definitions(Code(cell.code))
