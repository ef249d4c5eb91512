"""A fresh download has the name of the solved file, and is easily handed in by mistake."""

from collections.abc import Mapping
from pathlib import Path, PurePosixPath

from autograder.engine.repair.read import Unreadable, read_cells
from autograder.engine.repair.whole_kit import rest_of_kit

LARGEST = 5_000_000  # bytes of a notebook: a blank one is smaller, even with all its output


def is_blank(files: Mapping[str, bytes], released: Mapping[str, Path]) -> bool:
    """Are these the released notebooks or the kit, with nothing of the student's own?"""
    notebooks = {
        Path(name).stem: path for name, path in released.items() if name.endswith(".ipynb")
    }
    rest = rest_of_kit(files, notebooks)
    rest |= {path for path, data in files.items() if _was_given(path, data, released)}
    own = [data for path, data in files.items() if path not in rest]
    if not own:
        return any(PurePosixPath(path).stem in notebooks for path in files)
    try:
        blanks = [_writing(path.read_bytes()) for path in notebooks.values()]
        return all(len(data) <= LARGEST and _writing(data) in blanks for data in own)
    except Unreadable:
        return False


def _was_given(path: str, content: bytes, released: Mapping[str, Path]) -> bool:
    namesakes = [file for file in released.values() if file.name == PurePosixPath(path).name]
    return any(file.read_bytes() == content for file in namesakes)


def _writing(notebook: bytes) -> list[tuple[str, set[str]]]:
    """What stays the same when a notebook is only run and saved."""
    cells = [cell for cell in read_cells(notebook) if cell.layout or cell.attachments]
    return [(cell.layout, set(cell.attachments)) for cell in cells]
