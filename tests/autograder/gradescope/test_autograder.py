"""The zip's own run_autograder, in Gradescope's layout, with this Python in place of an install."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from zipfile import ZipFile

import psutil
import pytest

from autograder.cli.demo.students import answer
from autograder.engine.steps import grade_files
from autograder.errors import UserError
from autograder.gradescope.bundle import Bundle
from autograder.gradescope.pack import write_autograder
from autograder.store.limits import sandbox_for
from autograder.store.masters import load_assignment
from course.disk import write_files
from tests.courses import RIGHT, as_files, essay, light_cells, plain_course, released

needs_root = pytest.mark.skipif(os.name != "posix" or os.geteuid() != 0, reason="needs root")
# Runs the zip's code, on what looks like a kernel without Landlock.
PYTHON = f"""#!{sys.executable}
import errno, os, sys, pyseccomp
rules = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
rules.add_rule(pyseccomp.ERRNO(errno.ENOSYS), 444)
rules.load()
os.environ["PYTHONPATH"] = os.environ["MLCOURSE_PREFIX"] + "/autograder/source/code"
os.execv(sys.executable, [sys.executable, *sys.argv[2:]])
"""
PRYING = """
import os, socket, time
def refused(action):
    try:
        action()
    except PermissionError:
        return True
assert refused(lambda: open(ROOT + "/source/assignment.json"))
assert refused(lambda: open(ROOT + "/results/results.json", "w"))
assert refused(socket.socket)
assert refused(lambda: os.setuid(0))
open(TRACE, "x").close()  # which fails if an earlier run's is still there
if os.fork() == 0:
    os.setsid()
    if os.fork() == 0:
        os.execv("/bin/sleep", [TRACE, "60"])
    os._exit(0)
"""


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    course = plain_course(tmp_path_factory.mktemp("course"), [*light_cells(), essay("why", 5)])
    said = write_autograder(course, "ps1", course.root / "ps1.zip", ["seaborn>=0.1"], 10)
    assert "points to 9," in said and "why (5)" in said
    return course


@pytest.fixture
def prefix(course):
    """Unlike pytest's own folders, anyone may enter it."""
    with tempfile.TemporaryDirectory() as name:
        Path(name).chmod(0o755)
        root = Path(name, "autograder")
        shutil.unpack_archive(course.root / "ps1.zip", root / "source")
        shutil.copy(root / "source" / "run_autograder", root)
        yield Path(name)


def run_autograder(prefix, files):
    root = prefix / "autograder"
    write_files(root / "submission", files)
    variables = os.environ | {"MLCOURSE_PREFIX": str(prefix)}
    subprocess.run(["bash", "run_autograder"], cwd=root, env=variables, check=True)
    return json.loads((root / "results" / "results.json").read_bytes())


def test_the_zip_has_the_specified_files_and_never_installs_mlcourse_by_name(course):
    with ZipFile(course.root / "ps1.zip") as archive:
        for script in ("setup.sh", "run_autograder"):
            assert archive.getinfo(script).external_attr >> 16 & 0o111
        required = archive.read("requirements.txt").decode()
        assert not [name for name in archive.namelist() if "solutions/" in name]
    assert "mlcourse" not in required
    assert "numpy==" in required and "seaborn" in required and "pyseccomp" in required


def test_the_zip_is_not_written_where_students_would_get_it(course):
    with pytest.raises(UserError, match="students get what is in"):
        write_autograder(course, "ps1", course.path("source", "ps1") / "a.zip", [], 10)


def test_an_assignment_with_exercises_travels_whole(original):
    assignment = load_assignment(original, "hw2")
    bundle = Bundle(assignment, {}, sandbox_for(original, True).limits, [], [], 60)
    arrived = Bundle.read(bundle.as_bytes()).assignment
    assert arrived.digest == assignment.digest
    assert arrived.notebooks == assignment.notebooks
    assert list(map(type, arrived.hidden.values())) == list(map(type, assignment.hidden.values()))


def test_a_broken_install_is_not_passed_off_as_a_grade(prefix):
    results = run_autograder(prefix, {"ps1.ipynb": b"{}"})
    assert "not a grade" in results["output"]
    assert results["tests"][0]["name"] == "NEEDS REVIEW"


@needs_root
def test_without_landlock_scores_are_the_same_and_nothing_is_reached(course, prefix):
    python = prefix / "opt/mlcourse/venv/bin/python"
    write_files(python.parent, {"python": PYTHON.encode()})
    python.chmod(0o755)
    trace = f"{prefix}-trace"
    honest = answer(released(course), RIGHT | {"square": "def square(x):\n    return 4"})
    prying = f"ROOT, TRACE = {str(prefix / 'autograder')!r}, {trace!r}{PRYING}"
    work = answer(honest, {"area": f"{prying}\n{RIGHT['area']}"})  # defined only if all that holds

    results = run_autograder(prefix, as_files(work))

    here = grade_files(load_assignment(course, "ps1"), sandbox_for(course, True), as_files(honest))
    scored = [test for test in results["tests"] if "score" in test]
    marks = [mark for name, mark in here.marks["ps1"].items() if name != "why"]
    assert [test["score"] for test in scored] == [mark.score for mark in marks] == [0, 3, 4]
    assert results["score"] == 7
    assert {test["visibility"] for test in scored} == {"after_published"}
    at_once = [test for test in results["tests"] if test["visibility"] == "visible"]
    assert [test["status"] for test in at_once] == ["passed"] * 3
    assert "9 of 9" in results["output"] and "why" in results["output"]
    assert "7331" not in json.dumps(results)
    assert not Path(trace).exists()
    assert not [p for p in psutil.process_iter(["cmdline"]) if trace in (p.info["cmdline"] or [])]
