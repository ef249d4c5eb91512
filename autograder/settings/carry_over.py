"""Last year's settings, written out for the next course.

They are written from their values and not copied as text, since a comment or a variable in the old
file may name a student. Only what mlcourse honours comes along.
"""

import ast
from contextlib import suppress
from pathlib import Path
from typing import Any

from traitlets.config.loader import LazyConfigValue

from autograder.settings.read import PLACES, own_settings
from autograder.settings.support import is_honoured

LAST_YEARS_OWN = {
    *(f"CourseDirectory.{place}" for place in PLACES),
    "CourseDirectory.student_id_exclude",
    "Kit.address",  # it leads to last year's kit
}
BORDERS = ("IncludeHeaderFooter.header", "IncludeHeaderFooter.footer")
PLUGIN = "AssignLatePenalties.plugin_class"


def carried_settings(folder: Path, root: Path) -> tuple[list[str], list[str]]:
    """The lines for the new `nbgrader_config.py`, and what the instructor should be told."""
    lines, left_out, notes = [], [], []
    for name, value in own_settings(folder, root).items():
        if name in BORDERS and value and (root / value).resolve().is_relative_to(root):
            value = (root / value).resolve().relative_to(root)
        written = _lines(name, value)
        if is_honoured(name) and name not in LAST_YEARS_OWN and written is not None:
            lines += written
        else:
            left_out.append(f"c.{name}")
        if name == PLUGIN:
            notes.append(f"c.{PLUGIN} is kept. If its code was in the old folder, copy it here.")
    if left_out:
        notes.append(f"These settings are not carried over: {', '.join(left_out)}.")
    return lines, notes


def _lines(name: str, value: Any) -> list[str] | None:
    """None, if the value can't be written down."""
    if isinstance(value, LazyConfigValue):
        changes = value.to_dict()
        calls = [(how, changes[how]) for how in ("extend", "prepend", "update") if how in changes]
        calls += [("extend", [item]) for _, item in changes.get("inserts", [])]
        lines = [f"c.{name}.{how}({_plain(items)!r})" for how, items in calls]
        values = [items for _, items in calls]
    else:
        lines, values = [f"c.{name} = {_plain(value)!r}"], [value]
    with suppress(ValueError, SyntaxError):
        ast.literal_eval(repr(_plain(values)))
        return lines
    return None


def _plain(value: Any) -> Any:
    if isinstance(value, Path):
        return str(value)
    if isinstance(value, type):
        return f"{value.__module__}.{value.__qualname__}"
    if isinstance(value, list):
        return [_plain(item) for item in value]
    return value
