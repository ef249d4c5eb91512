"""Flags are settled by people, by student or by cause, and by nothing else."""

import re
import shutil
import sqlite3
from dataclasses import replace

import pytest
from nbgrader.converters import Autograde, GenerateAssignment
from nbgrader.coursedir import CourseDirectory
from typer.testing import CliRunner

from autograder.cli import app
from autograder.cli.demo.students import answer
from autograder.cli.summary import summary
from autograder.engine.scoring.blank import IS_BLANK
from autograder.errors import UserError
from autograder.grading.batch import Run, grade
from autograder.marking.accept import accept
from autograder.policy.causes import causes
from autograder.reports.feedback import write_feedback
from autograder.reports.report import write_report
from autograder.store.book import open_book
from autograder.store.folder import Course
from autograder.store.gradebook import open_gradebook
from autograder.store.tables import ATTEMPTS, WORK
from tests.courses import (
    RIGHT,
    essay,
    hand_in,
    light_cells,
    plain_course,
    released,
    results,
    write_master,
)

NEEDS_A_PACKAGE = RIGHT | {"area": "import not_installed", "why": "Because."}
WAITS, STANDS, FULL = ("needs_review", 10), ("graded", 10), ("graded", 13)


@pytest.fixture(scope="module")
def flagged(tmp_path_factory):
    """Two students lose test_area to one cause. Both have 4 of 5 for their essay."""
    course = plain_course(tmp_path_factory.mktemp("course"), [*light_cells(), essay("why", 5)])
    for student in "ab":
        hand_in(course, student, answer(released(course), NEEDS_A_PACKAGE))
    grade(course, "ps1")
    for student in "ab":
        save_in_formgrader(course, student, "why", manual_score=4)
    return course


@pytest.fixture
def course(flagged, tmp_path):
    return Course.open(shutil.copytree(flagged.root, tmp_path / "course"))


def save_in_formgrader(course, student, question, manual_score=None, extra_credit=None):
    """What its handler of a PUT does."""
    with open_gradebook(course) as gradebook:
        row = gradebook.find_grade(question, "ps1", "ps1", student)
        row.manual_score, row.extra_credit = manual_score, extra_credit
        row.needs_manual_grade = manual_score is None and row.auto_score is None
        gradebook.db.commit()


def run_stock(course, converter, student="*"):
    folders = CourseDirectory(root=str(course.root), assignment_id="ps1", student_id=student)
    converter(coursedir=folders, force=True).start()


def forget_our_records(course):
    """Leave what stock's autograde would have left."""
    with open_gradebook(course) as gradebook:
        gradebook.db.execute(WORK.delete())
        gradebook.db.execute(ATTEMPTS.delete())
        gradebook.db.commit()


def states(course):
    return [(standing.status, standing.score) for standing in results(course).values()]


def present_causes(course):
    return causes("ps1", list(results(course).values()))


def test_an_answer_that_may_be_elsewhere_is_to_be_read_and_not_accepted(course):
    (standing, *_) = results(course).values()
    blank = replace(standing.questions[0], doubt=f"{IS_BLANK}, but the student wrote elsewhere")
    said = summary("ps1", Run([], 1, {}, []), [replace(standing, questions=[blank])])
    assert "read it in `mlcourse mark`" in said
    assert "--cause" not in said


def test_a_cause_is_listed_once_with_the_command_that_settles_it(course, monkeypatch):
    (cause,) = present_causes(course)
    said = summary("ps1", Run([], 2, {}, []), list(results(course).values()))
    assert said.count(cause.text) == 1
    assert f"  a, b (needs review): {cause.text}\n      on test_area\n" in said
    assert cause.command in write_report(course, "ps1").read_text()
    assert "Why it waits: the code import" in write_feedback(course, "ps1")[0].read_text()
    monkeypatch.chdir(course.root)
    words = re.search(r"mlcourse (accept .*)", said)[1].split()
    assert CliRunner().invoke(app, words).output == "Flags settled: 2.\n"
    assert states(course) == [STANDS, STANDS]


def test_full_marks_are_manual_scores_that_formgrader_can_take_back(course):
    (cause,) = present_causes(course)
    with pytest.raises(UserError, match="flagged questions: test_area"):
        accept(course, "ps1", handle=cause.handle, questions=["why"], full_marks=True)
    accept(course, "ps1", handle=cause.handle, questions=["test_area"], full_marks=True)
    assert states(course) == [FULL, FULL]
    save_in_formgrader(course, "b", "test_area")
    assert states(course) == [FULL, WAITS]


def test_a_handle_settles_nothing_that_its_reader_did_not_see(course):
    (cause,) = present_causes(course)
    accept(course, "ps1", "b")
    hand_in(course, "b", answer(released(course), NEEDS_A_PACKAGE | {"square": "square = abs"}))
    grade(course, "ps1")
    assert [now.text for now in present_causes(course)] == [cause.text]
    with pytest.raises(UserError, match="Nothing was accepted"):
        accept(course, "ps1", handle=cause.handle, full_marks=True)
    assert states(course) == [WAITS, ("needs_review", 8)]


def test_stock_nbgrader_neither_settles_a_flag_nor_raises_one(course):
    save_in_formgrader(course, "b", "test_area", extra_credit=0)
    run_stock(course, Autograde, "a")
    assert states(course) == [WAITS, WAITS]
    assert grade(course, "ps1").graded == ["a"]
    assert states(course) == [WAITS, WAITS]
    accept(course, "ps1", "a")
    with open_gradebook(course) as gradebook:
        row = gradebook.find_grade("test_area", "ps1", "ps1", "a")
        row.auto_score, row.needs_manual_grade = 3, True
        gradebook.db.commit()
    assert states(course) == [STANDS, WAITS]


@pytest.mark.parametrize("graded_by", ["mlcourse", "stock"])
def test_marks_wait_when_the_points_change_behind_them(course, graded_by):
    write_master(course, [*light_cells(), essay("why", 8)])
    if graded_by == "stock":
        forget_our_records(course)
        grade(course, "ps1", ["a"])
    else:
        run_stock(course, GenerateAssignment)
    assert states(course)[1] == ("not_graded", None)
    grade(course, "ps1", ["b"])
    assert "why: the question was worth 5 when" in results(course)["b"].reasons[-1]


def test_a_mark_made_under_stock_waits_only_if_that_answer_has_changed(course):
    forget_our_records(course)
    for student, why in [("a", "Because."), ("b", "Why not?")]:
        hand_in(course, student, answer(released(course), RIGHT | {"why": why}))
    assert states(course) == [("not_graded", None)] * 2
    grade(course, "ps1")
    assert results(course)["b"].reasons == ["why: the answer has changed since it was marked"]
    assert states(course)[0] == FULL


def test_doubts_on_what_was_collected_wait_for_a_person(course):
    accept(course, "ps1", handle=present_causes(course)[0].handle)
    with open_gradebook(course) as gradebook:
        gradebook.add_student("c")
    with open_book(course, "ps1") as book, book.editing() as works:
        for work in works.values():
            work.set_doubt("it is a draft")
    assert states(course) == [WAITS, WAITS, ("missing", None)]
    with pytest.raises(UserError, match="No question is flagged"):
        accept(course, "ps1", "a", full_marks=True)
    accept(course, "ps1", "a")
    accept(course, "ps1", handle=present_causes(course)[0].handle)
    assert states(course) == [STANDS, STANDS, ("missing", None)]
    assert results(course)["c"].reasons == ["it is a draft"]


@pytest.mark.parametrize(
    ("pragma", "advice"),
    [("query_only = 1", "right to write"), ("max_page_count = 1", "Free some space")],
)
def test_a_gradebook_that_cannot_be_written_says_why(course, pragma, advice):
    with pytest.raises(UserError, match=advice), open_gradebook(course) as gradebook:
        connection = gradebook.db.connection()
        connection.exec_driver_sql(f"PRAGMA {pragma}")
        connection.exec_driver_sql("UPDATE student SET email = zeroblob(100000)")


def test_only_an_old_gradebook_is_told_to_upgrade(course):
    with sqlite3.connect(course.root / "gradebook.db") as database:
        database.execute("ALTER TABLE grade DROP COLUMN extra_credit")
    with pytest.raises(UserError, match="nbgrader db upgrade"):
        results(course)
    (course.root / "gradebook.db").write_text("not a database" * 10)
    with pytest.raises(UserError, match="from a backup"):
        results(course)
