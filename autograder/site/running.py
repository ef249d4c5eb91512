"""Run a released notebook, unsolved, and keep its outputs until its code or its files change."""

import json
import re
import shutil
import symtable
import tempfile
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path, PurePosixPath
from typing import Any

import joblib
from IPython.core.inputtransformer2 import TransformerManager
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient
from nbclient.exceptions import CellTimeoutError, DeadKernelError
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_notebook

import course
from autograder.digests import digest
from autograder.errors import UserError
from course.disk import read_folder, replace_file, write_files
from course.matching.cells import Role, role_of
from course.top_cell import TOP_CELL_ID

CELL_SECONDS = 900
OUTPUTS = "outputs.json"  # written last, so a folder that has it is whole
WAITING = {"output_type": "waiting"}  # stands for the output of a cell that needs an answer
UNSOLVED = re.compile(r"(?m)^(○ Solve |✗ This experiment )")  # as `experiment` reports it
PREPARE = """\
%config InlineBackend.figure_formats = ["retina"]
__import__("sys").modules["solutions"] = None  # the kit has no answers to import
"""
PREPARE_FIGURES = """\
__import__("importlib").import_module("autograder.site.frames").draw_sliders_into({folder!r})
__import__("matplotlib").rcParams["savefig.dpi"] = 180
"""
Output = dict[str, Any]


@dataclass(frozen=True)
class Released:
    """A notebook as students get it."""

    path: str  # in the kit, such as hw1/hw1.ipynb
    cells: Sequence[NotebookNode]
    files: Mapping[str, bytes]  # all of its assignment, by their paths in the kit
    answer_names: frozenset[str]  # the variables and functions that students are to define

    @property
    def page(self) -> str:
        """Its address on the site, without .html."""
        return self.path.removesuffix(".ipynb")

    @cached_property
    def code(self) -> dict[int, NotebookNode]:
        """By number, from 1. The cell that fetches the kit is of no use here."""
        numbered = enumerate(self.cells, 1)
        return {n: c for n, c in numbered if c.cell_type == "code" and c.get("id") != TOP_CELL_ID}

    @cached_property
    def key(self) -> str:
        """Of all that its outputs depend on. An edit to the prose runs nothing again."""
        code = [(c.source, c.metadata.get("tags"), is_graded(c)) for c in self.code.values()]
        files = {n: digest(c) for n, c in self.files.items() if not n.endswith(".ipynb")}
        return digest([self.path, code, files, sorted(self.answer_names), _our_code()])[:20]


def is_graded(cell: NotebookNode) -> bool:
    """Is it an answer or a test?"""
    return role_of(cell.metadata) in (Role.ANSWER, Role.TEST)


def names_defined(source: str) -> set[str]:
    try:
        table = symtable.symtable(TransformerManager().transform_cell(source), "cell", "exec")
    except SyntaxError:
        return set()
    return {symbol.get_name() for symbol in table.get_symbols() if symbol.is_assigned()}


def run_changed(
    notebooks: Sequence[Released], runs: Path, progress: Callable[[int, int], None]
) -> list[Released]:
    """Give each notebook its folder in `runs`, one on each core. Return those that had none."""
    changed = [each for each in notebooks if not (runs / each.key / OUTPUTS).exists()]
    progress(0, len(changed))
    cores = max(1, min(joblib.cpu_count(), len(changed)))
    spread = joblib.Parallel(cores, return_as="generator_unordered", batch_size=1)
    faults = []
    for done, fault in enumerate(spread(joblib.delayed(_run)(n, runs / n.key) for n in changed), 1):
        progress(done, len(changed))
        if fault:
            faults.append(fault)
    if faults:
        raise UserError(
            "\n  ".join(["The site is as it was, because a notebook failed:", *sorted(faults)])
            + "\nMend it in source/ and release it again, or tag the cell `raises-exception` to "
            "show its error."
        )
    for folder in set(runs.iterdir()) - {runs / each.key for each in notebooks}:
        shutil.rmtree(folder, ignore_errors=True)
    return changed


def outputs_of(notebook: Released, runs: Path) -> dict[int, list[Output]]:
    saved = json.loads((runs / notebook.key / OUTPUTS).read_bytes())
    return dict(zip(notebook.code, saved, strict=True))


class CellFailed(Exception):
    pass


def _run(notebook: Released, folder: Path) -> str | None:
    """Save the outputs and the sliders' frames, or return what went wrong."""
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    prepare = PREPARE
    # Importing course.plots sets a style, which other notebooks must not get.
    if any(re.search(r"\bcourse\b.*\bplots\b", cell.source) for cell in notebook.code.values()):
        prepare += PREPARE_FIGURES.format(folder=str(folder))
    copy = new_notebook(cells=[new_code_cell(prepare)])
    outputs, unanswered = [], set(notebook.answer_names)
    with tempfile.TemporaryDirectory() as kit:  # far from source/ and its answers
        write_files(Path(kit), notebook.files)
        client = NotebookClient(
            copy,
            # With no folders to search, the kernel is this Python's, which has `course`.
            km=AsyncKernelManager(kernel_spec_manager=KernelSpecManager(kernel_dirs=[])),
            timeout=CELL_SECONDS,
            allow_errors=True,
            shutdown_kernel="immediate",  # asked politely after Ctrl-C, it prints a traceback
            coalesce_streams=True,
            resources={"metadata": {"path": Path(kit) / PurePosixPath(notebook.path).parent}},
            extra_arguments=["--log-level=ERROR", "--HistoryManager.hist_file=:memory:"],
        )
        with client.setup_kernel(cleanup_kc=True):
            client.execute_cell(copy.cells[0], 0)
            for number, cell in notebook.code.items():
                copy.cells.append(new_code_cell(cell.source, metadata=cell.metadata))
                try:
                    ran = client.execute_cell(copy.cells[-1], len(copy.cells) - 1)
                    outputs.append(_to_show(ran, unanswered))
                except CellTimeoutError:
                    return f"{_place(notebook, number)}: it ran for over {CELL_SECONDS} seconds."
                except (CellFailed, DeadKernelError) as error:
                    return f"{_place(notebook, number)}: {error}"
    replace_file(folder / OUTPUTS, json.dumps(outputs).encode())
    return None


def _to_show(cell: NotebookNode, unanswered: set[str]) -> list[Output]:
    """A cell may fail for want of an answer. What it defines then joins `unanswered`."""
    if is_graded(cell):
        return []
    shown: list[Output] = []
    for output in cell.outputs:
        if output.output_type == "stream" and output.name == "stderr":
            continue  # warnings and progress bars, with this machine's paths in them
        if output.output_type == "stream" and UNSOLVED.search(output.text):
            return [*shown, WAITING]
        if output.output_type == "error":
            said = f"{output.ename}: {output.evalue}"
            if "raises-exception" in cell.metadata.get("tags", []):
                return [*shown, {"output_type": "stream", "text": said}]
            uses_an_answer = unanswered & set(re.findall(r"\w+", f"{cell.source} {said}"))
            if output.ename != "NotImplementedError" and not uses_an_answer:
                raise CellFailed(said[:300])
            unanswered |= names_defined(cell.source)
            return [WAITING]
        shown.append(output)
    return shown


def _place(notebook: Released, number: int) -> str:
    first_line = notebook.code[number].source.strip().partition("\n")[0]
    return f"release/{notebook.path}, cell {number} (`{first_line[:60]}`)"


@cache
def _our_code() -> str:
    here = Path(__file__)
    drawing = [digest(here.with_name(name)) for name in ("frames.py", "pictures.py", "running.py")]
    package = read_folder(Path(course.__path__[0]))
    return digest([drawing, [digest(content) for content in package.values()]])
