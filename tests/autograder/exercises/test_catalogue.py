"""What must hold for every built-in exercise, whatever the course's seed."""

import os
import runpy
from pathlib import Path

import pytest

from autograder.exercises import Exercise, Mistake
from autograder.exercises.catalogue import BUILT_IN, exercises_of
from course.checking.explain import explain
from tests.answers import right_answer

SEEDS = range(1, 1 + int(os.environ.get("SEEDS", "3")))
EXERCISES = [(name, key) for name in BUILT_IN for key in exercises_of(name)]


@pytest.fixture(scope="module", params=EXERCISES, ids="-".join)
def drawn(request):
    name, key = request.param
    exercise = exercises_of(name)[key]
    return name, exercise, [exercise.visible(), *map(exercise.hidden, SEEDS)]


def test_right_answers_earn_full_marks_however_they_are_written(drawn):
    name, exercise, suites = drawn
    written = runpy.run_path(Path(__file__).with_name("right_answers") / f"{name}.py")
    others = [function for key, function in written.items() if key.startswith(f"{exercise.name}__")]
    assert others
    for function in [right_answer(exercise), *others]:
        for suite in suites:
            outcomes = suite.run(function)
            assert suite.share(suite.passes(outcomes)) == 1, explain(suite, outcomes)


def test_answers_copied_from_the_visible_checks_earn_nothing(drawn):
    _, exercise, (visible, *hidden) = drawn
    if not isinstance(exercise, Exercise):  # a secret value or choice: there is nothing to copy
        assert [case.expected for case in visible.cases] == [None]
    for suite in hidden:
        for case in visible.cases:
            outcomes = suite.run(lambda *_, answer=case.expected: answer)
            assert suite.share(suite.passes(outcomes)) == 0, case.about


def test_no_two_have_one_name():
    """Any notebook may ask a built-in exercise, by its name alone."""
    names = [key for _, key in EXERCISES]
    assert sorted(names) == sorted(set(names))


@pytest.mark.parametrize(
    "stop",
    ["gradient(ahead).sum() == 0", "np.linalg.norm(change) < 1e-9", "np.allclose(ahead, path[-1])"],
)
def test_every_way_to_stop_nesterovs_method_early_loses_points(stop):
    exercise = exercises_of("lecture3")["nesterov_path"]
    step = "path.append(path[-1] + change)"
    early = exercise.function(Mistake("", {step: f"{step}\n        if {stop}: break"}))
    suite = exercise.hidden(1)
    assert suite.points(suite.run(early), 3) < 3
