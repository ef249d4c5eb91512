"""Make a released assignment run wherever students are: in the kit, or as a lone notebook."""

import json
import tomllib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath
from typing import Annotated

import nbformat
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from pydantic import AfterValidator, StringConstraints

from autograder.errors import UserError
from autograder.release.imports import imports_of, lacks
from autograder.settings.read import CONFIG
from course.checking.check import CHECKS
from course.top_cell import TOP_CELL_ID, top_cell

FRAME = Path(__file__).with_name("kit_frame")  # the kit's README and requirements
# Large, so a kit has it only if a notebook needs it, as lecture 1 of a course made by 0.1.0 does.
SYMPY = "sympy>=1.13"


def _from_an_index(line: str) -> str:
    requirement = Requirement(line)
    if requirement.url or canonicalize_name(requirement.name) == "mlcourse":
        raise ValueError(line)
    return line


@dataclass(frozen=True)
class Kit:
    """Set in `nbgrader_config.py`, as `c.Kit.packages = ["pandas>=2"]`."""

    packages: Annotated[
        Sequence[Annotated[str, AfterValidator(_from_an_index)]],
        'a list such as ["pandas>=2", "seaborn"], with no address in it, and never mlcourse',
    ] = ()
    address: Annotated[
        str,
        StringConstraints(pattern=r"^(https?://[!-~]+)?$"),
        "a link straight to kit.zip that starts with https:// or http:// and has no spaces",
    ] = ""

    @property
    def project(self) -> str:
        """The kit's pyproject.toml."""
        added = "".join(f"    {json.dumps(line)},\n" for line in self.packages)
        frame = (FRAME / "pyproject.toml").read_text("utf-8")
        return frame.replace("dependencies = [\n", f"dependencies = [\n{added}", 1)

    @property
    def requirements(self) -> list[str]:
        return list(tomllib.loads(self.project)["project"]["dependencies"])


def fitted_to(kit: Kit, released: Iterable[Mapping[str, bytes]]) -> Kit:
    """The kit with SymPy added, if one of these assignments imports what only that provides."""
    modules = {module for files in released for _, module in imports_of(files)}
    if any(lacks(kit.requirements, module) and not lacks([SYMPY], module) for module in modules):
        return replace(kit, packages=[*kit.packages, SYMPY])
    return kit


def for_anywhere(
    kit: Kit, name: str, files: dict[str, bytes], notes: list[str]
) -> dict[str, bytes]:
    """The assignment's files, once the kit is known to serve them, with each notebook's top cell.

    A plain nbgrader assignment may never meet the kit. It gets a note at most, and no cell.
    """
    imports = imports_of(files)
    relies_on_kit = kit != Kit() or any(module == "course" for _, module in imports)
    faults, packages = [], []
    for place, module in imports:
        if package := lacks([*kit.requirements, SYMPY], module):
            faults.append(f"{name}/{place} imports {module}, which the kit lacks.")
            if package != "mlcourse" and package not in packages:
                packages.append(package)
    way_out = "Remove that import: mlcourse holds the answers."
    if packages:
        way_out = f"Add to {CONFIG}: c.Kit.packages = {json.dumps([*kit.packages, *packages])}"
    if faults and relies_on_kit:
        raise UserError("\n  ".join(["Nothing was released.", *faults]) + f"\n{way_out}")
    if faults:
        notes.append(f"{faults[0]} That matters only if students use kit.zip. {way_out}")
    if not relies_on_kit:
        return files
    source = top_cell(name, _landmarks(files), kit.address)
    notebooks = [path for path in files if path.endswith(".ipynb")]
    return files | {path: _with_top_cell(files[path], source) for path in notebooks}


def _landmarks(files: Mapping[str, bytes]) -> list[str]:
    """A few names that are beside the notebook when it is in its folder."""
    names = {PurePosixPath(path).parts[0] for path in files if not path.endswith(".ipynb")}
    visible = [name for name in names if not name.startswith(".")]
    return sorted(visible, key=lambda name: (name != CHECKS, name))[:3]


def _with_top_cell(content: bytes, source: str) -> bytes:
    notebook = nbformat.reads(content.decode(), as_version=4)
    # Folded, in JupyterLab and in Colab.
    folded = {"jupyter": {"source_hidden": True}, "cellView": "form"}
    cell = nbformat.v4.new_code_cell(source, id=TOP_CELL_ID, metadata=folded)
    if notebook.nbformat_minor < 5:  # cells had no ids before format 4.5
        del cell["id"]
    others = [other for other in notebook.cells if other.get("id") != TOP_CELL_ID]
    notebook.cells = [cell, *others]
    return nbformat.writes(notebook).encode()
