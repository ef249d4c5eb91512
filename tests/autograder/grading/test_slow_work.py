"""Slow code holds up no one else's result, and is then judged under the course's own limits."""

from nbformat.v4 import new_code_cell

from autograder.cli.demo.students import answer
from autograder.grading.batch import grade
from tests.courses import RIGHT, hand_in, light_cells, plain_course, released, results

ENDLESS = "def area(r):\n    while True: pass"
SLOW = f"import time\ntime.sleep(0.7)\n{RIGHT['area']}"


def test_the_others_are_saved_first_and_slow_work_loses_nothing_by_waiting(tmp_path, monkeypatch):
    monkeypatch.setattr("autograder.grading.class_run.TIMES_THE_USUAL", 0)  # whatever the load
    course = plain_course(tmp_path, settings="c.Limits.cell_seconds = 1")
    right = answer(released(course), RIGHT)
    hand_in(course, "a-endless", answer(right, {"area": ENDLESS}))
    hand_in(course, "b-slow", answer(right, {"area": SLOW}))
    quick = [f"quick-{number}" for number in range(7)]
    for student in quick:
        hand_in(course, student, right)
    meanwhile = {}

    def look(slow):
        assert slow == ["a-endless", "b-slow"]
        meanwhile.update({student: s.status for student, s in results(course).items()})

    grade(course, "ps1", on_slow=look)
    assert [student for student, status in meanwhile.items() if status == "graded"] == quick
    final = results(course)
    assert (final["b-slow"].status, final["b-slow"].score) == ("graded", 9)
    assert (final["a-endless"].status, final["a-endless"].score) == ("graded", 6)
    assert "ran for more than 1 s" in final["a-endless"].repairs[0]


def test_nobody_is_called_slow_where_the_assignment_itself_is(tmp_path):
    cells = [new_code_cell("import time\ntime.sleep(0.4)"), *light_cells()]
    course = plain_course(tmp_path, cells)
    for number in range(9):
        hand_in(course, f"student-{number}", answer(released(course), RIGHT))
    called_slow = []
    assert len(grade(course, "ps1", jobs=3, on_slow=called_slow.extend).graded) == 9
    assert called_slow == []
