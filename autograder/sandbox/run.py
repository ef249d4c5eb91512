"""Run a notebook's steps to the end, whatever any one of them does."""

import ast
import re
import warnings
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from autograder.sandbox.job import Calls, Code, Limits, Reply, Sandbox, Step
from autograder.sandbox.watch import TRIES, Worker, start_worker

# Slow to import and safe to fork after: the warm parent imports those that a notebook names.
WARM = {
    "matplotlib": "matplotlib.pyplot",
    "pandas": "pandas",
    "scipy": "scipy.stats",
    "seaborn": "seaborn",
    "sklearn": "sklearn.neighbors",
    "statsmodels": "statsmodels.api",
    "sympy": "sympy",
    "plots": "course.plots.sliders",
    "unittest": "unittest",
    "testing": "numpy.testing",
}
NOT_PYTHON = (SyntaxError, ValueError, RecursionError, MemoryError)  # what parsing may raise


def run(
    steps: Sequence[Step],
    files: Mapping[str, bytes],
    sandbox: Sandbox,
    left_behind: dict[str, bytes] | None = None,
) -> list[Reply]:
    """When a step takes its worker down, a new worker replays the notebook without that step.

    `left_behind`, if given, receives the files that are in the working folder at the end.
    """
    limits = sandbox.limits
    modules = _warm_modules(steps)
    progress = _Progress()
    seconds_left = limits.notebook_seconds
    while len(progress.replies) < len(steps) and seconds_left > 0:
        with start_worker(sandbox, files, modules) as worker:
            _run_from_the_top(worker, steps, progress, seconds_left)
            if left_behind is not None and worker.alive:
                left_behind.update(worker.files())
        if worker.disturbed:
            seconds_left -= worker.seconds
        else:  # at least a second, so that code can't have workers started without end
            seconds_left -= max(worker.seconds, 1)
    why = f"was not run: the notebook had used its {limits.notebook_seconds:g} s"
    not_run = Reply(stopped=why, unsure=True)
    return [progress.replies.get(index, not_run) for index in range(len(steps))]


@dataclass
class _Progress:
    """What earlier workers have found, by the index of the step."""

    replies: dict[int, Reply] = field(default_factory=dict)
    stops: Counter[int] = field(default_factory=Counter)
    disturbances: Counter[int] = field(default_factory=Counter)
    stuck: set[str] = field(default_factory=set)  # functions that need not be called again

    def what_to_run(self, index: int, step: Step) -> Step | None:
        """After one stop, a cell is cut to its definitions. After two it is left out."""
        if self.stops[index] > 1:
            return None
        if isinstance(step, Code):
            return definitions(step) if self.stops[index] else step
        if index in self.replies or step.function in self.stuck:
            return replace(step, cases=[])  # it still fixes the names: see `Calls`
        return step

    def note(self, index: int, step: Step, reply: Reply, disturbed: bool) -> None:
        if disturbed:
            self.disturbances[index] += 1
            if self.disturbances[index] < TRIES:
                return  # the next worker tries it afresh
        first = self.replies.setdefault(index, reply)  # what a replay prints is never kept
        if not reply.stopped:
            return
        self.stops[index] += 1
        if isinstance(step, Calls):
            self.stuck.add(step.function)
        if not first.stopped:  # only the replay stopped, but later steps now run without it
            self.replies[index] = replace(first, stopped=reply.stopped, unsure=True)


def _run_from_the_top(
    worker: Worker, steps: Sequence[Step], progress: _Progress, seconds_left: float
) -> None:
    """Until the steps are done, the worker is lost, or the notebook's time is up."""
    for index, step in enumerate(steps):
        if to_run := progress.what_to_run(index, step):
            reply = worker.run(to_run, _seconds_for(step, worker.limits))
            progress.note(index, step, reply, worker.disturbed)
        if not worker.alive or worker.seconds > seconds_left:
            return


def _seconds_for(step: Step, limits: Limits) -> float:
    return limits.cell_seconds if isinstance(step, Code) else limits.exercise_seconds


def _warm_modules(steps: Sequence[Step]) -> list[str]:
    code = "\n".join(step.source for step in steps if isinstance(step, Code))
    imports = [line for line in code.split("\n") if "import " in line]
    words = set(re.findall(r"\w+", " ".join(imports)))
    if ".testing" in code:  # as in `np.testing.assert_allclose`
        words.add("testing")
    return [module for word, module in WARM.items() if word in words]


def definitions(step: Code) -> Code:
    """A cell's imports, functions, classes and constants, without whatever else it does."""
    statements = parse_cell(step.source) or []
    kinds = (ast.Import, ast.ImportFrom, ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
    kept = [node for node in statements if isinstance(node, kinds) or _is_constant(node)]
    lines = re.split(r"\r\n?|\n", step.source)
    return replace(step, source="\n".join(_text_of(node, lines) for node in kept))


def _text_of(statement: ast.stmt, lines: list[str]) -> str:
    try:
        return ast.unparse(statement)
    except RecursionError:  # Python runs far longer sums than it can write out again
        first = min(node.lineno for node in [statement, *getattr(statement, "decorator_list", [])])
        return "\n".join(lines[first - 1 : statement.end_lineno])


def parse_cell(source: str) -> list[ast.stmt] | None:
    """A cell's statements, with `pass` for each magic. None if it is not Python."""
    without_magics = re.sub(r"(?m)^([ \t]*)[%!].*", r"\1pass", source)
    for text in (source, without_magics):
        with warnings.catch_warnings(action="ignore"), suppress(*NOT_PYTHON):
            return ast.parse(text).body
    return None


def _is_constant(node: ast.stmt) -> bool:
    calls = any(isinstance(part, ast.Call | ast.comprehension) for part in ast.walk(node))
    return isinstance(node, ast.Assign | ast.AnnAssign) and not calls
