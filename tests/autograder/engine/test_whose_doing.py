"""A lost point is final only when it is the student's doing. One test, worth 2, on `answer()`."""

import json
import os
import signal
import subprocess
from copy import deepcopy

import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_output

from autograder.cli.demo.students import answer
from autograder.engine.steps import grade_files
from autograder.grading.batch import grade
from autograder.release.publish import release
from autograder.sandbox.watch import Worker
from autograder.store.limits import sandbox_for
from autograder.store.masters import load_assignment
from course.disk import write_files
from tests.courses import (
    BIN,
    RIGHT,
    as_files,
    asserts,
    essay,
    function,
    hand_in,
    index,
    light_cells,
    plain_course,
    released,
    results,
    role,
    with_cell,
    write_master,
)

TEST = asserts("test", 2, "assert answer() == 42", "assert answer(1) == 42")
CELLS = [new_code_cell("import numpy as np"), function("answer", "x=0", "return 42"), TEST]


class Grader:
    def __init__(self, folder, cells, settings="c.Execute.timeout = 0.5"):
        self.course = plain_course(folder, cells, settings)
        self.assignment = load_assignment(self.course, "ps1")
        self.blank = json.loads(self.assignment.copy("released")["ps1.ipynb"])

    def graded(self, work):
        return grade_files(self.assignment, sandbox_for(self.course), as_files(work))

    def marks(self, work):
        return {name: (m.score, m.doubt) for name, m in self.graded(work).marks["ps1"].items()}

    def solved(self, body, above=None):
        notebook = answer(self.blank, {"answer": f"def answer(x=0):\n    {body}"})
        return with_cell(notebook, "answer", above) if above else notebook


@pytest.fixture(scope="module")
def grader(tmp_path_factory):
    return Grader(tmp_path_factory.mktemp("course"), CELLS)


# The answer's body, and a cell above it.
FINAL = {
    "wrong value": ("return 41", None),
    "IndexError": ("return [1][3]", None),
    "error noticed by a library": ("return np.ones(2) @ np.ones(3)", None),
    "misspelt name": ("return fourty", None),
    "syntax": ("return (", None),
    "None has no attribute": ("return None.shape", None),
    "an array taken for a list": ("np.ones(1).append(1)", None),
    "its own keyword": ("return helper(y=1)", "def helper(x): pass"),
    "its own exception": ("raise Mine", "class Mine(Exception): pass"),
    "dict changed in a loop": ("d = {0: 0}\n    for k in d: d[k + 1] = 0", None),
    "endless recursion": ("return answer()", None),
    "endless loop": ("while True: pass", None),
    "catches its own error": ("try: 1 / 0\n    except Exception: return 0", None),
    "beside a cell for Colab": ("return 41", "from google.colab import drive\ndrive.mount('d')"),
    "beside an unused file": ("return np.sum([1][3])", "table = np.loadtxt('C:/table.csv')"),
    "beside a path in a comment": ("return 41  # see '/home/a/notes'", None),
    "beside a search that it does not use": (
        "return 41",
        "import glob\nn = glob.glob('/home/a/*')",
    ),
    "below a failed shell cell": ("return fourty", "%%bash\nexit 1"),
    "below a failure that came too late": ("return N", "N = 41\nprint(open('absent').read())"),
}
REVIEWED = {
    "a file from home": ("return open('/content/table.csv')", None, "needs table.csv"),
    "a file above": ("return n", r"n = int(open(r'C:\data\n.csv').read())", r"C:\data\n.csv"),
    "NumPy's missing file": ("return n", "n = np.loadtxt('../../../data/n.txt')", "data/n.txt"),
    "a file that fills a list": ("return sum(ns)", "ns = []\nns.extend(open('n.csv'))", "n.csv"),
    "a file, through a function": (
        "return sum(ns)",
        "ns = []\ndef load(): ns.append(int(open('n.csv').read()))\nload()",
        "n.csv",
    ),
    "a caught missing file": (
        "return n",
        "try: n = int(open('n.csv').read())\nexcept OSError: n = 0",
        "n.csv",
    ),
    "a disguised missing file": (
        "try: open('n.csv')\n    except OSError: raise ValueError",
        None,
        "n.csv",
    ),
    "a removed name": ("return np.float(42)", None, "uses float, which the library"),
    "a removed method": ("return np.array([0, 42]).ptp()", None, "uses ptp"),
    "another version's keyword": ("return np.unique([42], tidy=True)", None, "uses tidy="),
    "a removed import": ("return 6 * N", "from math import seven as N", "math.seven"),
    "a star import": ("return N", "from absent import *", "imports absent"),
    "a missing magic": ("return N", "%tensorboard\nN = 42", "%tensorboard"),
    "a stored variable": ("return N", "%store -r N", "%store"),
    "an environment variable": ("import os; return os.environ['KEY']", None, "reads KEY"),
    "another encoding": ("return b'\\xe9'.decode()", None, "UnicodeDecodeError"),
    "an unheard-of error": ("import asyncio; asyncio.get_running_loop()", None, "RuntimeError"),
    "more memory than there is": ("return np.zeros(10**13)", None, "more memory"),
    "a claim that the disk is full": ("raise OSError(28, 'full')", None, "room for files"),
    "a search at home": (
        "return len(n)",
        "from glob import glob\nn = glob('/home/a/*')",
        "own machine",
    ),
    "a setting with a default": ("import os; return os.getenv('N', 0)", None, "own machine"),
    "a shell's output": ("return len(n)", "n = !cat /content/n.csv", "own machine"),
    "an error in a cell that it needs": ("return N", "[][0]\nN = 42", "failed with IndexError"),
}


@pytest.mark.parametrize("case", FINAL)
def test_their_own_logic_is_final(grader, case):
    assert grader.marks(grader.solved(*FINAL[case])) == {"test": (0, None)}


@pytest.mark.parametrize("case", REVIEWED)
def test_anything_else_is_reviewed_with_its_first_cause(grader, case):
    *work, cause = REVIEWED[case]
    score, doubt = grader.marks(grader.solved(*work))["test"]
    assert score == 0 and cause in doubt


def test_a_cause_passes_on_nothing_that_a_hidden_test_gave(grader):
    work = grader.solved("return open(f'got-{x}.txt') if x else 42")
    assert grader.marks(work)["test"] == (0, "the code needs a file, which it can't open here")


def test_what_follows_from_their_own_error_is_final(tmp_path):
    cells = [CELLS[1], new_code_cell("result = answer()"), asserts("test", 2, "assert result")]
    grader = Grader(tmp_path, cells)
    for work in (grader.solved("return [][0]"), grader.blank):
        assert grader.marks(work) == {"test": (0, None)}


def saved(notebook, error=None, answer_count=1):
    """As if the answer and then the test had been run at home."""
    notebook = deepcopy(notebook)
    notebook["cells"][index(notebook, "answer")]["execution_count"] = answer_count
    outputs = [new_output("error", ename=error[0], evalue=error[1], traceback=[])] if error else []
    notebook["cells"][index(notebook, "test")] |= {"execution_count": 2, "outputs": outputs}
    return notebook


def test_the_saved_notebook_is_a_second_witness(grader):
    def doubt(work):
        return grader.marks(work)["test"][1]

    assert "ran cleanly in the saved notebook" in doubt(saved(grader.solved("return 41")))
    assert doubt(saved(grader.solved("return 41"), ("AssertionError", ""))) is None
    assert doubt(saved(grader.solved("return 41"), answer_count=3)) is None
    assert doubt(saved(grader.solved("return 42 + x"))) is None  # only the hidden test fails
    misspelt = ("AttributeError", "module 'numpy' has no attribute 'sqaure'")
    assert doubt(saved(grader.solved("return np.sqaure(x)"), misspelt)) is None


@pytest.mark.parametrize(
    ("code", "printed", "cause"),
    [
        ("print(41)", "41", None),
        ("print(41)", "42", "other numbers"),
        ("print(np.random.rand())", "42", None),
        ("", "FutureWarning: the default will change", "going to change"),
    ],
)
def test_what_an_answer_printed_at_home_is_compared(grader, code, printed, cause):
    work = grader.solved(f"return 41\n{code}")
    work["cells"][1] |= {"execution_count": 1, "outputs": [new_output("stream", text=printed)]}
    doubt = grader.marks(work)["test"][1]
    assert cause in doubt if cause else doubt is None


def test_hidden_code_in_a_locked_cell_runs_and_stays_hidden(tmp_path):
    source = "n = 0\n### BEGIN HIDDEN TESTS\nn = 7331\n### END HIDDEN TESTS"
    locked = new_code_cell(source, metadata=role("locked", locked=True))
    cells = [CELLS[1], locked, asserts("test", 2, "assert n and answer(n) == 42")]
    grader = Grader(tmp_path, cells, "c.ClearHiddenTests.enforce_metadata = False")
    assert grader.marks(grader.solved("return 42")) == {"test": (2, None)}
    mark = grader.graded(grader.solved("raise ValueError(x)")).marks["ps1"]["test"]
    assert mark.score == 0 and "7331" not in repr(mark)


def test_a_stub_in_the_master_excuses_only_the_tests_that_need_it(tmp_path):
    stub = [function("stub", "", "pass"), asserts("needs_stub", 1, "assert stub()")]
    solved = function("answer", "x=0", "import secret_package")
    grader = Grader(tmp_path, [*stub, solved, TEST, asserts("later", 1, "assert stub()")])
    hand_in(grader.course, "s", grader.solved("return 41"))
    grade(grader.course, "ps1")
    doubts = [question.doubt for question in results(grader.course)["s"].questions]
    assert doubts == [None, "the instructor's own solution fails this test here too", None]


def test_given_cells_that_were_deleted_or_written_in(tmp_path):
    given = [new_code_cell("N = None"), TEST, new_code_cell("print('The end')")]
    grader = Grader(tmp_path, [CELLS[1], *given])
    deleted = grader.solved("return N\nN = 42")
    del deleted["cells"][1]
    assert "other version of a given cell" in grader.marks(deleted)["test"][1]
    mended = grader.solved("return 41")
    mended["cells"][-1]["source"] += "\ndef answer(x=0): return 42"
    assert "another version of the answer" in grader.marks(mended)["test"][1]


def test_a_cell_that_the_student_told_nbgrader_to_skip_is_skipped(grader):
    work = grader.solved("return np.sum(42)", above="np = None")
    work["cells"][1]["metadata"]["tags"] = ["skip-execution"]
    assert grader.marks(work) == {"test": (2, None)}


def test_a_syntax_error_may_be_a_newer_pythons_syntax(grader):
    work = grader.solved("return (") | {"metadata": {"language_info": {"version": "3.99.0"}}}
    assert "newer Python" in grader.marks(work)["test"][1]


@pytest.mark.parametrize("victim", ["worker", "parent"])
@pytest.mark.parametrize("step", [1, 2, 3])
def test_a_worker_that_is_killed_is_run_again(grader, monkeypatch, victim, step):
    from autograder.sandbox import forked

    steps, run = [], Worker.run

    def killing(worker, *given):
        steps.append(given)
        if len(steps) == step:
            process = worker.process if victim == "worker" else forked._warm_parent().process
            os.kill(process.pid, signal.SIGKILL)
        return run(worker, *given)

    monkeypatch.setattr(Worker, "run", killing)
    assert grader.marks(grader.solved("return 42")) == {"test": (2, None)}


def test_a_full_disk_stops_grading_and_costs_nobody(tmp_path):
    grader = Grader(tmp_path / "course", CELLS, "")
    hand_in(grader.course, "s", grader.solved("np.save('a', np.ones(10**6)); return 42"))
    (small := tmp_path / "small").mkdir()
    script = f'mount -t tmpfs -o size=4m tmpfs "$TMPDIR" || exit 77; "{BIN}/mlcourse" grade ps1'
    done = subprocess.run(
        ["unshare", "-Urm", "sh", "-c", script],
        cwd=grader.course.root,
        env=os.environ | {"TMPDIR": str(small)},
        capture_output=True,
        text=True,
    )
    if done.returncode == 77 or done.stderr.startswith("unshare"):
        pytest.skip("this system has no user namespaces")
    assert "Make room there, or set TMPDIR" in done.stderr and "Traceback" not in done.stderr
    assert results(grader.course)["s"].score is None
    grade(grader.course, "ps1")
    assert results(grader.course)["s"].score == 2


THREAD = """import threading
def check(): assert answer() == 42
t = threading.Thread(target=check); t.start(); t.join()"""
CHILD = THREAD.replace("threading.Thread", "multiprocessing.get_context('fork').Process")
UNITTEST = """import unittest
class Test(unittest.TestCase):
    def test(self): self.assertEqual(answer(), 42)
unittest.main(argv=[""], exit=False);"""


def test_tests_behave_as_in_a_kernel(tmp_path):
    tests = {
        "no_loop": "assert 'for ' not in In[-2]",
        "again": "exec(In[-3]); assert answer() == 42",
        "thread": THREAD,
        "child": CHILD.replace("threading", "multiprocessing"),
        "unit": UNITTEST,
    }
    grader = Grader(tmp_path, [CELLS[1], *(asserts(n, 2, t) for n, t in tests.items())], "")
    assert set(grader.marks(grader.solved("return 42")).values()) == {(2, None)}
    wrong = grader.marks(grader.solved("for _ in [1]: return 41"))
    assert wrong.pop("child") == (None, "the test wrote to stderr, which may be its way to fail")
    assert set(wrong.values()) == {(0, None)}
    assert "n.csv" in grader.marks(grader.solved("return open('n.csv')"))["unit"][1]


def test_files_are_where_they_were(tmp_path):
    write_files(tmp_path, {"data/n.txt": b"40"})
    grader = Grader(tmp_path, CELLS, "c.Limits.readable = ['data']")
    body = "return int(open('../../../data/n.txt').read()) + np.loadtxt('../ps1/numbers.txt')[1]"
    assert grader.marks(grader.solved(body))["test"] == (2, None)
    nested = {
        "a/b/c/ps1.ipynb": grader.solved(body + " + int(open('../own.txt').read())"),
        "a/b/own.txt": b"0",
        "a/b/ps1/numbers.txt": b"0 0 0",
        "data/n.txt": b"0",
    }
    assert grader.marks(nested)["test"] == (2, None)
    own = {"ps1.ipynb": grader.solved("import course; return course.N"), "course.py": b"N = 42"}
    assert grader.marks(own)["test"] == (2, None)


def test_versions_that_differ_only_in_an_indent_are_two_versions(grader):
    loop = "n = 0\n    for _ in range(42):\n        n += 1\n    {}return n"
    wrong, right = grader.solved(loop.format("    ")), grader.solved(loop.format(""))
    _, doubt = grader.marks({"ps1.ipynb": wrong, "ps1-final.ipynb": right})["test"]
    assert "ps1-final.ipynb has other answers" in doubt


def test_a_written_answer_is_blank_only_if_nothing_could_be_it(tmp_path):
    question, end = new_markdown_cell("Why is it 42?"), new_markdown_cell("That is all.")
    grader = Grader(tmp_path, [*CELLS, question, essay("why", 2), end])
    right = with_cell(grader.solved("return 42  # a comment of the ordinary kind"), "answer", "1")

    def below(*cells):
        notebook = deepcopy(right)
        notebook["cells"][-1:-1] = cells
        return notebook

    reason = "It is because six sevens are forty-two, and no other product of two digits is that."
    assert grader.marks(right)["why"] == (0, None)
    for scratch in ("# x = answer(3)\n# print(x)", "print(answer())"):
        assert grader.marks(with_cell(right, "answer", scratch))["why"] == (0, None)
    for work in [
        below(new_code_cell("# Because six sevens are.")),
        below(new_code_cell("print('Because')")),
        below(new_code_cell(""), new_markdown_cell("Because.")),
        with_cell(right, "answer", "Why: because.", new_markdown_cell),
        with_cell(right, "answer", "Because six sevens are"),
        grader.solved(f'"""{reason}"""\n    return 42'),
        grader.solved(f"return 42  # {reason}"),
        grader.solved("return 42\n# 因为六乘以七等于四十二"),
        {"ps1.ipynb": right, "why.pdf": b"%PDF"},
        {"ps1.ipynb": right, "why.ipynb": {"cells": [new_markdown_cell("Because.")]}},
    ]:
        assert "the answer cell is blank, but" in grader.marks(work)["why"][1]


def test_the_marker_sees_rich_output_and_no_script(tmp_path):
    plot = new_code_cell("1", metadata=role("plot", solution=True, grade=True, points=2))
    plot.metadata.tags = ["skip-grading"]
    grader = Grader(tmp_path, [CELLS[0], plot, essay("why", 2)], "")
    shows = """from IPython.display import *
display(SVG('<svg xmlns="http://www.w3.org/2000/svg"><script>alert(1)</script></svg>'))
display(HTML('<b onclick="alert(1)">bold</b>'), Markdown('*it* [a](javascript:alert(1))'))
display(Math('x < y'))"""
    text = "$a_1<b_1$ [p](javascript&#58;alert(1)) <a href='javascript:alert(1)'>q</a>"
    text += "\n\n    a\n\n    <script>"
    graded = grader.graded(answer(grader.blank, {"plot": shows, "why": text}))
    _, drawn, written = json.loads(graded.notebooks["ps1.ipynb"])["cells"]
    svg, *rest = (output["data"]["text/html"].strip() for output in drawn["outputs"])
    assert svg.startswith('<img src="data:image/svg+xml;base64,')
    assert rest == [
        "<b>bold</b>",
        "<p><em>it</em> [a](javascript:alert(1))</p>",
        '<span class="math">$\\displaystyle x &lt; y$</span>',
    ]
    from nbconvert.filters import markdown2html

    page = markdown2html(written["source"])  # as formgrader shows it
    assert "href" not in page and "<script" not in page and "$a_1&lt;b_1$" in page


def test_a_copy_from_before_the_master_changed(tmp_path):
    course = plain_course(tmp_path)
    release(course)
    old = answer(released(course), RIGHT)
    hand_in(course, "untouched", old)
    edited = deepcopy(old)
    edited["cells"][index(old, "area") - 1]["source"] += "\nmine = 1"
    hand_in(course, "edited", edited)
    cells = light_cells()
    cells[6].source = "TURN = 2 * math.pi\nUNIT = 1"
    cells[8].source = "assert math.isclose(area(UNIT), math.pi)"
    write_master(course, [*cells, function("new", "", "return 1"), asserts("t", 1, "assert new()")])
    release(course)
    grade(course, "ps1")
    marks = {s: [(q.score, q.mark.doubt) for q in r.questions] for s, r in results(course).items()}
    added = (0, "the question is not in their copy, and may have been added after they got it")
    assert marks["untouched"] == [(2, None), (3, None), (4, None), added]
    assert "the other version of a given cell" in marks["edited"][1][1]


def test_a_file_in_source_does_not_answer_for_the_student(tmp_path):
    course = plain_course(tmp_path, [asserts("test", 2, "import work; assert work.N == 42")])
    write_files(course.path("source", "ps1"), {"work.py": b"N = 42"})
    for student, text in {"right": b"N = 6 * 7", "wrong": b"N = 41"}.items():
        hand_in(course, student, {"ps1.ipynb": released(course), "work.py": text})
    grade(course, "ps1")
    everyone = results(course)
    assert (everyone["right"].status, everyone["right"].score) == ("graded", 2)
    assert "exclude_overwriting" in everyone["wrong"].reasons[0]


def test_a_value_that_is_taken_for_credit_by_accident_is_flagged(tmp_path):
    test = asserts("test", 2, "error = np.float64(answer() - 41.99)\nassert error < 0.1\nerror")
    grader = Grader(tmp_path, [*CELLS[:2], test])
    hand_in(grader.course, "s", grader.solved("return 42.01"))
    grade(grader.course, "ps1")
    assert "own solution does not earn" in results(grader.course)["s"].reasons[0]


def test_the_environment_changes_no_verdict_and_no_right_to_read(tmp_path):
    grader = Grader(tmp_path / "course", CELLS, "")
    (tmp_path / "secret").write_text("42")
    hand_in(grader.course, "wrong", grader.solved("return 41"))
    hand_in(grader.course, "reads", grader.solved(f"return int(open('{tmp_path}/secret').read())"))
    careless = {"PYTHONPATH": f":.:{tmp_path}", "PYTHONOPTIMIZE": "1"}
    options = {"cwd": grader.course.root, "env": os.environ | careless}
    subprocess.check_output([BIN / "mlcourse", "grade", "ps1"], **options)
    assert [standing.score for standing in results(grader.course).values()] == [0, 0]


# psutil needs `resource` only on Linux.
WITHOUT_UNIX = "import psutil, sys; sys.modules.update(dict.fromkeys(['resource', 'pyseccomp']))"


def test_without_linux_only_confinement_is_missing(tmp_path):
    grader = Grader(tmp_path / "course", CELLS, "")
    hand_in(grader.course, "s", grader.solved("return 42"))
    (tmp_path / "sitecustomize.py").write_text(WITHOUT_UNIX)

    def mlcourse(*words):
        options = {"cwd": grader.course.root, "env": os.environ | {"PYTHONPATH": str(tmp_path)}}
        return subprocess.run([BIN / "mlcourse", *words], capture_output=True, text=True, **options)

    assert "can't confine students' code" in mlcourse("grade", "ps1").stderr
    assert mlcourse("release").returncode == 0
    assert results(grader.course)["s"].score is None
    assert mlcourse("grade", "ps1", "--unconfined").returncode == 0
    assert results(grader.course)["s"].score == 2
