"""The product as others install it: the wheel, the student kit, and the demo."""

import json
import os
import shlex
import shutil
import subprocess
import sysconfig
import tomllib
from importlib.util import cache_from_source
from pathlib import Path

import pytest
from packaging.requirements import Requirement

from autograder.exercises.catalogue import BUILT_IN
from autograder.store.folder import Course
from tests.courses import BIN, cheats, hand_in, results, solve

ROOT = Path(__file__).parents[1]
OUR_PACKAGES = Path(sysconfig.get_path("purelib"))
RUN_UNSOLVED = """
import importlib.util, sys, nbclient, nbformat
from concurrent.futures import ThreadPoolExecutor
names = sys.argv[1:]
sys.path += names
assert not any(map(importlib.util.find_spec, ["solutions", "autograder", "nbgrader", "numba"]))

def execute(name):
    notebook = nbformat.read(f"{name}/{name}.ipynb", 4)
    nbclient.execute(notebook, cwd=name)
    nbformat.write(notebook, f"{name}/{name}.ipynb")

list(ThreadPoolExecutor(2).map(execute, names))
"""


def run(*words, cwd):
    """With no venv on PATH, and with bytecode, as on a user's machine."""
    environment = {k: v for k, v in os.environ.items() if k != "PYTHONDONTWRITEBYTECODE"}
    path = [p for p in os.get_exec_path() if Path(p) != BIN]
    environment |= {"PATH": os.pathsep.join(path), "OMP_NUM_THREADS": "1"}
    done = subprocess.run(words, cwd=cwd, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def install(folder, *what):
    run(BIN / "uv", "venv", "--python", BIN / "python", ".venv", cwd=folder)
    shutil.copy(ROOT / "constraints.txt", folder)
    run(
        BIN / "uv",
        "pip",
        "install",
        "--python",
        ".venv",
        "-c",
        "constraints.txt",
        *what,
        cwd=folder,
    )
    lend_bytecode(*folder.glob(".venv/lib/*/site-packages"))
    return folder / ".venv/bin"


def lend_bytecode(packages):
    """A library's file that is the same as ours, byte for byte, need not be compiled again."""
    ignore_the_date = (1).to_bytes(4, "little")  # the second word of the header: see PEP 552
    for source in packages.rglob("*.py"):
        ours = OUR_PACKAGES / source.relative_to(packages)
        compiled, lent = Path(cache_from_source(ours)), Path(cache_from_source(source))
        if "/tests/" in str(ours) or not compiled.exists():
            continue
        if ours.read_bytes() == source.read_bytes():
            bytecode = compiled.read_bytes()
            lent.parent.mkdir(exist_ok=True)
            lent.write_bytes(bytecode[:4] + ignore_the_date + bytecode[8:])


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("a wheel")
    run(BIN / "uv", "build", "--wheel", "--out-dir", folder, "--python", BIN / "python", cwd=ROOT)
    return folder, install(folder, *folder.glob("*.whl"))


def test_the_demo_runs_from_the_wheel_and_the_key_beside_numpy_is_unreadable(wheel):
    folder, scripts = wheel
    printed = run(scripts / "mlcourse", "demo", cwd=folder)
    assert all(word in printed for word in ["student-30", "not graded", "leaderboard serve"])
    course = Course.open(folder / "demo")
    assert len(list(course.root.glob("feedback/*/hw1/hw1.html"))) == 30
    blank = json.loads((course.path("release", "hw1") / "hw1.ipynb").read_bytes())
    (library,) = folder.glob(".venv/lib/*/site-packages/solutions")
    work = cheats(course, blank, library) | {"right": solve(blank)}
    for student, notebook in work.items():
        hand_in(course, student, notebook, "hw1")
    run(scripts / "mlcourse", "grade", "hw1", cwd=course.root)
    earned = {student: results(course, "hw1")[student].score for student in work}
    assert earned == dict.fromkeys(work, 0) | {"right": 85}


def test_publish_without_its_extra_prints_the_command_that_installs_it(wheel):
    folder, scripts = wheel
    done = subprocess.run([scripts / "mlcourse", "publish"], cwd=folder, capture_output=True)
    assert done.returncode == 1
    python, *words = shlex.split(done.stderr.decode().splitlines()[-1])
    assert (Path(python).parent, words[:3]) == (scripts, ["-m", "pip", "install"])
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    wanted = project["optional-dependencies"]["site"]
    assert set(map(Requirement, words[3:])) == set(map(Requirement, wanted))


def test_every_notebook_runs_unsolved_with_only_the_kits_requirements(original, tmp_path):
    shutil.unpack_archive(original.root / "kit.zip", tmp_path)
    kit = tmp_path / "kit"
    scripts = install(kit, "-r", "requirements.txt")
    # The package is used in place, so that an update needs no reinstall.
    used = run(scripts / "python", "-c", "import course; print(course.__file__)", cwd=kit / "hw1")
    assert Path(used.strip()) == kit / "course/__init__.py"
    said = run(scripts / "python", "-m", "course", "update", original.root / "kit.zip", cwd=kit)
    assert said == "✓ Your kit is up to date.\n"

    run(scripts / "python", "-c", RUN_UNSOLVED, *BUILT_IN, cwd=kit)
    for name in BUILT_IN:
        text = (kit / name / f"{name}.ipynb").read_text()
        assert "not solved yet" in text
        if not name.startswith("hw"):  # whose figures are drawn by the student's own functions
            solved = (ROOT / "notebooks" / name / f"{name}.ipynb").read_text()
            assert text.count('"image/png"') == solved.count('"image/png"')
