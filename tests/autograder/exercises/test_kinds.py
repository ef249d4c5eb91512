"""Each kind of exercise, from its definition to a grade."""

import ast
import json
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from nbformat.v4 import new_code_cell

from autograder.cli.demo.students import answer, simulate
from autograder.errors import UserError
from autograder.exercises import Choice, ClassExercise, Exercise, Formula, Value
from autograder.exercises.catalogue import exercises_of
from autograder.grading.batch import grade
from autograder.release.publish import release
from autograder.store.folder import Course
from course import check
from course.checking.explain import explain
from course.checking.notebook import findings
from course.checking.plain import dumps
from course.disk import write_files
from tests.autograder.exercises import every_kind
from tests.courses import command, hand_in, index, plain_course, results, scores

KINDS = {exercise.name: exercise for exercise in every_kind.EXERCISES}
SETUP = "import numpy as np\nfrom course import check"
PLOT = """%plot line 2
import matplotlib.pyplot as plt
plt.plot([1, 4, 9])
# Rubric:
# - 2: The curve rises ever faster"""
FULL = {name: exercise.points for name, exercise in KINDS.items()}
PARTIAL = dict.fromkeys(KINDS, 0) | {"Shrunk": 2, "resample": 2, "even": 2}


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    cells = [SETUP, *(f"%ask {name}" for name in KINDS), PLOT]
    course = plain_course(tmp_path_factory.mktemp("kinds"), list(map(new_code_cell, cells)))
    definitions = Path(every_kind.__file__).read_bytes()
    packages = b"c = get_config()\nc.Kit.packages = ['pandas']"
    files = {"exercises/ps1.py": definitions, "source/ps1/more.txt": b"4 5.5"}
    files[".mlcourse/seed"] = b"12345678901234567890"
    write_files(course.root, files | {"nbgrader_config.py": packages})
    release(course)
    blank = json.loads((course.root / "kit/ps1/ps1.ipynb").read_bytes())
    exercises = exercises_of("ps1", course.root).items()
    right = {f"{name}_answer": exercise.source() for name, exercise in exercises}
    wrong = {f"{name}_answer": exercise.wrong_sources()[0] for name, exercise in exercises}
    hand_in(course, "right", answer(blank, right | {"line": PLOT.partition("\n")[2]}))
    hand_in(course, "wrong", answer(blank, wrong))
    hand_in(course, "blank", blank)
    return course


def test_every_kind_is_graded_with_advice_and_as_stock_nbgrader_does(course, tmp_path):
    stock = Course.open(shutil.copytree(course.root, tmp_path / "stock"))
    grade(course, "ps1")
    ours = results(course)
    assert scores(ours["right"]) == FULL | {"line": None}
    assert scores(ours["wrong"]) == PARTIAL | {"line": 0}
    assert set(scores(ours["blank"]).values()) == {0}
    assert {q.mark.doubt for standing in ours.values() for q in standing.questions} == {None}
    marks = {question.name: question.mark for question in ours["wrong"].questions}
    assert [marks[name].advice for name in KINDS] == [
        "The strength is left out.",
        "Put each row back.",
        "This is the mean.",
        "This is the sum.",
        "Divide by 7.",
        "(a) It bends both ways.",
        "(b) 3 is odd.",
    ]
    assert marks["even"].report.startswith("✗ even: partly right")
    seen = json.loads((course.path("autograded", "ps1", "right") / "ps1.ipynb").read_bytes())
    assert "image/png" in str(seen["cells"][index(seen, "line")]["outputs"])

    command(stock, "nbgrader", "autograde", "ps1", "--student", "wrong")
    assert scores(results(stock)["wrong"]) == scores(ours["wrong"])


def test_a_simulated_student_answers_every_kind_with_code(course, tmp_path):
    copy = Course.open(shutil.copytree(course.root, tmp_path / "copy"))
    for student in simulate(copy, "ps1", 5, accidents=False):
        work = json.loads((copy.path("submitted", "ps1", student) / "ps1.ipynb").read_bytes())
        for name in [*(f"{name}_answer" for name in KINDS), "line"]:
            assert ast.parse("".join(work["cells"][index(work, name)]["source"])).body


def test_the_kit_has_stubs_and_options_but_no_answer(course):
    cells = json.loads((course.root / "kit/ps1/ps1.ipynb").read_bytes())["cells"]
    text = "\n".join("".join(cell["source"]) for cell in cells)
    for given in ("self.strength = strength", '"""Return self."""', "- **b.** $x^2$"):
        assert given in text
    assert "\nraise" not in text
    text += (course.root / "kit/ps1/checks.json").read_text()
    for secret in ("self.level", "every row.", "0.857", "Divide", "bends", "odd", "Rubric"):
        assert secret not in text


def test_a_secret_is_the_same_in_the_kit_whatever_the_answer():
    even, value = KINDS["even"], Value("k", 3, 1)
    for one, other in [
        (even, replace(even, answer={"d"}, advice={})),
        (value, replace(value, answer=0.25, mistakes={"No.": 1})),
    ]:
        assert dumps(one.visible()) == dumps(other.visible())
        stubs = [exercise.answer_cell().partition("###")[0] for exercise in (one, other)]
        assert stubs[0] == stubs[1]


def test_check_says_only_that_a_secret_has_the_right_form(course, monkeypatch, capsys):
    monkeypatch.chdir(course.root / "kit/ps1")
    said = []
    for given in ("a", "b", "z", ...):
        exec('check("convex")', {"check": check, "convex": given})
        said.append(capsys.readouterr().out)
    assert said[0] == said[1]
    assert "right form" in said[0]
    assert 'must be one of "a", "b"' in said[2]
    assert "not solved yet" in said[3]


def test_the_likely_score_leaves_secrets_out(course, tmp_path):
    shutil.copytree(course.root / "kit/ps1", tmp_path, dirs_exist_ok=True)
    shutil.copy(course.path("submitted", "ps1", "wrong") / "ps1.ipynb", tmp_path)
    said = findings(tmp_path / "ps1.ipynb")[-1]
    assert "3.33 of 11 automatic points; 7 more are for answers that only grading checks" in said


@pytest.mark.parametrize(
    ("given", "points"),
    [
        ("A, c", 4),
        ("ca", 4),
        ([" a", "C"], 4),
        ({"a", "c"}, 4),
        ("a and c", 4),
        ("a", 2),
        ("abc", 2),
        ("ab", 0),
        ("abcd", 0),
        ([], 0),
        ("ace", 0),
        (None, 0),
        ([["a"]], 0),
    ],
)
def test_ticks_earn_their_share(given, points):
    suite = KINDS["even"].hidden(0)
    assert suite.points(suite.run(given), 4) == points


def test_a_quiz_tells_at_once_and_a_dict_earns_by_entry():
    quiz = replace(KINDS["convex"], secret=False).visible()
    assert "It bends both ways." in explain(quiz, quiz.run("A"))
    assert explain(quiz, quiz.run(["b"])) == "✓ convex: right"
    suite = Value("line", {"slope": 2.0, "bias": 1.0}, 2).hidden(0)
    assert suite.points(suite.run({"slope": np.float32(2), "bias": 0}), 2) == 1


@pytest.mark.parametrize(
    ("expected", "right", "wrong"),
    [
        (1.4e-8, 1.41e-8, 0),
        (0.25, 0.252, 0.26),
        (0.0, 1e-12, 0.02),
        ([1.4e-8, 0.0], np.array([1.41e-8, 1e-20]), [1.4e-8, 1e-8]),
        (np.array([1.4e-8, 2.0]), [1.41e-8, 2], [0, 2]),
        (np.array([0.1 + 0.2 - 0.3, 2.0]), [0, 2], [0.1, 2]),
        ([0.1 + 0.2 - 0.3, 2.0], [0, 2], [0.1, 2]),
        ({"edge": 1.4e-8}, {"edge": 1.41e-8}, {"edge": 0}),
        ({1.4e-8, 2.0}, {1.41e-8, 2}, {0, 2}),
    ],
)
def test_the_tolerance_of_a_value_is_relative(expected, right, wrong):
    suite = Value("edge", expected, 2, tolerance=0.01).hidden(0)
    assert suite.points(suite.run(right), 2) == 2
    assert suite.points(suite.run(wrong), 2) == 0


def test_text_in_a_list_is_read_without_regard_to_case_or_spacing():
    suite = Value("words", ["win", "free cash"], 2).hidden(0)
    for right in [("Win", " free  cash"), np.array(["WIN", "free cash"])]:
        assert suite.points(suite.run(right), 2) == 2
    assert suite.points(suite.run(["free cash", "win"]), 2) == 0


def test_any_right_way_of_sampling_passes_and_none_that_ignores_rng():
    suite = KINDS["resample"].hidden(1)
    for right in (
        lambda n, rng: [int(rng.random() * n) for _ in range(n)],
        lambda n, rng: rng.choice(n, n),
    ):
        assert suite.points(suite.run(right), 3) == 3
    for wrong in (
        lambda n, rng: [0] * n,
        lambda n, rng: np.random.default_rng().integers(n, size=n),
        lambda n, rng: np.random.default_rng(0).integers(n, size=n),
    ):
        outcomes = suite.run(wrong)
        assert suite.points(outcomes, 3) == 0
        assert "from the argument rng" in explain(suite, outcomes)


@pytest.mark.parametrize(
    "odd", [None, "text", {"a": [1]}, [[1], [1, 2]], json.loads("[" * 80 + "]" * 80)]
)
def test_draws_of_any_form_are_judged_and_get_no_false_advice(odd):
    suite = KINDS["resample"].visible()
    outcomes = suite.run(lambda n, rng: [odd, rng.random()])
    assert suite.points(outcomes, 3) < 3
    assert "Put each row back" not in explain(suite, outcomes)


@pytest.mark.parametrize(
    ("sampler", "points", "said"),
    [
        (lambda n, rng: rng.random(n), 0, "only whole numbers"),
        (lambda n, rng: rng.permutation(1000)[:n], 0, "also true of arbitrary numbers"),
        (lambda n, rng: rng.integers(n, size=n) + 1, 2, "every row occurs"),
        (lambda n, rng: rng.permutation(n) * 1.0, 2, "Put each row back"),
        (lambda n, rng: rng.integers(n, size=n) * 1.0, 3, "✓"),
    ],
)
def test_noise_earns_nothing_for_the_properties_that_it_happens_to_meet(sampler, points, said):
    suite = KINDS["resample"].visible()
    outcomes = suite.run(sampler)
    assert suite.points(outcomes, 3) == points
    assert said in explain(suite, outcomes)


@pytest.mark.parametrize("right_draw", [["a", "b"], {"a": 1}, [], np.array([], int)])
def test_draws_that_are_not_plainly_numbers_keep_their_partial_credit(right_draw):
    suite = KINDS["resample"].visible()
    outcomes = suite.run(lambda n, rng: rng.random(n))
    first, *rest = suite.cases
    suite = replace(suite, cases=[replace(first, expected=right_draw), *rest])
    assert 0 < suite.points(outcomes, 3) < 3


def test_a_property_that_fails_by_chance_is_refused():
    tight = {"centred": Formula("lambda draws, n: abs(draws.mean() - (n - 1) / 2) < 0.15")}
    with pytest.raises(UserError, match="on some seeds the reference fails 'centred'"):
        replace(KINDS["resample"], properties=tight, mistakes=[]).hidden(1)


def spread(*values):
    """It takes any number of arguments."""


def ask(reference, kind=Exercise, **fields):
    return kind(reference, 1, (1,), {"any": lambda rng: (1,)}, **fields)


@pytest.mark.parametrize(
    ("define", "named"),
    [
        (lambda: ask(every_kind.Shrunk), "use ClassExercise"),
        (lambda: ask(lambda x: x), "not a lambda"),
        (lambda: replace(KINDS["total"], example=(1, 2)).visible(), r"written \(x,\)"),
        (lambda: ask(spread).visible(), r"no case can fill \*values"),
        (lambda: ask(every_kind.total, ClassExercise, use=Formula("lambda M: M")), "is a class"),
        (lambda: replace(KINDS["Shrunk"], given=["score"]), "'score' is not"),
        (lambda: replace(KINDS["resample"], reference=every_kind.total), "last parameter is rng"),
        (lambda: Choice("q", {"a": "", "b": ""}, "c", 1), "'c' is none"),
        (lambda: Value("k", 250, 1, tolerance=0.01).visible(), "Write 250.0"),
        (lambda: Value("best k", 3, 1), "'best k'"),
        (lambda: Value("k", object(), 1).visible(), "its type is object"),
        (lambda: Value("k", 3, 1, mistakes={"No.": 3.0}).visible(), "within the tolerance"),
    ],
)
def test_what_is_not_supported_is_named(define, named):
    with pytest.raises((TypeError, UserError), match=named):
        define()
