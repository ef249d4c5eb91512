"""The marking pages over a real gradebook, through their forms."""

import json
from urllib.parse import urlencode

import pytest
from bs4 import BeautifulSoup
from fastapi.testclient import TestClient
from nbformat.v4 import new_markdown_cell
from nbgrader.api import Gradebook

from autograder.cli.demo.students import answer
from autograder.grading.batch import grade
from autograder.marking.deadlines import set_due
from autograder.marking.desk import Desk, alias_of
from autograder.store.folder import Course
from autograder.store.gradebook import open_gradebook
from autograder.web.marking.local import local_app
from tests.courses import (
    RIGHT,
    command,
    hand_in,
    light_cells,
    plain_course,
    released,
    results,
    role,
    scores,
    write_master,
)


class Marker:
    def __init__(self, app, name):
        self.web = TestClient(app, cookies={"mlcourse_name": name})
        self.web.get("/?secret=s")

    def look(self, response):
        self.status, self.url = response.status_code, response.url
        self.page = BeautifulSoup(response.text, "html.parser")
        self.text = " ".join(self.page.body.text.split())
        return self

    def get(self, page, **query):
        return self.look(self.web.get(f"/{page}?{urlencode({'assignment': 'ps1'} | query)}"))

    def open(self, student, question="why"):
        return self.get("answer", question=f"ps1/{question}", work=alias_of("ps1", student))

    def send(self, selector="#mark", **changes):
        """The form as a browser would send it, with these fields changed."""
        form, fields = self.page.select_one(selector), {}
        for field in form.select("input:not([type=checkbox]), input[checked], textarea"):
            fields.setdefault(field["name"], []).append(field.get("value", field.text or "on"))
        return self.look(self.web.post(f"/{form['action']}", data=fields | changes))

    def rubric(self, *items):
        texts, points = zip(*items, strict=True)
        return self.send("#rubric form", text=list(texts), points=list(points))


@pytest.fixture
def app(course):
    with open_gradebook(course) as gradebook:
        yield local_app(Desk(course, gradebook), "s", "mark")


@pytest.fixture
def ta(app):
    return Marker(app, "first")


def why(course, student):
    return results(course)[student].questions[-1]


def test_only_the_secret_link_gets_in(app, ta):
    stranger = TestClient(app)
    for route in app.routes:
        for method in route.methods:
            assert stranger.request(method, f"{route.path}?secret=é").status_code == 403
    assert ta.web.post("/answer", headers={"Sec-Fetch-Site": "same-site"}).status_code == 403
    for destination, status in [("document", 200), ("image", 403)]:
        elsewhere = {"Sec-Fetch-Site": "same-site", "Sec-Fetch-Dest": destination}
        assert ta.web.get("/next?assignment=ps1", headers=elsewhere).status_code == status
    assert ta.web.post("/answer", content=b"a" * 2**21).status_code == 413
    work = alias_of("ps1", "ann")
    assert ta.get("file", work=work, name="../../../gradebook.db").status == 400
    assert ta.get("answer", question="ps1/gone", work=work).status == 400


def test_one_screen_has_all_but_the_name(ta):
    ta.open("ann")
    for part in ("Signs", "Why is it so?", "Because", "Covers zero", "never negative"):
        assert part in ta.text
    assert ta.page.select(".answer math msup") and "ann" not in f"{ta.url} {ta.text}".split()
    ta.web.cookies["mlcourse_names"] = "shown"
    assert "ann" in ta.open("ann").text.split()


def test_a_mark_and_its_comment_are_in_nbgraders_gradebook(course, ta):
    ta.open("cat").send(item=[1], comment="And zero?")
    with Gradebook(course.db_url) as gradebook:
        row = gradebook.find_grade("why", "ps1", "ps1", "cat")
        assert (row.score, row.needs_manual_grade) == (3, False)
        assert gradebook.find_comment("why", "ps1", "ps1", "cat").comment == "And zero?"
    assert ta.open("ann").page.select_one("#offered").text == "And zero?"


def test_a_score_that_is_out_of_range_or_unclear_is_refused(course, ta):
    for typed in ["5.5", "-1", "nan", "1,000", "3 5", "1e0", ""]:
        ta.open("cat").send(score=typed, comment="Kept.")
        assert ta.status == 400 and ta.page.textarea.text.strip() == "Kept.", typed
        assert why(course, "cat").score is None, typed
    ta.send(score=" 3,5")
    assert why(course, "cat").score == 3.5


def test_an_items_points_change_for_everyone_who_has_it(course, ta):
    ta.open("ann").send(item=[1, 2])
    ta.open("cat").send(item=[1], score="2.5")
    ta.open("eve").send(score="3")
    ta.open("bob").rubric(("Positive", "2"), ("Covers zero", "2"), ("Unclear", "-0,5"))
    assert [why(course, s).score for s in ("ann", "cat", "eve")] == [4, 1.5, 3]
    assert "Set its points to 0" in ta.rubric(("", ""), ("Zero", "2"), ("U", "0"), ("", "")).text
    assert "adds points up" in ta.rubric(("P", "0"), ("Z", "0"), ("U", "-1"), ("", "")).text
    assert "first changed the rubric: 5 → 4" in ta.open("ann").text


def test_the_masters_rubric_is_followed_and_a_markers_item_stays(course, ta, master):
    ta.open("ann").rubric(("Positive", "3"), ("Covers zero", "2"), ("Unclear", "-1"))
    ta.send(item=[2, 3])
    model = "Yes.\n\n**Rubric**\n\n1. Covers zero too (4 points)\n2. (1) Is brief"
    write_master(course, master(model))
    assert "1 scores" in grade(course, "ps1").notes[0] and why(course, "ann").score == 3
    items = [item.span.text for item in ta.open("ann").page.select(".item")]
    assert items == ["Covers zero too", "Unclear", "Is brief", "None of these"]


def test_a_rubric_of_deductions_starts_from_full_marks(course, ta):
    ta.open("cat", "test_area").rubric(("Rounds too early", "-1"))
    ta.send(item=[1], comment="See the notes.")
    assert scores(results(course)["cat"])["test_area"] == 2
    assert results(course)["cat"].comments == {"ps1/area": "See the notes."}
    ta.open("cat", "test_area").send(action="take back")
    assert scores(results(course)["cat"])["test_area"] == 3


def test_a_bonus_item_in_the_masters_deductions_takes_no_points_away(course, ta, master):
    write_master(course, master("Yes.\n\nRubric:\n- -1: Forgets zero"))
    ta.open("cat").send(item=[3])
    assert why(course, "cat").score == 4
    write_master(course, master("Yes.\n\nRubric:\n- -1: Forgets zero\n- 1: Is elegant"))
    ta.open("cat").send(comment="Saved again.")
    assert why(course, "cat").score == 4


def test_no_points_does_not_become_full_marks_behind_a_markers_back(course, app, ta):
    ta.open("cat", "test_area")
    Marker(app, "second").open("dan", "test_area").rubric(("Rounds too early", "-1"))
    assert "now starts from 3" in ta.send(item=[0]).text and ta.status == 400


def test_a_students_picture_is_not_replaced_by_the_masters(course, ta, master):
    write_master(course, master("![](plot.png)"))
    (course.path("source", "ps1") / "plot.png").write_bytes(b"OUR")
    hand_in(course, "cat", answer(released(course), RIGHT | {"why": "![](plot.png)"}))
    hand_in(course, "cat", {"plot.png": b"OWN"})
    grade(course, "ps1")
    model, own = ta.open("cat").page.select("main img")
    assert model["src"].endswith("T1VS") and own["src"].endswith("T1dO")


def test_identical_answers_are_marked_together_unless_one_has_changed(course, ta):
    ta.get("next", question="ps1/why")
    assert "And 1 more with the same answer" in ta.open("bob").text
    ta.send(item=[1])
    assert [why(course, student).score for student in ("bob", "dan", "cat")] == [3, 3, None]

    for student in ("bob", "dan"):
        ta.open(student).send(action="take back")
    ta.get("next", question="ps1/why").open("bob")
    hand_in(course, "dan", answer(released(course), RIGHT | {"why": "Other words."}))
    grade(course, "ps1")
    assert "1 had changed" in ta.send(item=[1]).text and why(course, "dan").score is None


def test_a_slip_is_corrected_for_all_who_were_marked_together(course, ta):
    assert "Saved 3 for 2 answers" in ta.open("bob").send(item=[1], comment="A slip.").text
    ta.open("cat").rubric(("Positive", "2.5"), ("Covers zero", "2"), ("", ""))
    assert "And 1 more marked together" in ta.open("dan").text
    ta.send(item=[2], comment="")
    bob = results(course)["bob"]
    assert bob.questions[-1].score == 2 and not bob.comments
    assert "Taken back for 2" in ta.open("bob").send(action="take back").text
    assert "5 left" in ta.text and "And 1 more with the same answer" in ta.text
    ta.send(item=[1], together="off").open("dan").send(item=[1])
    assert "more marked together" not in ta.open("bob").text


def test_a_marker_is_told_of_a_colleague_and_of_a_new_answer(course, app, ta):
    assert "Another marker" not in ta.open("cat").text
    assert "Another marker has this" in Marker(app, "second").open("cat").text
    hand_in(course, "cat", answer(released(course), RIGHT | {"why": "Other words."}))
    grade(course, "ps1")
    assert "handed in another answer" in ta.send(item=[1]).text and "Other words." in ta.text
    assert why(course, "cat").score is None


def test_a_mark_for_one_of_those_who_shared_a_doubt_moves_no_other(course, ta):
    ta.get("next").send(action="accept", together="on")
    assert "more marked together" in ta.open("bob", "test_total").text
    ta.send(score="1")
    earned = {student: scores(s)["test_total"] for student, s in results(course).items()}
    assert [student for student, score in earned.items() if score == 1] == ["bob"]


def test_a_cause_is_shown_with_its_error_and_settled_once(course, ta):
    ta.get("next")
    assert "For review: the code needs" in ta.text and "FileNotFoundError" in ta.text
    ta.send(action="accept", together="on")
    assert not any(q.doubt for s in results(course).values() for q in s.questions)
    assert scores(results(course)["bob"])["test_total"] == 0
    assert "This is another question" in ta.text


def test_markers_on_two_servers_are_handed_different_answers(course, ta):
    with open_gradebook(course) as gradebook:
        other = Marker(local_app(Desk(course, gradebook), "s", "mark"), "second")
        handed = []
        for marker in (ta, other):
            marker.get("next", question="ps1/why")
        while "question=ps1%2Fwhy" in str(ta.url) + str(other.url):
            for marker in (ta, other):
                if "question=ps1%2Fwhy" in str(marker.url):
                    handed.append(marker.url.params["work"])
                    assert marker.send(item=[1]).status == 200
    assert len(handed) == len(set(handed)) == 4  # two of the five are identical


def test_a_changed_answer_is_shown_beside_the_one_that_was_marked(course, ta):
    ta.open("cat").send(item=[1], comment="And zero?").open("cat")
    hand_in(course, "cat", answer(released(course), RIGHT | {"why": "Nor is zero negative."}))
    assert "can't be marked now" in ta.send(item=[2]).text
    grade(course, "ps1")
    earlier = ta.open("cat").page.select_one(".earlier").text
    assert "never below zero" in earlier and "3 / 5" in earlier and "Nor is zero" in ta.text
    ta.rubric(("Positive", "2"), ("Covers zero", "2"), ("", ""))
    assert why(course, "cat").doubt == "the answer has changed since it was marked"
    ta.send(action="accept")
    assert (why(course, "cat").score, why(course, "cat").waiting) == (2, False)


def test_a_doubt_on_lateness_is_in_the_queue(course):
    with (course.root / "nbgrader_config.py").open("a") as config:
        config.write("c.Late.percent_per_day = 10\nc.Late.timezone = 'UTC'")
    course = Course.open(course.root)
    set_due(course, "ps1", "2027-01-01")
    hand_in(course, "cat", {"timestamp.txt": b"last week"})
    grade(course, "ps1")
    with open_gradebook(course) as gradebook:
        ta = Marker(local_app(Desk(course, gradebook), "s", "mark"), "first").get("next")
        assert "Was it late?" in ta.text
        assert ta.send("form", ruling="typed", days="two").status == 400
        ta.send("form", ruling="2")
    assert results(course)["cat"].penalty == 1.8


def test_work_that_only_stock_nbgrader_has_graded_can_be_marked(tmp_path, master):
    course = plain_course(tmp_path, master())
    command(course, "nbgrader", "generate_assignment", "ps1")
    blank = json.loads((course.path("release", "ps1") / "ps1.ipynb").read_text())
    hand_in(course, "ann", answer(blank, RIGHT | {"why": "![](plot.png) <i onclick=a>So.</i>"}))
    hand_in(course, "ann", {"plot.png": b"PNG"})
    command(course, "nbgrader", "autograde", "ps1")
    with open_gradebook(course) as gradebook:
        ta = Marker(local_app(Desk(course, gradebook), "s", "mark"), "first").get("next")
        assert ta.page.select_one(".answer img")["src"] == "data:image/png;base64,UE5H"
        assert not ta.page.select("[onclick]")
        assert "Nothing waits" in ta.send(action="full marks").text
        assert "So." in ta.get("notebook", work=alias_of("ps1", "ann")).text
        assert "first" in ta.get("question", question="ps1/why", item=2).page.main.text
    grade(course, "ps1")
    assert (results(course)["ann"].status, results(course)["ann"].score) == ("graded", 14)


def test_a_task_opens_on_what_was_written_below_it(tmp_path):
    task = new_markdown_cell("Prove it.", metadata=role("proof", task=True, locked=True, points=2))
    course = plain_course(tmp_path, [*light_cells(), task])
    notebook = answer(released(course), RIGHT)
    notebook["cells"].append(new_markdown_cell("By induction."))
    hand_in(course, "ann", notebook)
    grade(course, "ps1")
    with open_gradebook(course) as gradebook:
        ta = Marker(local_app(Desk(course, gradebook), "s", "mark"), "first").open("ann", "proof")
    assert ta.page.select_one(".answer > :is(.prose, pre)").text.strip() == "By induction."
    assert "def area" in ta.page.select_one(".answer details:not([open])").text
