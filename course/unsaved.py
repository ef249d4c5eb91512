"""Notice that a notebook's file is behind what the student sees in the browser."""

import json
import sys
from pathlib import Path

from course.matching.cells import Cell


def unsaved_warning(notebook: Path) -> str | None:
    """Names the answers whose latest run in this kernel is in no cell of the saved file."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    if shell is None or notebook.resolve().parent != Path.cwd().resolve():
        return None
    try:
        cells = json.loads(notebook.read_bytes())["cells"]
        saved = [Cell("code", "".join(cell["source"])) for cell in cells]
        is_answer = [cell["metadata"].get("nbgrader", {}).get("solution") for cell in cells]
    except (OSError, ValueError, KeyError, TypeError):  # whoever reads it next says what is wrong
        return None
    latest: dict[str, str] = {}  # the text of the cell that last defined each function
    for source in shell.history_manager.input_hist_raw:
        ran = Cell("code", source)
        latest |= dict.fromkeys(ran.functions, ran.layout)
    layouts, changed = {cell.layout for cell in saved}, []
    for cell, answers in zip(saved, is_answer, strict=True):
        if answers:
            names = sorted(cell.functions & latest.keys())
            changed += [name for name in names if latest[name] not in layouts]
    if not changed:
        return None
    return (
        f"✗ The saved {notebook.name} does not have the {', '.join(changed)} that you last ran.\n"
        "  If you have not saved it yet, save it and run this cell again."
    )
