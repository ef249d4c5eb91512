"""Find an assignment's notebooks among a student's files, by what is in them."""

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from pathlib import PurePosixPath

from autograder.engine.assignment import Master
from autograder.engine.copy import Copy
from autograder.engine.repair.read import Unreadable, read_cells
from autograder.engine.repair.rebuild import rebuild
from autograder.engine.repair.whole_kit import rest_of_kit
from course.matching.cells import Cell

MAX_NOTEBOOKS = 50
EXCHANGE_FILES = ("timestamp.txt", "submission_secret.txt")
DOCUMENT = re.compile(r"(?i)\.(pdf|docx?|odt|rtf|pages|md|tex|html?|png|jpe?g|heic|txt)$")
CERTAIN, POSSIBLE = 0.5, 0.25  # likeness to the master
NAMED = 0.25  # the likeness that the right file name is worth
MOST = 0.5  # of a file's grade ids


def find(
    files: Mapping[str, bytes], masters: Mapping[str, Master]
) -> tuple[dict[str, Copy], list[str]]:
    """The best copy of each master that has one, and what is wrong with the files passed over."""
    own = [path for path in files if path not in EXCHANGE_FILES]
    notebooks = [path for path in files if _may_be_a_notebook(path, files[path])]
    if not notebooks:
        if not own:
            return {}, ["there are no files"]
        return {}, [f"there is no notebook, only {', '.join(own[:3])}"]
    if len(notebooks) > MAX_NOTEBOOKS:
        return {}, [f"there are more than {MAX_NOTEBOOKS} notebooks"]

    candidates: dict[str, list[Copy]] = defaultdict(list)  # by the master's name
    damaged: list[str] = []  # any of these may have been the work
    foreign: list[str] = []
    documents = [path for path in own if DOCUMENT.search(path) and path not in notebooks]
    for path in notebooks:
        try:
            cells = read_cells(files[path])
        except Unreadable as why:
            if ".ipynb" in path.lower():
                damaged.append(f"{path} {why}")
            else:
                foreign.append(f"{path} {why}")
            continue
        if recognised := _recognise(path, cells, masters):
            name, copy = recognised
            candidates[name].append(copy)
        else:
            foreign.append(f"{path} is not this assignment")
            documents.append(path)

    rest = rest_of_kit(files, masters)
    documents = [path for path in documents if path not in rest]
    copies = {}
    for name in masters:
        if name in candidates:
            copies[name] = replace(_choose(name, candidates[name], damaged), documents=documents)
    return copies, damaged + foreign


def _may_be_a_notebook(path: str, content: bytes) -> bool:
    return path.lower().endswith(".ipynb") or b'"cells"' in content[:100]


def _recognise(
    path: str, cells: list[Cell], masters: Mapping[str, Master]
) -> tuple[str, Copy] | None:
    """The name of the master that this file fits best, and the file as a copy of that master."""
    copies, evidence = {}, {}
    for name, master in masters.items():
        copy = replace(rebuild(cells, master.cells), path=path)
        known_ids = _known_ids(cells, master)
        named = PurePosixPath(path).stem.lower() == name.lower()
        if copy.likeness < CERTAIN:
            if not _is_possible(cells, copy.likeness, known_ids, named):
                continue
            guess = f"{path} is unlike the released notebook, and may be other work"
            copy = replace(copy, guess=guess)
        copies[name] = copy
        # Ids come first: an assignment's notebooks may share much text and many functions.
        evidence[name] = (known_ids or 0, copy.likeness + NAMED * named)
    if not copies:
        return None
    best = max(copies, key=lambda name: evidence[name])
    return best, copies[best]


def _known_ids(cells: list[Cell], master: Master) -> float | None:
    """The share of the file's grade ids that the master has, if the file has any."""
    theirs = {cell.grade_id for cell in cells if cell.grade_id}
    if not theirs:
        return None
    return len(theirs & {cell.name for cell in master.cells}) / len(theirs)


def _is_possible(cells: list[Cell], likeness: float, known_ids: float | None, named: bool) -> bool:
    """Could a file that is not much like the master still be a copy of it?"""
    if known_ids is not None and known_ids <= MOST:
        return False
    if likeness >= POSSIBLE:
        return True
    if known_ids is None and not any(cell.text for cell in cells):  # there is nothing in it
        return False
    return named


def _choose(name: str, copies: list[Copy], damaged: list[str]) -> Copy:
    """The file with the most answers, so that a blank download never beats the solved copy."""

    def merit(copy: Copy) -> tuple[bool, int, bool, bool]:
        has_name = PurePosixPath(copy.path).name == f"{name}.ipynb"
        return copy.guess is None, copy.answered, has_name, copy.path == f"{name}.ipynb"

    best = max(copies, key=merit)
    for other in copies:
        if other is not best and not other.written <= best.written:
            return replace(best, guess=f"graded {best.path}, but {other.path} has other answers")
    if damaged:
        return replace(best, guess=f"graded {best.path}, but {damaged[0]}")
    return best
