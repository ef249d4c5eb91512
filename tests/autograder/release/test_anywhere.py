"""The top cell, and the packages of the kit."""

import json
import shutil
import subprocess
import sys
import threading
import tomllib
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

import packaging
import pytest
from nbformat.v4 import new_code_cell, new_notebook

from autograder.engine.repair.read import read_cells
from autograder.engine.repair.rebuild import rebuild
from autograder.errors import UserError
from autograder.release import publish
from autograder.release.anywhere import Kit
from autograder.store.folder import Course
from autograder.store.masters import load_notebooks
from course.disk import read_folder, write_files
from course.top_cell import is_top_cell, top_cell
from tests.courses import light_cells, plain_course

FIND = "\nimport importlib.util; print(getattr(importlib.util.find_spec('course'), 'origin', None))"


def run_alone(folder, address="", assignment="hw1", **environment):
    """In a Python that has `packaging`, as every kernel does, and nothing else."""
    site = folder.parent / "site"
    if not site.exists():
        shutil.copytree(Path(packaging.__path__[0]), site / "packaging")
    folder.mkdir(exist_ok=True)
    cell = top_cell(assignment, ["checks.json", "data"], address)
    return subprocess.check_output(
        [sys.executable, "-S", "-c", cell + FIND],
        cwd=folder,
        env={"PYTHONPATH": str(site), **environment},
        text=True,
    )


def test_a_lone_notebook_fetches_the_kit_once(original, tmp_path):
    handler = partial(SimpleHTTPRequestHandler, directory=original.root)
    folder = tmp_path / "alone"
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}/kit.zip"
        assert run_alone(folder, address, NBGRADER_EXECUTION="autograde") == "None\n"
        assert "404" in run_alone(folder, address + "x") and not read_folder(folder)
        said = run_alone(folder, address)
        server.shutdown()
    assert ".course-kit/kit/course/__init__.py" in said and '"numpy>=2"' in said
    given = read_folder(original.root / "kit/hw1")
    del given["hw1.ipynb"]
    assert given.items() <= read_folder(folder).items()
    (folder / "checks.json").write_text("mine")
    assert ".course-kit/kit/course/__init__.py" in run_alone(folder, address)
    assert (folder / "checks.json").read_text() == "mine"
    assert "a folder of its own" in run_alone(folder, address, "lecture1")


def test_with_no_address_an_uploaded_kit_serves(original, tmp_path):
    assert "Upload kit.zip" in run_alone(tmp_path / "alone")
    shutil.copy(original.root / "kit.zip", tmp_path / "alone")
    assert "Unpacked" in run_alone(tmp_path / "alone")


def test_in_a_kit_the_cell_does_nothing_and_leaves_no_name(original, monkeypatch, capsys):
    monkeypatch.chdir(original.root / "kit/hw1")
    names = {}
    exec(read_cells(Path("hw1.ipynb").read_bytes())[0].source, names)
    assert list(names) == ["__builtins__"] and not capsys.readouterr().out


def test_the_grader_runs_the_same_cells_with_or_without_the_top_cell(original):
    master = load_notebooks(original, "hw1")["hw1"]
    cells = read_cells((original.root / "kit/hw1/hw1.ipynb").read_bytes())
    assert is_top_cell(cells[0].layout) and not is_top_cell(cells[0].layout + "\nimport os")
    for handed_in in (cells, cells[1:]):
        copy = rebuild(handed_in, master.cells)
        assert [cell.content for cell in copy.cells] == [cell.released for cell in master.cells]
        assert not copy.repairs


def test_an_import_that_the_kit_lacks(tmp_path, monkeypatch):
    monkeypatch.setattr(publish, "prove", lambda *_: [])  # slow, and tested elsewhere
    fine = "import PIL, sklearn.svm\ntry:\n    import google.colab\nexcept ImportError:\n    pass"
    cells = [*light_cells(), new_code_cell(f"%time 1\nimport pandas as pd\n{fine}")]
    told = r'ps1.ipynb, cell 13, imports pandas, [^,]*c.Kit.packages = \["pandas"\]'

    notes = publish.release(plain_course(tmp_path, cells))
    assert "only if students use kit.zip" in notes[-1]
    assert len(json.loads((tmp_path / "release/ps1/ps1.ipynb").read_bytes())["cells"]) == 13

    cells.append(new_code_cell("from course import data"))
    with pytest.raises(UserError, match=told):
        publish.release(plain_course(tmp_path, cells))
    publish.release(plain_course(tmp_path, cells, 'c.Kit.packages = ["pandas>=2"]'))
    project = tomllib.loads((tmp_path / "kit/pyproject.toml").read_text())["project"]
    assert "pandas>=2" in project["dependencies"] and "numba" not in str(project["dependencies"])


def test_a_course_of_0_1_0_gets_sympy_only_once_it_releases_a_notebook_that_imports_it(
    tmp_path, monkeypatch
):
    monkeypatch.setattr(publish, "prove", lambda *_: [])
    shutil.unpack_archive(Path(__file__).parents[1] / "store/released/0.1.0.zip", tmp_path)
    course = Course.open(tmp_path / "course")
    lecture = new_notebook(cells=[new_code_cell("import sympy as sp\nfrom course import data")])
    write_files(course.root, {"source/lecture1/lecture1.ipynb": json.dumps(lecture).encode()})

    def has_sympy_after_releasing(name):
        publish.release(course, [name])
        return "sympy" in (course.root / "kit/pyproject.toml").read_text()

    assert not has_sympy_after_releasing("hw2")
    assert has_sympy_after_releasing("lecture1")
    assert has_sympy_after_releasing("hw2")  # lecture 1 is still in the kit


@pytest.mark.parametrize(
    "setting",
    [
        'packages = "pandas"',
        'packages = ["pandas seaborn"]',
        'packages = ["MLcourse"]',
        'address = "kit.zip"',
    ],
)
def test_a_wrong_setting_is_named(tmp_path, setting):
    with pytest.raises(UserError, match=rf"c\.Kit\.{setting.split()[0]} is .* Give a"):
        plain_course(tmp_path, settings=f"c.Kit.{setting}").settings(Kit)
