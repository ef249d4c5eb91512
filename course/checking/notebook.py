"""Check a whole notebook from a clean start, as the grader will meet it."""

import os
import re
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

from course.checking.check import CHECKS
from course.checking.likely import error_in, has_check, likely_score
from course.checking.plain import loads
from course.questions import questions_of
from course.terminal import say
from course.unsaved import unsaved_warning

CELL_SECONDS = 120


def check_notebook(path: str | Path) -> None:
    """Run the saved notebook from top to bottom in a new kernel, and report what fails."""
    if "NBGRADER_EXECUTION" not in os.environ:  # or a notebook that calls this would never end
        say("\n".join(findings(Path(path))))
        if warning := unsaved_warning(Path(path)):
            say(warning)


def findings(path: Path) -> list[str]:
    import nbformat
    from nbclient import NotebookClient
    from nbclient.exceptions import DeadKernelError

    try:
        notebook = nbformat.reads(path.read_text("utf-8-sig"), as_version=4)
    except (OSError, ValueError, AttributeError, nbformat.ValidationError) as error:
        return [f"✗ {path} can't be read as a notebook: {error}"]
    cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    passed_before = ["✓" in _printed(cell) for cell in cells]
    for cell in cells:
        cell.outputs, cell.execution_count = [], None
    client = NotebookClient(
        notebook,
        kernel_name="python3",
        allow_errors=True,
        timeout=CELL_SECONDS,
        interrupt_on_timeout=True,
        resources={"metadata": {"path": path.resolve().parent}},
        extra_arguments=["--log-level=ERROR"],
    )
    if sys.stderr.isatty():
        print(f"Running {len(cells)} cells from a clean start...", file=sys.stderr)
    try:
        client.execute(env=os.environ | {"NBGRADER_EXECUTION": "validate"})
    except DeadKernelError:
        last = [cell for cell in cells if cell.execution_count][-1]
        return [f"✗ The kernel dies in {_where(last)}. Look for exit() or a huge array."]
    if any(f"There is no {CHECKS}" in _printed(cell) for cell in cells):
        return [f"✗ There is no {CHECKS} beside {path.name}. Put it back in its folder of the kit."]
    faults = [
        fault for at, passed in enumerate(passed_before) if (fault := _fault(cells, at, passed))
    ]
    checks = path.with_name(CHECKS)
    suites = loads(checks.read_bytes()) if checks.exists() else {}
    elsewhere = _asked_elsewhere(path, notebook.cells)
    unchecked = {
        name: suite.get("points") or 0
        for name, suite in suites.items()
        if name not in elsewhere and not any(has_check(cell.source, name) for cell in cells)
    }
    faults += [
        f"✗ No cell checks {name}. If you deleted its cells, copy them from a fresh kit."
        for name in unchecked
    ]
    secret = {name for name, suite in suites.items() if suite.get("secret")}
    score, left = likely_score(questions_of(notebook.cells), unchecked, secret)
    if left:
        return [*faults, "", "Left to do:", *left, f"{path.name}: {score}".strip()]
    if faults:
        return [*faults, f"{path.name}: mend what is marked above. {score}".strip()]
    return [f"✓ {path.name} runs from a clean start. {score}".strip()]


def _asked_elsewhere(path: Path, cells: list[Any]) -> set[str]:
    """The notebooks of one assignment share a checks.json. A copy of this one is not another."""
    ours, names = {question.name for question in questions_of(cells)}, set()
    for other in path.parent.glob("*.ipynb"):
        with suppress(OSError, ValueError):
            theirs = set(re.findall(r'"grade_id": "(\w+)"', other.read_text("utf-8-sig")))
            if ours and not theirs & ours:
                names |= theirs
    return names


def _interrupted_line(error: Any, cells: list[Any]) -> str:
    """From IPython's traceback, which names each cell by its execution count."""
    text = re.sub(r"\x1b\[[\d;]*m", "", "\n".join(error.traceback))
    for count, line in reversed(re.findall(r"In ?\[(\d+)\], line (\d+)", text)):
        for cell in cells:
            lines = cell.source.lstrip("\n").splitlines()
            if cell.execution_count == int(count) and int(line) <= len(lines):
                return f", and was stopped at `{lines[int(line) - 1].strip()}`"
    return ""


def _fault(cells: list[Any], at: int, passed_before: bool) -> str | None:
    earlier, cell, later = cells[:at], cells[at], cells[at + 1 :]
    error = error_in(cell)
    if error is None:
        return None
    failed = re.match(r"[✗○]( \w+:)", error.evalue)
    if failed and any(has_check(cell.source, failed[1].strip(" :")) for cell in later):
        return None  # a first attempt: the check further down is the one that counts
    is_listed = "nbgrader" in cell.metadata and cell.metadata.nbgrader.get("points")
    if is_listed and re.fullmatch(r"○ \w+: not solved yet.*", error.evalue):
        return None  # the list of what is left says it all
    said = f"{error.ename}: {error.evalue}"
    said = re.sub(r"\(\d+\.py, (line \d+)\)$", r"(\1)", said)  # the kernel's name for the cell
    if error.ename == "KeyboardInterrupt":
        said = f"it ran for more than {CELL_SECONDS} s{_interrupted_line(error, cells)}"
    report = error.evalue if failed else f"✗ In {_where(cell)}: {said}"
    cause = _cause(said, earlier, later, passed_before)
    return f"{report}\n  {cause}" if cause else report


def _cause(error: str, earlier: list[Any], later: list[Any], passed_before: bool) -> str | None:
    if missing := re.search(r"NameError: name '(\w+)'", error):
        name = missing[1]
        binds = re.compile(rf"(?m)\b(def|class|import|as) {name}\b|^[\w, ]*\b{name}\b[\w, ]*=")
        definers = [cell for cell in earlier if binds.search(cell.source)]
        if broken := next((cell for cell in definers if error_in(cell)), None):
            return f"Mend {_where(broken)} first: its error leaves {name} undefined."
        if definer := next((cell for cell in later if binds.search(cell.source)), None):
            return f"You ran cells out of order: {name} is defined later, in {_where(definer)}."
        return f"No cell above defines {name}. It may have come from a cell that you deleted."
    if passed_before:
        return "Its saved ✓ is out of date: the cells, or their order, are not as they were then."
    return None


def _where(cell: Any) -> str:
    first_line = cell.source.strip().partition("\n")[0]
    return f"the cell that begins `{first_line[:40]}`"


def _printed(cell: Any) -> str:
    return "".join(output.get("text", "") for output in cell.get("outputs", []))
