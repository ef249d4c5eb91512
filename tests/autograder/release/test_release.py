"""What `init` and `release` write, and what makes `release` refuse."""

import json
import re
import shutil
import zipfile
from pathlib import Path

import nbformat
import numpy as np
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from autograder.cli.demo.students import answer
from autograder.errors import UserError
from autograder.exercises import Exercise
from autograder.exercises.catalogue import BUILT_IN, exercises_of
from autograder.grading.batch import grade
from autograder.release.init import init
from autograder.release.publish import release
from autograder.store.competitions import secret_files
from autograder.store.folder import Course
from autograder.store.leaks import find_leaks
from autograder.store.masters import load_notebooks
from course.checking.plain import dumps
from course.disk import read_folder, write_files
from tests.courses import (
    KERNEL,
    asserts,
    function,
    hand_in,
    light_cells,
    plain_course,
    released,
    results,
    write_master,
)

MANUAL = (Path(__file__).parents[3] / "docs/exercises.md").read_text()
FIRST_STEPS = MANUAL.partition("## Other kinds of question")[0]
MODULE, *CELLS, CORRECTION = re.findall(r"```python\n(.*?)```", FIRST_STEPS, re.DOTALL)


def test_the_kit_holds_no_answer_hidden_case_or_test_label(original):
    with zipfile.ZipFile(original.root / "kit.zip") as archive:
        kit = {name.removeprefix("kit/"): archive.read(name) for name in archive.namelist()}
    assert kit == read_folder(original.root / "kit")
    assert {name.split("/")[0] for name in kit if "/" in name} == {"course", *BUILT_IN}
    texts = [c.decode() for n, c in kit.items() if n.endswith((".py", ".json", ".md", ".csv"))]
    texts += [
        "".join(cell["source"])
        for n, c in kit.items()
        if n.endswith(".ipynb")
        for cell in json.loads(c)["cells"]
    ]
    everything = "\n".join(texts)
    assert not re.search(r"(from|import) (solutions|autograder)|hidden_points", everything)
    for name in BUILT_IN:
        for exercise in exercises_of(name).values():
            if not isinstance(exercise, Exercise):
                assert exercise.source() not in everything, exercise.name
                continue
            body = max((piece.text for piece in exercise.pieces if piece.is_answer), key=len)
            assert body.strip() not in everything, exercise.name
            hidden = exercise.hidden(original.seed(f"cases of {name}")).cases
            in_kit = [dumps(case) for case in hidden if dumps(case) in everything]
            # Where a case has few possible values, a hidden one may equal a visible one by chance.
            assert set(in_kit) <= set(map(dumps, exercise.visible().cases)), exercise.name
            assert len(in_kit) < len(hidden) / 2, exercise.name
    assert set(np.load(original.root / "kit/hw1/data/test.npz")) == {"X", "ids"}
    assert not {path.read_bytes() for path in secret_files(original)} & set(kit.values())


def test_init_never_overwrites(original):
    with pytest.raises(UserError, match="not empty"):
        init(original.root)


FAULTS = {
    "gives away square": [new_code_cell("def square(x):\n    return x * x")],
    "gives away test_square": [new_markdown_cell("Hint:\n\n    assert square(-7331) == 53743561")],
    "marker that nothing acted on": [new_code_cell("### BEGIN ANSWER\nx = 1\n### END ANSWER")],
    "begin solution": [new_code_cell("# begin solution\nx = 1\n# end solution")],
    "non-solution cell": [new_code_cell("### BEGIN SOLUTION\nx = 1\n### END SOLUTION")],
    "Duplicate grade id": [function("area", "r", "return 1")],
    "your solution earns 0 of 1": [asserts("broken", 1, "assert square(1) == 2")],
    "import that name in a cell above": [asserts("lost", 1, "assert helper(1) == 2")],
    "from course import check": [new_code_cell("%ask rmse")],
    "no such exercise": [new_code_cell("%ask nothing")],
}


@pytest.fixture(scope="module")
def released_once(tmp_path_factory):
    course = plain_course(tmp_path_factory.mktemp("plain"))
    release(course)
    return course.root


@pytest.fixture
def course(released_once, tmp_path):
    return Course.open(shutil.copytree(released_once, tmp_path, dirs_exist_ok=True))


@pytest.mark.parametrize("message", FAULTS)
def test_a_failed_release_names_the_cause_and_leaves_the_last_one(course, tmp_path, message):
    before = read_folder(tmp_path / "release"), (tmp_path / "kit.zip").read_bytes()
    write_master(course, light_cells() + FAULTS[message])
    write_files(tmp_path, {"exercises/ps1.py": MODULE.encode(), ".mlcourse/seed": b"a test's seed"})
    with pytest.raises(UserError, match=message):
        release(course)
    assert before == (read_folder(tmp_path / "release"), (tmp_path / "kit.zip").read_bytes())


def test_a_stray_copy_of_the_key_or_the_labels_is_a_leak(copy_course):
    course = copy_course()
    labels = next(path for path in secret_files(course) if path.suffix == ".csv")
    strays = {
        "notes.txt": exercises_of("hw1")["standardise"].source().encode(),
        "y.csv": labels.read_bytes(),
    }
    write_files(course.path("source", "lecture0"), strays)
    shutil.rmtree(course.path("release", "hw1"))  # its answers are secret before it is out, too
    with pytest.raises(
        UserError, match=r"(?s)notes.txt gives away standardise.*y.csv holds the secret"
    ):
        release(course, ["lecture0"])


def test_work_done_in_the_kit_is_neither_lost_nor_handed_out(course, tmp_path):
    (tmp_path / "kit/ps1/ps1.ipynb").write_text("my work")
    release(course)
    assert (tmp_path / "kit-edited-1/ps1/ps1.ipynb").read_text() == "my work"
    assert (tmp_path / "kit/ps1/ps1.ipynb").read_text() != "my work"


def test_the_manuals_own_exercise_is_released_graded_and_corrected(copy_course):
    course = copy_course()
    notebook = new_notebook(cells=list(map(new_code_cell, CELLS)), metadata={"kernelspec": KERNEL})
    files = {"exercises/hw3.py": MODULE, "source/hw3/hw3.ipynb": nbformat.writes(notebook)}
    write_files(course.root, {name: text.encode() for name, text in files.items()})
    assert release(course, ["hw3"]) == ["hw3: 7 points; 1 autograded, 1 marked by a person"]
    blank = json.loads((course.root / "kit/hw3/hw3.ipynb").read_bytes())
    (exercise,) = exercises_of("hw3", course.root).values()
    for student, mistake in {"right": None, "wrong": exercise.mistakes[0]}.items():
        hand_in(course, student, answer(blank, {"rmse_answer": exercise.source(mistake)}), "hw3")
    grade(course, "hw3")
    everyone = results(course, "hw3")
    assert (everyone["right"].score, everyone["wrong"].score) == (5, 0)
    assert everyone["wrong"].questions[0].mark.advice == exercise.mistakes[0].advice
    (course.root / "exercises/hw3.py").write_text(MODULE.replace("points=5", "points=8"))
    assert grade(course, "hw3").moved == {"right": (5, 8)}
    assert released(course, "hw3")["cells"][2]["metadata"]["nbgrader"]["points"] == 8


def test_the_manuals_correction_changes_a_built_in_exercise(tmp_path):
    write_files(tmp_path, {"exercises/hw1.py": CORRECTION.encode()})
    assert exercises_of("hw1", tmp_path)["standardise"].tolerance == 1e-3


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("EXERCISES", "exercises", "needs a list like EXERCISES"),
        ("  rmse,", '  "rmse",', "line 12: .* written with def"),
        ('{"np.sqrt": ""}', '("np.sqrt", "")', "mistakes are"),
        ('{"np.sqrt": ""}', '{"np.sqrt(": ""}', "Take its root.': SyntaxError"),
        (", np.array([2.0, 9.0]))", ",)", "the example: .* 'predictions'"),
        ("rng.normal", "rng.randn", "both signs': AttributeError"),
        ("rng.normal", "np.random.normal", "changes from run to run"),
        ("rng.normal(size=(2, 6)).round(2)", "(abs, 1)", "as Formula"),
    ],
)
def test_a_slip_in_an_exercise_is_named(tmp_path, old, new, message):
    write_files(tmp_path, {"exercises/hw3.py": MODULE.replace(old, new).encode()})
    with pytest.raises(UserError, match=message):
        exercises_of("hw3", tmp_path)["rmse"].visible()


def test_files_that_the_settings_hold_back_stay_out_of_the_kit(tmp_path):
    settings = """
c.CourseDirectory.ignore.append("secret_*")
c.CourseDirectory.include = ["*.ipynb", "*.txt"]
c.CourseDirectory.max_file_size = 1
"""
    course = plain_course(tmp_path, settings=settings)
    write_master(course, light_cells(), notebook="secret_draft")
    files = {"secret_key.txt": b"42", "notes.tex": b"", "large.txt": b"x" * 1001}
    write_files(course.path("source", "ps1"), files)
    assert release(course)[1:] == [
        "ps1: large.txt is left out, by c.CourseDirectory.max_file_size.",
        "ps1: notes.tex is left out, by c.CourseDirectory.include.",
    ]
    assert list(read_folder(tmp_path / "kit/ps1")) == ["numbers.txt", "ps1.ipynb"]


def test_an_edited_answer_whose_definition_changed_stops_the_release(tmp_path):
    course = plain_course(tmp_path, list(map(new_code_cell, CELLS)))
    write_files(tmp_path, {"exercises/ps1.py": MODULE.encode(), ".mlcourse/seed": b"a test's seed"})
    cells = load_notebooks(course, "ps1")["ps1"].source["cells"]
    cells[1].source += "\n# A hint."
    write_master(course, cells)
    write_files(tmp_path, {"exercises/ps1.py": MODULE.replace("** 2", "** 2.0").encode()})
    with pytest.raises(UserError, match="you edited the cell made by `%ask rmse`"):
        release(course)


def leaks_in(source):
    return find_leaks({"ps1.ipynb": json.dumps({"cells": [{"source": source}]}).encode()}, [], {})


@pytest.mark.parametrize(
    "slip", ["%%written why 2", "%Written why", "% written why 2", "%writen why 2", "# %plot fit 3"]
)
def test_a_mistyped_directive_does_not_give_its_model_answer_out(slip):
    (leak,) = leaks_in(f"{slip}\nThe model answer.")
    assert slip in leak


@pytest.mark.parametrize("line", ["%%writefile a.py", "% plot the data", "%env SEED 42", "%plotly"])
def test_other_lines_with_a_percent_sign_are_released(line):
    assert not leaks_in(line)


def test_a_solution_outside_an_answer_cell_is_refused_with_its_cell(tmp_path):
    stray = new_code_cell("def helper():\n    ### BEGIN SOLUTION\n    pass\n    ### END SOLUTION")
    with pytest.raises(UserError, match=r"starts with 'def helper\(\):'.*non-solution cell"):
        release(plain_course(tmp_path, [stray]))
