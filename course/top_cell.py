"""The cell that `release` puts at the top of a notebook, to fetch the kit where there is none.

It leaves no name behind. So the grader can leave it out, and no answer can come to rely on it.
The grader knows it by its text: after a change here, the old text counts as a student's own cell.
"""

import json
import re

TOP_CELL_ID = "fetch-kit"
TEMPLATE = """\
# On Colab or a JupyterHub, this cell fetches the course's package, checks and data.
# In a kit, and in the grader, it does nothing.
def _fetch_kit(assignment, files, address):
    import importlib.util, io, os, pathlib, urllib.request, zipfile
    here = importlib.util.find_spec("course") and all(map(os.path.exists, files))
    saved = [p for p in map(pathlib.Path, ["kit.zip", ".course-kit/kit.zip"]) if p.exists()]
    graded = os.environ.get("NBGRADER_EXECUTION") == "autograde"
    if graded or (here and not os.path.exists(".course-kit")):
        return
    if not saved and not address:
        return print("Upload kit.zip to this notebook's folder, and run this cell again.")
    try:
        kit = saved[0].read_bytes() if saved else urllib.request.urlopen(address, timeout=60).read()
        script = zipfile.ZipFile(io.BytesIO(kit)).read("kit/course/alone.py")
    except Exception as error:
        return print(f"{saved[0] if saved else address}: {error}. Upload a fresh kit.zip here.")
    exec(script, names := {})
    names["unpack"](kit, assignment)
_fetch_kit(ARGUMENTS)
del _fetch_kit"""
ANY_TOP_CELL = re.compile(re.escape(TEMPLATE).replace("ARGUMENTS", '".*"'))


def top_cell(assignment: str, files: list[str], address: str) -> str:
    """`files` are the names beside the notebook by which to tell that it is in its folder."""
    arguments = json.dumps([assignment, files, address], ensure_ascii=False)[1:-1]
    return TEMPLATE.replace("ARGUMENTS", arguments)


def is_top_cell(layout: str) -> bool:
    """With any address, but with nothing added."""
    return bool(ANY_TOP_CELL.fullmatch(layout))
