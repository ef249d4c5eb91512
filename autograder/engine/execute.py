"""Run a student's copy in the sandbox, and hand each cell its replies."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

from autograder.engine.assignment import Assignment, Master
from autograder.engine.copy import Copy, CopyCell, added_below, scored, work_for
from autograder.sandbox.job import Calls, Code, Reply, Sandbox, Step
from autograder.sandbox.run import run
from course.matching.cells import Role


@dataclass(frozen=True)
class Setup:
    """All that a copy is run with."""

    master: Master
    assignment: Assignment
    sandbox: Sandbox
    files: dict[str, bytes]  # in the working folder, where the instructor's replace the student's
    own_files: dict[str, bytes]  # as the student handed them in
    left_behind: dict[str, bytes] | None  # if given, receives the files that are there at the end


def execute(copy: Copy, setup: Setup, traced: bool = False) -> Copy:
    """The same copy, with replies. A traced run also notes the errors that the code catches."""
    steps = _steps(copy.cells, setup.master, setup.assignment)
    if traced:
        steps = {key: replace(step, traced=True) for key, step in steps.items()}
    if setup.assignment.for_receipts:
        steps = {(at, part): step for (at, part), step in steps.items() if part != "hidden"}
    in_order = run(list(steps.values()), setup.files, setup.sandbox, setup.left_behind)
    replies = dict(zip(steps, in_order, strict=True))
    if setup.assignment.for_receipts:
        replies |= {
            (at, "hidden"): replace(replies[at, part]) for at, part in steps if part == "visible"
        }
    cells = [_with_replies(cell, at, replies) for at, cell in enumerate(copy.cells)]
    return replace(copy, cells=cells)


def inquire(copy: Copy, setup: Setup, tests: Collection[int]) -> dict[int, str]:
    """Why the exercises of these test cells fail. Nothing hidden is part of this run."""
    steps: dict[int, Step] = {}
    for (at, part), step in _steps(copy.cells, setup.master, setup.assignment).items():
        cell = copy.cells[at]
        is_left_out = cell.role is Role.TEST or cell.has_hidden_code or cell.stop
        if part == "visible" and at in tests:
            suite = setup.assignment.visible[setup.master.asked[cell.name]]
            steps[at] = Calls(suite.name, [], inquiry=suite)
        elif part == "code" and at < max(tests) and not is_left_out:
            steps[at] = step
    replies = dict(zip(steps, run(list(steps.values()), setup.files, setup.sandbox), strict=True))
    return {at: replies[at].findings for at in tests}


def execute_with_right_answers(
    copy: Copy, setup: Setup, tests: Collection[int], failed: Collection[int]
) -> dict[int, CopyCell]:
    """These test cells with new replies, which may quote the instructor's answers.

    The instructor's answer follows each failed exercise, but only once that has been judged.
    """
    usual = _steps(copy.cells, setup.master, setup.assignment)
    steps: dict[tuple[int, str], Step] = {}
    for at, cell in enumerate(copy.cells[: max(tests) + 1]):
        if at in tests or cell.role is not Role.TEST:
            parts = [(at, "visible"), (at, "code"), (at, "hidden")]
            steps |= {part: usual[part] for part in parts if part in usual}
        if at in failed and at < max(tests):
            answers = [answer.master_cell for answer in reversed(work_for(copy.cells, at))]
            right = [answer.solved.source for answer in answers if answer and answer.points is None]
            steps[at, "right"] = Code("\n".join(right))
    replies = dict(zip(steps, run(list(steps.values()), setup.files, setup.sandbox), strict=True))
    return {at: _with_replies(copy.cells[at], at, replies) for at in tests}


def _with_replies(cell: CopyCell, at: int, replies: Mapping[tuple[int, str], Reply]) -> CopyCell:
    return replace(
        cell,
        reply=replies.get((at, "code")),
        visible=replies.get((at, "visible")),
        hidden=replies.get((at, "hidden")),
    )


def _steps(
    cells: list[CopyCell], master: Master, assignment: Assignment
) -> dict[tuple[int, str], Step]:
    """In the order to run them, by the cell's place and by which part of it they run."""
    steps: dict[tuple[int, str], Step] = {}
    hidden: dict[tuple[int, str], Step] = {}
    end = _end_of_marked_work(cells) if master.asked else len(cells)
    for at, cell in enumerate(cells):
        if cell.master_cell and cell.role is Role.TEST:
            source = cell.master_cell.source
            if exercise := master.asked.get(cell.name):
                steps[at, "visible"], hidden[at, "hidden"] = assignment.calls[exercise]
                source = master.added_tests[cell.name]
            if source.strip() or not exercise:
                steps[at, "code"] = Code(source, released=cell.master_cell.released.source)
        elif cell.content.kind == "code" and at < end and _is_wanted(cell):
            released = cell.content.source if cell.has_hidden_code else None
            steps[at, "code"] = Code(cell.code, released)
    return steps | hidden  # last, so that nothing which is kept can have seen them


def _end_of_marked_work(cells: Sequence[CopyCell]) -> int:
    """Past this, a course notebook has experiments that may take minutes and earn nothing."""
    end = 0
    for at, master_cell in scored(cells):
        if master_cell.role is Role.TASK:
            return len(cells)
        if master_cell.points:
            end = at + 1
            if master_cell.role is Role.ANSWER:
                end += len(added_below(cells, at))
    return end


def _is_wanted(cell: CopyCell) -> bool:
    if cell.absent:
        return False
    if cell.master_cell and cell.points and not cell.content.outputs:  # a marker needs outputs
        return "skip-execution" not in cell.master_cell.metadata.get("tags", [])
    return not cell.skipped
