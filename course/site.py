"""Hand a notebook in on the course's site, and see its receipt."""

import os
import re
import time
from getpass import getpass
from pathlib import Path
from urllib.parse import quote

from course.disk import zipped
from course.sending import first_page, send
from course.terminal import say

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
        raise FileNotFoundError(f"There is no {path}. Give the name of your saved notebook.")
    site = first_page(url, PAGES)
    token = token or getpass("Your personal token (interrupt the kernel to hand in nothing): ")
    files = {file.name: file.read_bytes() for file in [path, *sorted(path.parent.glob("*.py"))]}
    in_a_kit = (path.parent.parent / "course").is_dir()
    name = assignment or (path.parent.name if in_a_kit else path.stem)
    minutes = (time.time() - path.stat().st_mtime) / 60
    say(f"Sending {path.name} as it was saved {minutes:.0f} minutes ago.")
    say(send(site, f"/api/hand-in/{quote(name)}", zipped(files), token, "the course's site"))
