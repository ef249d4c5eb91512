"""Hand a notebook in on the course's site, and see its receipt."""

import os
import re
import time
from getpass import getpass
from pathlib import Path
from urllib.parse import quote

from course.disk import zipped
from course.sending import NotTaken, first_page, send
from course.terminal import say
from course.unsaved import unsaved_warning

PAGES = re.compile(r"/(assignment|feedback|sign-in|competition/[^/]+(/team)?)$")


def hand_in(notebook: str | Path, url: str, token: str = "", assignment: str = "") -> None:
    """Send the notebook as it was last saved, with the `.py` files beside it.

    You are asked for your token, so that it need not stand in the notebook. The assignment is
    named by the notebook's folder, or else by the notebook.
    """
    if "NBGRADER_EXECUTION" in os.environ:  # a notebook being checked must not hand itself in
        return
    path = Path(notebook).resolve()
    if not path.is_file():
        raise NotTaken(f"There is no {path}. Give the name of your saved notebook.")
    site = first_page(url, PAGES)
    token = token or getpass("Save the notebook, then paste your token (or press Enter to skip): ")
    if not token.strip():  # as when Run All reaches this cell
        say("○ Nothing was handed in.")
        return
    files = {file.name: file.read_bytes() for file in [path, *sorted(path.parent.glob("*.py"))]}
    in_a_kit = (path.parent.parent / "course").is_dir()
    name = assignment or (path.parent.name if in_a_kit else path.stem)
    say(f"Sending {path.name} as it was saved {_age(path)}.")
    say(send(site, f"/api/hand-in/{quote(name)}", zipped(files), token, "the course's site"))
    if warning := unsaved_warning(path):  # sent all the same, since the deadline may be near
        say(warning)


def _age(path: Path) -> str:
    minutes = int(time.time() - path.stat().st_mtime) // 60
    if minutes < 1:
        return "under a minute ago"
    return "a minute ago" if minutes == 1 else f"{minutes} minutes ago"
