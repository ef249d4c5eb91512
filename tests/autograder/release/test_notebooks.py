"""The committed notebooks are what their sources build. nbval checks their outputs."""

from dataclasses import replace

import nbformat
import pytest

from autograder.exercises import Exercise
from autograder.exercises.catalogue import BUILT_IN, exercises_of
from autograder.release.notebooks import NOTEBOOKS, solved
from course.checking.compare import agree
from course.checking.kinds import read_suite
from course.checking.plain import loads
from tests.answers import right_answer


def without_numbers(suite):
    cases = [case.about for case in suite.cases]
    return replace(suite, cases=cases, mistakes=list(suite.mistakes), pairs=bool(suite.pairs))


@pytest.mark.parametrize("name", BUILT_IN)
def test_the_built_notebook_is_not_stale(name):
    path = NOTEBOOKS / name / f"{name}.ipynb"
    built, fresh = nbformat.read(path, 4).cells, solved(name).cells
    inputs = [[(c.id, c.source, c.metadata) for c in cells] for cells in (built, fresh)]
    assert inputs[0] == inputs[1], f"run `make notebooks NAMES={name}`"
    assert path.stat().st_size < 2**20
    assert "✗ This experiment" not in path.read_text("utf-8")  # which raises no error
    checks = loads((NOTEBOOKS / name / "checks.json").read_bytes())
    assert list(checks) == list(exercises_of(name))
    for key, exercise in exercises_of(name).items():
        suite, now = read_suite(checks[key]), exercise.visible()
        assert without_numbers(suite) == without_numbers(now), f"run `make notebooks NAMES={name}`"
        # Numbers may differ in their last digits from one machine to another.
        for old, new in zip(suite.cases, now.cases, strict=True):
            assert agree(old.arguments, new.arguments, 1e-9), (key, old.about)
        assert all(suite.passes(suite.run(right_answer(exercise)))), key
        for mistake in exercise.mistakes if isinstance(exercise, Exercise) else ():
            assert suite.advice(suite.run(exercise.function(mistake))) == mistake.advice
        assert f"{key}_answer" in [c.metadata.get("nbgrader", {}).get("grade_id") for c in built]
