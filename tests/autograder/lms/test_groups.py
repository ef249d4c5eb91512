"""Pairs and groups: one hand-in counts, is marked once, and gives each member their grade."""

import csv
import io
import json
from datetime import datetime, timedelta
from zipfile import ZipFile

import pytest
from fastapi.testclient import TestClient

from autograder.cli.demo.students import answer
from autograder.collect.collect import add_roster, collect
from autograder.collect.groups import set_groups
from autograder.competition.bonus.credit import write_credit
from autograder.competition.bonus.points import Award
from autograder.engine.prompts import prompts_of
from autograder.errors import UserError
from autograder.grading.batch import grade
from autograder.marking.accept import accept
from autograder.marking.deadlines import extend, rule, set_due
from autograder.marking.piles import make_piles
from autograder.model import GradebookRow
from autograder.policy.groups import MARKED, NO_ORDER, REGROUPED, UNUSABLE
from autograder.release.publish import release
from autograder.reports.export import fill_sheet
from autograder.reports.feedback import write_feedback
from autograder.reports.feedback_zip import pack_feedback
from autograder.reports.report import write_report
from autograder.reports.term import load_term
from autograder.similarity.compare import compare_class
from autograder.store.book import open_book
from autograder.store.gradebook import open_gradebook
from autograder.store.hand_ins import Inbox
from autograder.store.masters import load_notebooks
from autograder.store.tokens import Tokens
from autograder.times import now
from autograder.web.serve import site_app
from autograder.web.students.office import Office
from tests.courses import asserts, function, hand_in, released, results, write_master
from tests.downloads import Pupil, download, saved, sheet, zipped

CLASS = [Pupil(number) for number in (1, 2, 3)]
PAIR = "group,id\nTeam 1,user_1\nTeam 1,user_2\n"
CANVAS = """name,canvas_user_id,user_id,login_id,sections,group_name,canvas_group_id,group_id
"Family1, Given",501,001,user_1,A,Team 1,77,
"Family2, Given",502,002,user_2,A,Team 1,77,
"Family3, Given",503,003,user_3,A,,,
"""
MOODLE = """Identifier,Full name,Email address,Status,Group,Grade
Participant 7001,Given Family1,user_1@example.edu,Submitted,Team 1,
Participant 7002,Given Family2,user_2@example.edu,Submitted,Team 1,
Participant 7003,Given Family3,user_3@example.edu,No submission,Default group,
"""


def listed(course, text=PAIR):
    return set_groups(course, "ps1", saved(course.root / "groups.csv", text))


@pytest.fixture
def paired(course, tmp_path):
    add_roster(course, sheet(tmp_path, "canvas", CLASS), {})
    listed(course)
    return course


def graded(course):
    grade(course, "ps1", jobs=1)
    return outcome(course)


def outcome(course):
    return [(standing.status, standing.score) for standing in results(course).values()]


def at(day, files):
    return files | {"timestamp.txt": f"2020-03-{day:02} 12:00:00 UTC".encode()}


def mark_essay(course, student):
    with open_book(course, "ps1") as book, book.editing([student]) as works:
        works[student].entries["ps1/why"] = GradebookRow(manual_score=1, needs_manual_grade=False)


def test_lists_are_read_as_people_save_them_and_a_bad_one_changes_nothing(paired):
    typed = "Pairs\r\nUsername;Team\r\n USER_1 ;Team 1\r\nuser_2;team 1 \r\nuser_2;Team 1\r\n;\r\n"
    for text in (CANVAS, typed.encode("utf-16"), "Student,Group\nuser_1,Team 1\nuser_2,Team 1"):
        assert listed(paired, text) == "Groups for ps1: 1, with 2 students."
    for row, message in [
        ("Team 2,user_1", "line 4: user_1 is in both 'Team 1' and 'Team 2'"),
        ("Team 2,nobody", "lacks: 'nobody'"),
        ("Team-1,user_3", "one group?"),
        ('"Team 1, Team 2",user_3', "user_3 in several groups"),
    ]:
        with pytest.raises(UserError, match=message):
            listed(paired, PAIR + row)
    with pytest.raises(UserError, match="No two students"):  # merged cells, saved as CSV
        listed(paired, "group,id\nTeam 1,user_1\n,user_2\n")
    assert results(paired)["user_1"].group.members == ("user_1", "user_2")
    listed(paired, "group,id\n")
    assert results(paired)["user_1"].group is None


@pytest.mark.parametrize(
    ("lms", "groups", "file", "returned"),
    [
        ("canvas", CANVAS, "team1_502_9001_ps1.ipynb", "team1_502_9001_ps1.html"),
        (
            "moodle",
            MOODLE,
            "Team 1_7003_assignsubmission_file/ps1.ipynb",  # a group's number, not a student's
            "Team 1_7003_assignsubmission_file_/ps1.html",
        ),
    ],
    ids=["canvas", "moodle"],
)
def test_a_group_download_is_marked_once_for_all(
    course, work, tmp_path, lms, groups, file, returned
):
    pupils = [Pupil(1, files=work[9]), Pupil(2, files=work[9]), Pupil(3)]
    grades = sheet(tmp_path, lms, pupils)
    add_roster(course, grades, {})
    listed(course, groups)
    sent = saved(tmp_path / "sent.zip", zipped({file: work["essay"]["ps1.ipynb"]}))
    assert not collect(course, "ps1", sent, grades).unclaimed
    assert graded(course) == [("needs_review", 9), ("needs_review", 9), ("missing", None)]
    with open_book(course, "ps1") as book:
        piles = make_piles(book, prompts_of(load_notebooks(course, "ps1")), book.standings())
    assert [list(pile.waiting) for pile in piles.values() if pile.waiting] == [["user_1"]]
    mark_essay(course, "user_1")
    assert collect(course, "ps1", sent, grades).outcomes == {"unchanged": 1}

    filled = fill_sheet(course, "ps1", grades, zero_missing=True).text
    column = "Grade" if lms == "moodle" else "PS 1 (91)"
    rows = [row for row in csv.DictReader(io.StringIO(filled)) if "Family" in str(row)]
    assert [row[column] for row in rows] == ["10", "10", "0"]
    assert "<b>1</b> graded" in write_report(course, "ps1").read_text()
    write_feedback(course, "ps1")
    assert "can't place" not in pack_feedback(course, "ps1", tmp_path / "back.zip")
    with ZipFile(tmp_path / "back.zip") as packed:
        assert packed.namelist() == [returned, "user_2/ps1.html"]
        page = packed.read("user_2/ps1.html").decode()
    assert "feedback for user_2" in page and "Because." in page


def test_a_file_that_disagrees_with_the_list_is_asked_about(paired, work, tmp_path):
    notebook = work[9]["ps1.ipynb"]
    sent = saved(tmp_path / "sent.zip", zipped({"team1_503_9001_ps1.ipynb": notebook}))
    assert collect(paired, "ps1", sent).unclaimed and not paired.submitters("ps1")
    collect(paired, "ps1", saved(tmp_path / "user_1_user_2.ipynb", notebook))
    assert paired.submitters("ps1") == ["user_1"]


def test_the_later_of_two_canvas_uploads_counts(paired, work, tmp_path):
    pupils = [Pupil(1, files=work[6], time=datetime(2020, 3, 7)), Pupil(2, files=work[9])]
    collect(paired, "ps1", download(tmp_path, "canvas", pupils))
    assert graded(paired)[:2] == [("graded", 6)] * 2


def test_the_latest_counts_and_any_doubt_about_that_is_reviewed(paired, work):
    hand_in(paired, "user_1", work[9])
    hand_in(paired, "user_2", work[6])
    assert graded(paired)[:2] == [("needs_review", 9)] * 2
    assert NO_ORDER in results(paired)["user_2"].reasons[0]
    accept(paired, "ps1", "user_2")
    assert outcome(paired)[:2] == [("graded", 9)] * 2
    hand_in(paired, "user_1", at(1, work[9]))
    hand_in(paired, "user_2", at(2, work[6]))
    assert graded(paired)[:2] == [("graded", 6)] * 2
    mark_essay(paired, "user_1")
    assert MARKED in results(paired)["user_2"].reasons[0]
    hand_in(paired, "user_2", at(3, {"ps1.ipynb": b"%PDF"}))
    assert graded(paired)[:2] == [("needs_review", 10)] * 2
    assert UNUSABLE in results(paired)["user_2"].reasons[0]


def test_an_extension_or_a_ruling_is_the_whole_groups(paired, configure, work):
    course = configure("c.Late.percent_per_day = 10", "c.Late.timezone = 'UTC'")
    set_due(course, "ps1", "2020-03-01")
    hand_in(course, "user_1", at(4, work[9]))
    assert graded(course)[:2] == [("graded", 6.3)] * 2
    rule(course, "ps1", ["user_2"], 5)
    assert outcome(course)[:2] == [("graded", 4.5)] * 2
    extend(course, "ps1", "user_2", "2020-03-03")
    extend(course, "ps1", "user_1", "2020-03-02")
    assert outcome(course)[:2] == [("graded", 8.1)] * 2


def test_a_new_list_after_marking_loses_no_mark_and_is_reviewed(paired, work, tmp_path):
    hand_in(paired, "user_1", work["essay"])
    graded(paired)
    mark_essay(paired, "user_1")
    assert "review" not in listed(paired, PAIR.replace("Team 1", "Renamed"))
    assert "user_1, user_2, user_3" in listed(paired, PAIR.replace("user_2", "user_3"))
    assert outcome(paired) == [("needs_review", 10), ("missing", None), ("needs_review", 10)]
    accept(paired, "ps1", "user_3")
    filled = fill_sheet(paired, "ps1", sheet(tmp_path, "canvas", CLASS), zero_missing=True)
    assert filled.text.count(",10,") == 2 and f"No grade for user_2: {REGROUPED}." in filled.notes
    listed(paired)
    assert outcome(paired) == [("needs_review", 10), ("needs_review", 10), ("missing", None)]


def test_someone_who_leaves_a_group_keeps_no_page_of_its_work(paired, work):
    hand_in(paired, "user_1", work[9])
    graded(paired)
    kept, former = write_feedback(paired, "ps1")
    note = saved(former.with_name("note.html"), "<title>From the instructor</title>")
    listed(paired, "group,id\n")
    assert write_feedback(paired, "ps1") == [kept]
    assert note.exists() and not former.exists()


def test_members_are_not_reported_as_copying_each_other(paired, work):
    notebook = json.loads(work[9]["ps1.ipynb"])
    code = "def odd(rows):\n    return sorted({r[0] * 17: r for r in rows if r[1] % 13}.items())"
    notebook["cells"][3]["source"] = code + "\ndef square(x):\n    return abs(x) * abs(x) + 0 * x"
    for student in ("user_1", "user_2"):
        hand_in(paired, student, notebook)
    for number in range(3, 9):
        hand_in(paired, f"user_{number}", work[9])
    assert ("user_1", "user_2") not in [(p.a, p.b) for p in compare_class(paired, "ps1").pairs]
    listed(paired, "group,id\n")
    first = compare_class(paired, "ps1").pairs[0]
    assert (first.a, first.b) == ("user_1", "user_2")


def test_on_the_site_members_share_uploads_and_feedback_and_nobody_else_does(paired, work):
    release(paired)
    tokens = Tokens(paired).issue("students", [pupil.login for pupil in CLASS], ())
    inbox, best = Inbox(paired, "ps1"), work[9]["ps1.ipynb"]
    inbox.add("user_1", now() - timedelta(hours=1), work[6]["ps1.ipynb"])
    inbox.add("user_2", now(), best)
    assert outcome(paired)[:2] == [("not_graded", None)] * 2
    assert graded(paired) == [("graded", 9), ("graded", 9), ("missing", None)]
    inbox.release_feedback(True)
    with open_gradebook(paired) as gradebook, TestClient(site_app(paired, gradebook)) as web:

        def ask(who, method, path, **options):
            signed = {"Authorization": f"Bearer {tokens[who]}"}
            return web.request(method, f"{path}?name=ps1&number=2", headers=signed, **options)

        assert "from user_2" in ask("user_1", "GET", "/assignment").text
        assert ask("user_1", "GET", "/download").content == best
        assert "feedback for user_1" in ask("user_1", "GET", "/feedback").text
        assert ask("user_1", "POST", "/api/hand-in/ps1", content=best).status_code == 400
        for path in ("/download", "/feedback"):
            assert ask("user_3", "GET", path).status_code == 404


def test_each_member_may_upload_one_of_two_notebooks(paired, work):
    second = [function("cube", "x", "return x**3"), asserts("test_cube", 5, "assert cube(2) == 8")]
    write_master(paired, second, "more")
    cube = answer(released(paired, notebook="more"), {"cube": "def cube(x): return x * x * x"})
    inbox = Inbox(paired, "ps1")
    inbox.add("user_1", now() - timedelta(hours=1), work[9]["ps1.ipynb"])
    inbox.add("user_2", now(), json.dumps(cube).encode())
    assert graded(paired)[:2] == [("graded", 14)] * 2


def test_a_members_bonus_reaches_the_group_and_the_terms_table(paired, configure, work):
    course = configure("c.Bonus.cell = 'test_area'")
    hand_in(course, "user_1", work[9])
    graded(course)
    write_credit(course, "ps1", "toy", [Award(["user_2"], 0.9, 1, 2)])
    assert [row.parts[0].score for row in load_term(course).rows] == [11, 11, None]


def test_a_new_list_holds_back_feedback_until_it_is_accepted(paired, work):
    release(paired)
    hand_in(paired, "user_1", work[9])
    grade(paired, "ps1")
    Inbox(paired, "ps1").release_feedback(True)
    listed(paired, "group,id\nTeam 1,user_1\nTeam 1,user_3\n")

    def has_feedback(student):
        with open_gradebook(paired) as gradebook:
            return Office(paired, gradebook).status("ps1", student).has_feedback

    assert not has_feedback("user_3") and results(paired)["user_2"].reasons == [REGROUPED]
    assert accept(paired, "ps1", "user_2") == accept(paired, "ps1", "user_3") == 1
    assert has_feedback("user_3") and not has_feedback("user_2")
    assert (results(paired)["user_2"].status, results(paired)["user_2"].reasons) == ("missing", [])
