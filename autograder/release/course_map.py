"""The notebook that a kit opens on: a map of all that has been released."""

import re
from collections.abc import Mapping, Sequence
from urllib.parse import quote

import nbformat
from nbformat.v4 import new_markdown_cell, new_notebook

from autograder.release.notebooks import KERNEL
from autograder.store.contents import entry_of, reading_order
from autograder.store.released import released_cells

TEXT = """\
# {title}

Click a notebook to open it, and run its cells from the top with **Shift+Enter**.

| Notebook | Sections | Questions | Points |
|:--|:--|--:|--:|
{rows}

- **Stuck?** Read all that the check under your answer says, and try its input by hand.
- **A `NameError`, or odd results?** Choose Kernel → Restart Kernel and Run All Cells.
- **Handing in?** Save, then run `python -m course FOLDER/NOTEBOOK.ipynb` in a terminal. It gives \
your likely score, and what is left to do.
"""


def course_map(
    released: Mapping[str, Mapping[str, bytes]], title: str, order: Sequence[str] = ()
) -> bytes:
    notebooks = {
        f"{assignment}/{name}": content
        for assignment, files in released.items()
        for name, content in files.items()
        if name.endswith(".ipynb") and "/" not in name
    }
    paths = sorted(notebooks, key=lambda path: reading_order(path, order))
    rows = [_row(path, notebooks[path]) for path in paths]
    page = new_markdown_cell(TEXT.format(title=title, rows="\n".join(rows)), id="map")
    return nbformat.writes(new_notebook(cells=[page], metadata={"kernelspec": KERNEL})).encode()


def _row(path: str, content: bytes) -> str:
    entry = entry_of(path, released_cells(path, content))
    label = re.sub(r"[][]", r"\\\g<0>", entry.title)
    columns = [
        f"**[{label}]({quote(path)})**",
        " · ".join(entry.sections),
        str(entry.questions),
        f"{entry.points:g}",
    ]
    return "| " + " | ".join(column.replace("|", r"\|") for column in columns) + " |"
