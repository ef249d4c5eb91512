"""What a student reads after `check(...)` and `check_notebook(...)`."""

import functools
import io
import runpy
import weakref
from contextlib import redirect_stdout

import nbformat
import numpy as np
import pytest
from nbformat.v4 import new_code_cell, new_notebook, new_output

from autograder.exercises import Exercise, Mistake
from course import check, check_notebook
from course.checking.call import call
from course.checking.plain import dumps


def lengths(rows):
    """The length of each row."""
    return np.sqrt((rows**2).sum(axis=1))


EXERCISE = Exercise(
    lengths,
    points=1,
    example=(np.array([[3.0, 4.0]]),),
    cases={"many rows": lambda rng: (rng.normal(size=(30, 3)),)},
    mistakes=[Mistake("Take the square root last.", {"np.sqrt": ""})],
    loops=False,
)


@pytest.fixture(autouse=True)
def beside_the_checks(tmp_path, monkeypatch):
    (tmp_path / "checks.json").write_text(dumps({"lengths": EXERCISE.visible()}))
    monkeypatch.chdir(tmp_path)


def said(body, capsys):
    names = {"np": np, "check": check, "functools": functools, "__name__": "__main__"}
    exec(f"def lengths(rows):\n    {body}\ncheck(lengths)", names)
    return capsys.readouterr().out


def test_a_known_mistake_gets_the_input_both_values_and_its_advice(capsys):
    assert said("return np.einsum('ij,ij->i', rows, rows)", capsys) == (
        "✗ lengths: 0 of 2 checks pass\n"
        "  For rows=[[3., 4.]] you returned [25.]; expected [5.].\n"
        "  Take the square root last.\n"
    )


@pytest.mark.parametrize(
    "body, words",
    [
        ("return np.linalg.norm(rows, axis=1).tolist()", "✓ lengths: all 2 checks pass"),
        ("return np.linalg.norm(rows.astype('float32'), axis=1)", "✓"),
        ("rows **= 2; return rows.sum(1) ** 0.5", "✓"),
        ("import scipy.spatial; return np.linalg.norm(rows, axis=1)", "✓"),
        ("return np.linalg.norm(rows, axis=1)\nlengths = functools.partial(lengths)", "✓"),
        ("raise NotImplementedError", "not solved yet"),
        ("print(5)", "returns nothing"),
        ("return rows[:, 7]", "raised IndexError"),
        ("return rows ^ 2", "written **"),
        ("return rows + np.ones(7)", "shapes do not fit"),
        ("return rows[0, np.zeros(1)]", "Indices must be integers"),
        ("return max(rows, 0)", "entry by entry"),
        ("return rows.sum", "lacks its brackets"),
        ("return rows[:, :1]", "shape (1, 1); the task asks for shape (1,)"),
        ("return [[1], [1, 2]]", "unequal length"),
        ("return np.linalg.norm(rows, axis=1).astype(int)", "fractions are cut off"),
        ("return np.linalg.norm(rows, axis=1).round(4)", "Do not round"),
        ("return np.linalg.norm(rows, axis=1)[::-1]", "wrong order"),
        ("return rows[:, 0] / 1e-9", "huge"),
        ("return rows[:, 0] * np.nan", "division by zero"),
        ("return object()", "its type is object"),
        ("return [np.sqrt(row @ row) for row in rows]", "loop"),
        ("return list(map(np.linalg.norm, rows))", "loop"),
        ("return np.apply_along_axis(np.linalg.norm, 1, rows)", "loop"),
        (
            "from sklearn.utils.extmath import row_norms; return row_norms(rows)",
            "relies on sklearn",
        ),
        (
            "from scipy.spatial import cKDTree; return cKDTree(0 * rows).query(rows)[0]",
            "scipy.spatial",
        ),
    ],
)
def test_what_check_says(body, words, capsys):
    assert words in said(body, capsys)


def test_prints_show_for_the_reported_input_only(capsys):
    text = said("print(len(rows), 'rows'); return np.full(len(rows), 5)", capsys)
    assert text.startswith("30 rows\n✗ lengths: 1 of 2")


def test_an_error_is_quoted_and_traced_to_the_earlier_answer(tmp_path, capsys):
    suites = dict.fromkeys(["lengths", "norms"], EXERCISE.visible())
    (tmp_path / "checks.json").write_text(dumps(suites))
    (tmp_path / "cells.py").write_text(
        "def norms(rows):\n    return rows[:, 7]\ndef lengths(rows):\n    return norms(rows)\n"
        "check(lengths)"
    )
    runpy.run_path("cells.py", {"check": check})
    text = capsys.readouterr().out
    assert "`return rows[:, 7]` raised IndexError" in text
    assert "This uses norms, which fails cases of its own" in text


def test_a_garbage_collection_is_not_taken_for_a_loop():
    cache = weakref.WeakSet()

    def allocates(rows):
        rows.clear()  # leaves cycles for the collector, each with a callback
        return len(np.zeros((5000, 1)).tolist())

    doomed = [type("Cycle", (), {}) for _ in range(30)]
    cache.update(doomed)
    assert call(lambda: allocates(doomed), {}, loops=False).kind == "returned"


def test_a_wrong_call_or_a_moved_notebook_is_explained(tmp_path, capsys):
    check(5.0)
    assert "without calling it: lengths" in capsys.readouterr().out
    (tmp_path / "checks.json").unlink()
    check(lengths)
    assert "Keep the notebook in the folder it came in" in capsys.readouterr().out


def test_reports_can_be_printed_in_a_windows_code_page(monkeypatch):
    monkeypatch.setattr("sys.argv", ["course", "η.ipynb"])
    with redirect_stdout(io.TextIOWrapper(io.BytesIO(), "cp1252", write_through=True)) as stream:
        check(lengths)
        with pytest.raises(SystemExit):
            runpy.run_module("course", run_name="__main__")
    assert stream.buffer.getvalue().startswith(
        b"[ok] lengths: all 2 checks pass\n[x] \\u03b7.ipynb"
    )


SETUP = "import numpy as np\nfrom course import check, check_notebook"


def report(sources, capsys):
    cells = [new_code_cell(source, outputs=[new_output("stream", text="✓")]) for source in sources]
    nbformat.write(new_notebook(cells=cells), "mine.ipynb")
    check_notebook("mine.ipynb")
    return capsys.readouterr().out


def test_a_whole_notebook_passes_even_if_it_holds_a_first_attempt_and_checks_itself(capsys):
    attempt = "def lengths(rows): return 0\ncheck(lengths)"
    sources = [SETUP, attempt, EXERCISE.source(), "check(lengths)", "check_notebook('mine.ipynb')"]
    assert report(sources, capsys).startswith("✓ mine.ipynb runs from a clean start")


def test_a_clean_start_finds_deleted_cells_and_cells_run_out_of_order(tmp_path, capsys):
    suites = dict.fromkeys(["lengths", "norms"], EXERCISE.visible())
    (tmp_path / "checks.json").write_text(dumps(suites))
    answer = "def lengths(rows): return root((rows**2).sum(1))"
    cells = [SETUP, answer, "check(lengths)", "root = np.sqrt", "print(gone)", "def f(x) 1", "f(1)"]
    text = report(cells, capsys)
    assert "Mend the cell that begins `def f(x) 1` first" in text and ".py, line" not in text
    assert "out of order: root is defined later" in text
    assert "No cell above defines gone" in text
    assert "No cell checks norms" in text
