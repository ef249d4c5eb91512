"""The ways in which a student could get stuck in a notebook, and the way out of each."""

import ast
import json
import sys
from pathlib import Path

import nbformat
import pytest
from IPython.core.interactiveshell import InteractiveShell
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output
from traitlets.config import Config

import course
from autograder.engine.repair.read import read_cell
from autograder.engine.repair.rebuild import rebuild
from autograder.exercises import Exercise
from autograder.exercises.catalogue import BUILT_IN, exercises_of
from autograder.release.course_map import course_map
from autograder.store.masters import load_notebooks
from course.checking.check import endless, failing
from course.checking.explain import explain
from course.checking.kinds import read_suite
from course.checking.notebook import findings
from course.checking.patience import time_limit
from course.checking.plain import dumps, loads
from course.matching.cells import WRITTEN_STUB

SETUP = "import numpy as np\nfrom course import check\nfrom course.experiment import experiment"
VOTE = "def majority_vote(labels):\n    "
RIGHT = VOTE + "return [np.unique(r)[np.unique(r, return_counts=True)[1].argmax()] for r in labels]"
ENDLESS = VOTE + "n = 1\n    while n > 0:\n        try: n += 1\n        except Exception: pass"


@pytest.fixture
def hw1(original, tmp_path, monkeypatch):
    """A folder with two of HW1's checks, of which one has little patience."""
    checks = loads((original.root / "kit/hw1/checks.json").read_bytes())
    checks = {name: checks[name] for name in ("majority_vote", "k_nearest")}
    checks["majority_vote"]["seconds"] = 0.2
    (tmp_path / "checks.json").write_text(dumps(checks))
    monkeypatch.chdir(tmp_path)
    return nbformat.read(original.root / "kit/hw1/hw1.ipynb", 4)


@pytest.fixture
def run(hw1, tmp_path, capsys, monkeypatch):
    """Runs cells in IPython, and gives what the last one printed."""
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])  # IPython replaces it
    config = Config(HistoryManager={"enabled": False})
    shell = InteractiveShell(config=config, ipython_dir=str(tmp_path))
    monkeypatch.setattr("IPython.get_ipython", lambda: shell)

    def run(*cells):
        for cell in cells:
            capsys.readouterr()
            run.result = shell.run_cell(cell, store_history=True)
        return capsys.readouterr().out

    run.shell = shell
    yield run
    endless.clear()
    failing.clear()


def test_a_check_shows_its_points(run):
    text = run(SETUP, RIGHT, "check(majority_vote)")
    assert text.startswith("✓ majority_vote: all") and text.endswith("(7 of 7 points)\n")


def test_an_endless_loop_is_stopped_and_named_in_checks_and_experiments(run):
    text = run(SETUP, ENDLESS, "check(majority_vote)")
    assert "(0 of 7 points)" in text and "`while n > 0:` (line 3, in majority_vote)" in text
    assert "stopped in the loop at `while n > 0:`" in run("with experiment(): majority_vote([])")
    assert run(RIGHT, "check(majority_vote)").startswith("✓")


def test_the_grader_keeps_its_own_limits(monkeypatch):
    monkeypatch.setenv("NBGRADER_EXECUTION", "autograde")
    monkeypatch.setattr("threading.Thread", None)  # a watchdog could not even be made
    with time_limit(0):
        pass


@pytest.mark.parametrize(
    "edit, words",
    [
        (VOTE + "return (1", "Line 2 of its cell has a syntax error"),
        (VOTE + "x = 1\nreturn x", "Line 3 of its cell has a syntax error"),
        (VOTE + "x = 1\n  return x", "has a syntax error"),
        ("import nunpy\n" + VOTE + "return 1", "stopped with an error before the `def`"),
    ],
)
def test_a_stale_function_gets_no_tick(run, edit, words):
    text = run(SETUP, RIGHT, edit, "check(majority_vote)")
    assert words in text and "✓" not in text
    assert run(RIGHT + "\n1 / 0", "check(majority_vote)").startswith("✓")


def test_code_below_the_stub_is_pointed_out(run):
    stub = VOTE + "raise NotImplementedError()"
    assert "Delete" not in run(SETUP, stub, "check(majority_vote)")
    assert "never runs. Delete that line" in run(stub + "\n    return 1", "check(majority_vote)")


def test_an_answer_run_before_the_setup_cell_gets_a_way_forward(run):
    settings = json.loads(Path(course.__file__).with_name("reminders.json").read_text())
    run.shell.extension_manager.load_extension(*settings["InteractiveShellApp"]["extensions"])
    assert "Run All Above" in run("def majority_vote(labels: Matrix): pass\nMatrix")
    text = run(SETUP, "def majority_vote(labels) pass", "check(majority_vote)")
    assert "setup cell" not in text and "defines majority_vote, it has an error" in text
    assert "Run All Above" not in run("1 / 0")


def test_a_report_on_an_answer_that_was_never_defined_points_to_its_cell(hw1):
    suite = read_suite(loads(Path("checks.json").read_bytes())["majority_vote"])
    outcomes = suite.run(lambda labels: eval("majority_vote"))
    assert "Run its answer cell: it may have a syntax error" in explain(suite, outcomes)


def test_an_answer_that_was_run_but_not_saved_is_pointed_out(run, tmp_path, monkeypatch):
    def save(source):
        cell = nbformat.v4.new_code_cell(source, metadata={"nbgrader": {"solution": True}})
        nbformat.write(nbformat.v4.new_notebook(cells=[cell]), "mine.ipynb")

    run(SETUP, RIGHT)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("course.site.send", lambda *_: "✓ It arrived.")
    hand_in = "from course import hand_in\nhand_in('mine.ipynb', 'http://localhost', 'token')"
    save(VOTE + "raise NotImplementedError()")
    assert "does not have the majority_vote that you last ran" in run(hand_in)
    save(RIGHT + "  \n")
    assert run(hand_in).endswith("✓ It arrived.\n")


def test_hand_in_can_be_skipped_and_fails_with_no_traceback(run, monkeypatch):
    monkeypatch.setattr("course.site.getpass", lambda prompt: "")
    skipped = run("from course import hand_in\nhand_in('checks.json', 'http://localhost')")
    assert run.result.success and "Nothing was handed in" in skipped
    failed = run("hand_in('absent.ipynb', 'http://localhost')")
    assert not run.result.success and "✗ There is no" in failed and "Traceback" not in failed


def test_an_experiment_names_the_wrong_answer_that_it_uses(run):
    cells = [VOTE + "pass", "check(majority_vote)", "def first(): return majority_vote([])[0]"]
    text = run(SETUP, *cells, "with experiment():\n    first()")
    assert run.result.success and "It uses majority_vote, which fails its check" in text


@pytest.mark.parametrize("name", BUILT_IN)
def test_no_wrong_answer_can_stop_run_all(name, original, monkeypatch, capsys):
    """Given code reaches an answer only through `check` or an experiment, and neither raises."""
    monkeypatch.chdir(original.root / "kit" / name)
    answers = set(exercises_of(name))
    for cell in nbformat.read(f"{name}.ipynb", 4).cells:
        if cell.cell_type != "code" or cell.metadata.get("nbgrader", {}).get("solution"):
            continue
        for statement in ast.parse(cell.source).body:
            used = {node.id for node in ast.walk(statement) if isinstance(node, ast.Name)}
            if ast.unparse(statement).startswith(("check(", "with experiment():")):
                continue
            if isinstance(statement, ast.FunctionDef) and used & answers:
                answers.add(statement.name)
            else:
                assert not used & answers, cell.source
    for key, exercise in exercises_of(name).items():
        if not isinstance(exercise, Exercise):  # a value or a choice runs no code
            continue
        for function in [lambda *_: None, *map(exercise.function, exercise.mistakes[:1])]:
            function.__name__ = key
            course.check(function)
            assert capsys.readouterr().out.startswith(f"✗ {key}:")
    failing.clear()


def test_the_hand_in_check_ends_with_what_is_left_and_the_likely_score(hw1, monkeypatch):
    monkeypatch.setattr("course.checking.notebook.CELL_SECONDS", 2)
    by_id = {cell.metadata.get("nbgrader", {}).get("grade_id"): cell for cell in hw1.cells}
    by_id["majority_vote"].outputs = [new_output("stream", text="✓ majority_vote: all")]
    by_id["why_scale"].source, by_id["weighted_fits"].source = "YOUR ANSWER HERE.", ""
    by_id["doubled_data"].source += " The copies leak."
    cells = [new_code_cell(SETUP), new_code_cell(exercises_of("hw1")["k_nearest"].source())]
    cells[0].source += "\nfrom course.arrays import Matrix"
    cells += [by_id["k_nearest"], new_markdown_cell("### Exercise 4: the vote (7 points)")]
    cells += [new_code_cell(ENDLESS), by_id["majority_vote"], new_markdown_cell("## Questions")]
    cells += [by_id[name] for name in ("why_scale", "weighted_fits", "doubled_data")]
    cells += [new_code_cell("n = 0\nwhile n == 0: n *= 2")]
    nbformat.write(new_notebook(cells=cells), "mine.ipynb")
    lines = findings(Path("mine.ipynb"))
    assert "`while n > 0:`" in lines[0] and "deleted" not in lines[0]
    assert "was stopped at `while n == 0: n *= 2`" in lines[1]
    assert lines[-4:] == [
        "  ✗ Exercise 4: the vote (majority_vote): 7 to gain",
        "  ○ Questions (why_scale): not answered, 5 to gain",
        "  ○ Questions (weighted_fits): not answered, 5 to gain",
        "mine.ipynb: Likely score: 6 of 13 automatic points; 15 more are marked by a person.",
    ]


def test_the_hand_in_check_gives_no_score_that_it_did_not_check(hw1):
    test = next(cell for cell in hw1.cells if cell.source == "check(k_nearest)")
    cells = [new_code_cell(f"{SETUP}\ndef k_nearest(distances, k): return 0"), test]
    Path("elsewhere").mkdir()
    nbformat.write(new_notebook(cells=cells), "elsewhere/mine.ipynb")
    assert "There is no checks.json" in findings(Path("elsewhere/mine.ipynb"))[-1]
    test.source = f"# {test.source}"
    nbformat.write(new_notebook(cells=cells), "mine.ipynb")
    assert "Likely score: 0 of" in findings(Path("mine.ipynb"))[-1]


def test_any_placeholder_is_blank_for_the_grader_and_any_answer_is_not(original, hw1):
    master = load_notebooks(original, "hw1")["hw1"]
    cell = next(c for c in hw1.cells if c.cell_type == "markdown" and "ANSWER HERE" in c.source)
    assert cell.source == WRITTEN_STUB
    blanks = [WRITTEN_STUB, WRITTEN_STUB[16:], "YOUR ANSWER HERE", "**Your answer here.**", " "]
    for cell.source in [*blanks, "YOUR ANSWER HERE 5", f"{WRITTEN_STUB} No.", "∞"]:
        copy = rebuild([read_cell(each) for each in hw1.cells], master.cells)
        assert copy.answered == (cell.source not in blanks), cell.source


def test_the_map_links_every_notebook_in_reading_order(original):
    page = nbformat.read(original.root / "kit/start.ipynb", 4).cells[0].source
    places = [page.index(f"]({name}/{name}.ipynb)") for name in ("lecture0", "lecture7", "hw1")]
    assert places == sorted(places) and "| 18 | 100 |" in page
    own = nbformat.writes(new_notebook(cells=[new_markdown_cell("# P(a|b)")])).encode()
    page = nbformat.reads(course_map({"ps 1": {"a.ipynb": own}}, "ML").decode(), 4).cells[0].source
    assert r"[P(a\|b)](ps%201/a.ipynb)" in page
