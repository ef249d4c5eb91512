"""From a student's files to their marks. `grade_files` lists the steps, in order."""

import posixpath
from collections.abc import Mapping
from dataclasses import replace

from autograder.engine.assignment import Assignment, Master
from autograder.engine.autograded import autograded
from autograder.engine.copy import Copy, scored
from autograder.engine.execute import Setup, execute
from autograder.engine.findings import add_findings
from autograder.engine.follow_through import follow_through
from autograder.engine.repair.find import find
from autograder.engine.repair.given import follow_master
from autograder.engine.repair.rebuild import rebuild
from autograder.engine.scoring.marks import mark_copy
from autograder.engine.second_looks import (
    run_skipped_cells,
    trace_caught_errors,
    try_other_versions,
    try_replaced_files,
)
from autograder.model import Mark, Result
from autograder.sandbox.job import Sandbox


def grade_files(
    assignment: Assignment, sandbox: Sandbox, files: Mapping[str, bytes], student: str = "student"
) -> Result:
    """Grade what one student handed in. `files` are by their paths in the student's folder."""
    # 1. Find the notebooks among the files, and 2. rebuild each in its master's shape.
    # The two go together, since a file is recognised by how well it rebuilds.
    copies, faults = find(files, assignment.notebooks)
    if not copies:
        return Result(refusal="; ".join(faults))

    result = Result()
    passed_on: dict[str, bytes] | None = {} if _passes_files_on(assignment) else None
    for name, master in assignment.notebooks.items():
        if copy := copies.get(name):
            own_files = _seen_from_notebook(files, copy.path, name)
            setup = _set_up(master, assignment, sandbox, student, own_files, passed_on)
            # 3. Follow the master where it has changed since the student got their copy.
            copy = follow_master(copy, assignment.superseded)
            # 4. Run the copy in the sandbox.
            copy = execute(copy, setup)
            # 5. Score it, with a doubt on each loss that is not shown to be the student's doing.
            marks = mark_copy(copy, master, assignment)
            # 6. Take second looks. Each runs the copy again, but only if that could change a mark.
            copy, marks = run_skipped_cells(copy, marks, setup)
            marks = trace_caught_errors(copy, marks, setup)
            marks = try_other_versions(copy, marks, setup)
            marks = try_replaced_files(copy, marks, setup)
            marks = add_findings(copy, marks, setup)  # more advice, and nothing else
            if not assignment.for_receipts:
                marks = follow_through(copy, marks, setup)
            if any(cell.stop for cell in copy.cells):
                result.stopped.append(name)
            result.repairs.extend(_repairs(copy, name, assignment))
        else:
            copy, marks = _not_found(name, master, faults)
        result.marks[name] = marks
        # 7. Write the notebook for the marker.
        result.notebooks[f"{name}.ipynb"] = autograded(copy, marks, master)
    return result


def _passes_files_on(assignment: Assignment) -> bool:
    """As in nbgrader, a notebook sees the files that earlier ones wrote, unless those could
    carry an exercise's hidden cases."""
    return len(assignment.notebooks) > 1 and not assignment.hidden


def _seen_from_notebook(files: Mapping[str, bytes], path: str, name: str) -> dict[str, bytes]:
    """The student's files, named from the notebook's own folder. The rest are also found in it."""
    home = posixpath.dirname(path)
    from_home = {posixpath.relpath(f"/{file}", f"/{home}"): files[file] for file in files}
    return {**files, **from_home, f"{name}.ipynb": files[path]}


def _set_up(
    master: Master,
    assignment: Assignment,
    sandbox: Sandbox,
    student: str,
    own_files: dict[str, bytes],
    passed_on: dict[str, bytes] | None,
) -> Setup:
    # Where nbgrader would run it, so that "../NAME/data.csv" and the folder's name are the same.
    sandbox = replace(sandbox, place=f"autograded/{student}/{assignment.name}")
    given = assignment.files | (passed_on or {})
    kept = {name: content for name, content in own_files.items() if name not in given}
    return Setup(master, assignment, sandbox, kept | given, own_files, left_behind=passed_on)


def _not_found(name: str, master: Master, faults: list[str]) -> tuple[Copy, dict[str, Mark]]:
    """A blank copy, whose zeros all wait for review."""
    why = "; ".join([f"{name}.ipynb was not found", *faults])
    copy = rebuild([], master.cells)
    return copy, {cell.name: Mark(0, doubt=why) for _, cell in scored(copy.cells)}


def _repairs(copy: Copy, name: str, assignment: Assignment) -> list[str]:
    """All that was done to the student's notebook to get it graded."""
    repairs = []
    if copy.path != f"{name}.ipynb":
        repairs.append(f"found as {copy.path}")
    repairs += copy.repairs
    for number, cell in enumerate(copy.cells, 1):
        if cell.stop and not cell.stop.unsure:
            label = cell.name or f"cell {number}"
            repairs.append(f"{label} {cell.stop.stopped}")
    if len(assignment.notebooks) > 1:
        return [f"{name}: {repair}" for repair in repairs]
    return repairs
