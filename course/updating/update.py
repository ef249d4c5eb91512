"""Plan all the changes, back up what they replace, and only then make them.

Each file is replaced whole, and `course/`, which holds the kit's record, comes last. So an update
that was killed is finished by running it again. Only renames, which replace nothing, come first.
"""

import json
import time
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path

from course.checking.check import CHECKS
from course.disk import read_folder, replace_file, replace_folder, zipped
from course.updating.copies import copies_in
from course.updating.download import Refused, read_kit
from course.updating.merge import Given, OtherNotebook, merge
from course.updating.moves import follow_moves
from course.updating.record import RECORD, Record
from course.updating.surroundings import install_notes, open_notebooks

BACKUPS = "backups"
MAP = "start.ipynb"
FRAME = ("README.md", "pyproject.toml", "requirements.txt")
STAND_IN = Path(__file__).with_name("stand_in.py")


@dataclass
class Plan:
    files: dict[str, bytes] = field(default_factory=dict)  # to write, by path
    set_aside: dict[str, bytes] = field(default_factory=dict)  # new, where the student's stays
    notes: list[str] = field(default_factory=list)
    in_common: int = 0  # notebooks that both kits have
    unlike: int = 0  # and those that only share a name


def update(download: Path, here: Path) -> list[str]:
    """Update the kit that `here` is in. Return what the student should be told."""
    root = _kit_around(here)
    new, files = read_kit(download)
    old = _record_of(root)
    if old.course and old.course != new.course:
        raise Refused(f"{download} is the kit of another course.")
    if new.made < old.made:
        raise Refused(f"{download} is older than your kit. Look for a later download.")
    old, moves = follow_moves(root, old, new)
    known = new.remembering(old)
    plan = Plan(notes=moves)
    copies = copies_in(root, known)
    for path, content in files.items():
        if path in copies and path != MAP:
            _plan_with_copies(plan, root, path, copies[path], content, known, old)
        elif not path.startswith("course/"):
            _plan_file(plan, root, path, content, known, old)
    if not old.course and plan.in_common <= plan.unlike:  # with no record, the notebooks must tell
        raise Refused(f"{download} seems to be another course's: its notebooks are not yours.")
    present = read_folder(root / "course")
    package = _new_package(present, files, known)

    if plan.files or plan.set_aside or package != present:
        replaced = {p: (root / p).read_bytes() for p in plan.files if (root / p).exists()}
        replaced |= {f"course/{p}": was for p, was in present.items() if package.get(p) != was}
        backup = _back_up(root, replaced)
        for path, content in plan.set_aside.items():
            _write(backup.with_name(f"{backup.stem}-instructor") / path, content)
        for path, content in plan.files.items():
            _write(root / path, content)
        if package != present:
            _replace_package(root, package)
        plan.notes += _closing_notes(root, plan, backup)
    else:
        plan.notes.append("✓ Your kit is up to date.")
    return plan.notes + install_notes(root, new.requirements)


def _kit_around(here: Path) -> Path:
    for folder in (here.resolve(), *here.resolve().parents):
        project = folder / "pyproject.toml"
        if project.is_file() and b'"mlcourse-kit"' in project.read_bytes():
            return folder
    raise Refused(f"{here.resolve()} is not in a kit. Change to the folder that you work in.")


def _record_of(root: Path) -> Record:
    """The first kits had none. Without one, the new kit's memory serves."""
    with suppress(FileNotFoundError, ValueError, KeyError, TypeError):
        return Record.read((root / RECORD).read_bytes())
    return Record()


def _plan_with_copies(
    plan: Plan, root: Path, path: str, copies: list[str], new: bytes, known: Record, old: Record
) -> None:
    """A renamed notebook is corrected under its new name. Any other copy may be a keepsake."""
    beside = [copy for copy in copies if Path(copy).parent == Path(path).parent]
    if beside and not (root / path).exists():
        for copy in beside:
            _plan_notebook(plan, path, copy, (root / copy).read_bytes(), new, known, old)
        copies = [copy for copy in copies if copy not in beside]
    else:
        _plan_file(plan, root, path, new, known, old)
    if not old.gave(path, new):
        for copy in copies:
            plan.notes.append(
                f"! {copy} is a copy of {path}, and is not corrected. "
                f"If you work in it, move it to {path}, and run this update again."
            )


def _plan_file(plan: Plan, root: Path, path: str, new: bytes, known: Record, old: Record) -> None:
    place = root / path
    is_notebook = path.endswith(".ipynb") and path != MAP
    if place.is_dir() or any(folder.is_file() for folder in place.parents):
        raise Refused(f"Something of yours is in the way of the new {path}. Rename it.")
    if not place.exists():
        plan.files[path] = new
        if is_notebook:
            news = "it was missing, so here is a blank one" if path in old.files else "new"
            plan.notes.append(f"{path}: {news}.")
        return
    theirs = place.read_bytes()
    if is_notebook and theirs != new:
        _plan_notebook(plan, path, path, theirs, new, known, old)
    elif theirs == new:
        plan.in_common += is_notebook
    elif known.gave(path, theirs) or path == MAP:  # Jupyter saves the map once it is opened
        plan.files[path] = new
    elif path in FRAME or place.name == CHECKS:
        plan.files[path] = new
        if old.course:
            plan.notes.append(f"{path}: you had changed it. Your version is in the backup.")
    elif not old.gave(path, new):
        plan.set_aside[path] = new
        plan.notes.append(f"! {path}: yours is kept, but the instructor's has changed.")


def _plan_notebook(
    plan: Plan, original: str, path: str, theirs: bytes, new: bytes, known: Record, old: Record
) -> None:
    """The kit has the notebook at `original`, and the student at `path`."""
    given, had = Given(known.cells[original]), Given(old.cells.get(original, []))
    try:
        merged = merge(theirs, new, given, had)
    except OtherNotebook:
        plan.unlike += 1
        plan.set_aside[path] = new
        plan.notes.append(f"! {path}: yours is damaged or is another notebook, and is kept.")
        return
    plan.in_common += 1
    if theirs == new:
        return
    if known.gave(original, theirs):  # it has never been saved
        plan.files[path] = new
    elif merged.notebook != json.loads(theirs):
        text = json.dumps(merged.notebook, indent=1, ensure_ascii=False) + "\n"
        plan.files[path] = text.encode(errors="backslashreplace")
    counts = {"corrected": merged.corrected, "added": merged.added, "removed": merged.removed}
    if changes := [f"{number} {what}" for what, number in counts.items() if number]:
        plan.notes.append(f"{path}: cells: {', '.join(changes)}.")
    for name in merged.reworded:
        plan.notes.append(f"! {path}: the question above {name} has changed. Read it again.")
    for name in merged.clashes:
        plan.set_aside[path] = new
        plan.notes.append(
            f"! {path}: the instructor changed {name}, and so did you. Yours is kept."
        )


def _new_package(
    present: dict[str, bytes], files: dict[str, bytes], known: Record
) -> dict[str, bytes]:
    """The new `course/`, with any file that the student put there."""
    own = {p: content for p, content in present.items() if f"course/{p}" not in known.versions}
    return own | {p.removeprefix("course/"): files[p] for p in files if p.startswith("course/")}


def _replace_package(root: Path, package: dict[str, bytes]) -> None:
    """Off Linux this takes two renames, and between them there is no `course` to run again."""
    stand_in, script = root / "course.py", STAND_IN.read_bytes()
    if not stand_in.exists():
        replace_file(stand_in, script)
    replace_folder(root / "course", package)
    if stand_in.read_bytes() == script:
        stand_in.unlink()


def _back_up(root: Path, files: dict[str, bytes]) -> Path:
    """As a zip, so that nobody works in the old notebook, or hands it in, by mistake."""
    names = (root / BACKUPS / f"{time.strftime('%Y-%m-%d')}-{n}.zip" for n in count(1))
    backup = next(name for name in names if not name.exists())
    _write(backup, zipped(files))
    return backup


def _write(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    replace_file(path, content)


def _closing_notes(root: Path, plan: Plan, backup: Path) -> list[str]:
    notes = []
    if plan.set_aside:
        notes.append(f"Compare with the instructor's, in {BACKUPS}/{backup.stem}-instructor/.")
    running = open_notebooks()
    for path in plan.files:
        if (root / path).resolve() in running:
            notes.append(
                f"! {path} is open in Jupyter, which still shows the old version. Choose File > "
                "Reload Notebook from Disk. If you have unsaved work there, save it instead, "
                "choose Overwrite, and run this update again."
            )
    notes.append(f"✓ Updated. What was replaced is in {BACKUPS}/{backup.name}.")
    notes.append("Restart any kernel that is running.")
    return notes
