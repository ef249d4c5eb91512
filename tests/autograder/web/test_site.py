"""`mlcourse serve`, as a real process over a real gradebook."""

import contextlib
import json
import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import httpx
import pytest
from fastapi.testclient import TestClient
from playwright.sync_api import expect

from autograder.cli.demo.students import answer
from autograder.collect.collect import add_roster, collect
from autograder.engine.repair.find import find
from autograder.errors import UserError
from autograder.grading.batch import grade
from autograder.lms.from_site import unzipped
from autograder.marking.deadlines import extend, set_due
from autograder.model import Receipt, ReceiptLine
from autograder.release.publish import release
from autograder.reports.receipt import as_text
from autograder.store.folder import CONFIG, Course
from autograder.store.gradebook import open_gradebook
from autograder.store.hand_ins import Inbox
from autograder.store.masters import load_notebooks
from autograder.store.tokens import Tokens
from autograder.times import now
from autograder.web.serve import site_app
from autograder.web.students.office import Office
from benchmarks.server import serving_site
from course import hand_in as hand_in_from_notebook
from course.disk import read_folder
from tests.courses import (
    RIGHT,
    asserts,
    function,
    hand_in,
    plain_course,
    released,
    results,
    write_master,
)
from tests.downloads import Pupil, download, saved, sheet, zipped

STUDENTS = ["ann", "bob", "cat", "../é"]
LATER = timedelta(seconds=5)


def make_course(root, cells=None, settings=""):
    course = plain_course(root, cells, f"c.Late.percent_per_day = 10\n{settings}")
    release(course)
    with open_gradebook(course) as gradebook:
        for student in STUDENTS[:3]:
            gradebook.add_student(student)
    tokens = Tokens(course).issue("students", STUDENTS, ())
    return course, tokens | Tokens(course).issue("staff", ["ta"], ())


@pytest.fixture(scope="module")
def light_course(tmp_path_factory):
    return make_course(tmp_path_factory.mktemp("light"))


@pytest.fixture
def new_course(light_course, tmp_path):
    def copy(settings=""):
        course, tokens = light_course
        root = shutil.copytree(course.root, tmp_path / "course")
        with (root / CONFIG).open("a") as config:
            config.write(settings)
        return Course.open(root), dict(tokens)

    return copy


@pytest.fixture(scope="module")
def site(tmp_path_factory, master):
    course, tokens = make_course(tmp_path_factory.mktemp("site"), master(), "c.Execute.timeout = 1")
    with serving_site(course.root) as server:
        yield course, tokens, server.url


def notebook(course, **changes):
    blank = json.loads((course.path("release", "ps1") / "ps1.ipynb").read_bytes())
    return json.dumps(answer(blank, RIGHT | {"why": "Because."} | changes)).encode()


def post(url, token, content, name="ps1"):
    signed = {"Authorization": f"Bearer {token}"}
    return httpx.post(f"{url}/api/hand-in/{name}", content=content, headers=signed, timeout=60)


def test_a_receipt_tells_of_the_visible_checks_and_of_nothing_hidden(site, tmp_path, capsys):
    course, tokens, url = site
    spy = "def square(x):\n    assert x == 2, f'saw {x}'\n    return 4"
    sources = {"square": spy, "area": "def area(r): return 1", "why": "YOUR ANSWER HERE"}
    sources["total"] = "import helper, absent"
    (tmp_path / "helper.py").write_text("")
    (tmp_path / "ps1.ipynb").write_bytes(notebook(course, **sources))
    hand_in_from_notebook(tmp_path / "ps1.ipynb", f"“{url}/”", tokens["bob"])
    said = capsys.readouterr().out
    assert "Likely score: 2 of 9 automatic points; 5 more are marked by a person." in said
    assert "imports absent" in said and "Signs: not answered" in said and "7331" not in said
    assert "NameError" not in said
    with pytest.raises(ValueError, match="personal token"):
        hand_in_from_notebook(tmp_path / "ps1.ipynb", url, "mistyped")
    said = post(url, tokens["bob"], notebook(course, square="", area="", total="")).json()
    assert "An earlier attempt had a likely score of 2," in said["message"]
    said = post(url, tokens["bob"], b"%PDF").json()["message"]
    assert said.startswith("✗") and "can't be graded: what you sent is a PDF" in said
    home = httpx.get(url, cookies={"mlcourse_token": tokens["bob"]})
    assert "Your last upload can't be graded" in home.text
    assert post(url, tokens["bob"], b" ").status_code == 400
    signed = {"mlcourse_token": tokens["bob"]}
    again = httpx.post(f"{url}/assignment?name=ps1", files={"file": b" "}, cookies=signed)
    assert again.status_code == 400 and "is empty" in again.text and 'type="file"' in again.text
    assert post(url, tokens["bob"], b"{}", "ps2").status_code == 404
    assert post(url, tokens["bob"], bytes(26_000_000)).status_code == 413


def test_slow_work_gets_its_receipt_later(site):
    course, tokens, url = site
    slow = "import time\ntime.sleep(0.8)\n" + RIGHT["square"]
    first = post(url, tokens["cat"], notebook(course, square=slow)).json()
    assert first["likely_points"] is None and "still running" in first["message"]
    (upload,) = Inbox(course, "ps1").of("cat")
    deadline = time.monotonic() + 60
    while upload.receipt().provisional and time.monotonic() < deadline:
        time.sleep(0.1)
    assert upload.receipt().likely == 9


def test_from_handing_in_to_another_look(site, browser):
    course, tokens, url = site

    def signed_in(who):
        page = browser.new_context(viewport={"width": 390 if who == "ann" else 1280, "height": 800})
        page = page.new_page()
        page.goto(url)
        page.get_by_label("token").fill(tokens[who])
        page.get_by_role("button", name="Sign in").click()
        return page

    def mark(*keys):
        ta.goto(f"{url}/mark/question?assignment=ps1&question=ps1/why")
        ta.get_by_role("link", name="ann", exact=True).click()
        ta.wait_for_load_state()
        for key in keys:
            ta.keyboard.type(key)
        ta.keyboard.press("Enter")
        expect(ta.locator("header")).to_contain_text("Saved")

    ann, ta = signed_in("ann"), signed_in("ta")
    ann.get_by_role("link", name="ps1").click()
    file = {"name": "ps1 (1).ipynb", "mimeType": "text/plain", "buffer": notebook(course)}
    ann.get_by_label("Your saved notebook").set_input_files(file)
    ann.get_by_role("button", name="Hand in").click()
    expect(ann.get_by_role("status")).to_contain_text("Likely score: 9 of 9", timeout=40_000)
    assert ann.evaluate("document.documentElement.scrollWidth") <= 390
    assert results(course)["ann"].status == "not_graded"
    grade(course, "ps1", students=["ann"])
    ta.context.add_cookies([{"name": "mlcourse_names", "value": "shown", "url": url}])
    mark("1")
    assert ann.goto(f"{url}/feedback?name=ps1").status == 404
    Inbox(course, "ps1").release_feedback(True)
    ann.reload()
    assert post(url, tokens["ann"], notebook(course, why="Better.")).status_code == 400
    ann.get_by_role("combobox").select_option(label="Signs")
    ann.get_by_label("What was overlooked").fill("<b>Zero</b> is covered.")
    ann.get_by_role("button", name="Ask").click()
    expect(ann.locator("#again")).to_contain_text("<b>Zero</b> is covered.")
    assert results(course)["ann"].status == "needs_review"
    mark("2", "c", "You are right.")
    ann.reload()
    expect(ann.locator("#again")).to_contain_text("went from 3 to 5. You are right.")
    assert (results(course)["ann"].status, results(course)["ann"].score) == ("graded", 14)
    extend(course, "ps1", "ann", "2999-01-01 12:00 UTC")
    assert ann.reload().status == 404
    assert post(url, tokens["ann"], notebook(course, why="Better.")).status_code == 201


def test_no_token_reaches_anothers_pages_and_nothing_runs_unconfined(
    new_course, tmp_path, monkeypatch
):
    monkeypatch.setattr("autograder.grading.receipts.cannot_confine", lambda: "no Landlock")
    course, tokens = new_course()
    work = notebook(course, square=f"open({str(tmp_path / 'ran')!r}, 'w')  # Bob's secret")
    query = "?name=ps1&number=1&assignment=ps1&student=bob&question=ps1/test_area"
    with open_gradebook(course) as gradebook, TestClient(app := site_app(course, gradebook)) as web:

        def ask(who, method, path, **options):
            signed = {"Authorization": f"Bearer {tokens.get(who, who)}"}
            return web.request(method, path + query, headers=signed, **options)

        assert "was not run" in ask("bob", "POST", "/api/hand-in/ps1", content=work).text
        assert ask("bob", "GET", "/download").content == work and not (tmp_path / "ran").exists()
        assert ask("../é", "POST", "/api/hand-in/ps1", content=work).status_code == 201
        assert Inbox(course, "ps1").students() == ["../é", "bob"]
        old, tokens["cat"] = (
            tokens["cat"],
            Tokens(course).issue("students", STUDENTS, ["cat"])["cat"],
        )
        marking, students = app.routes
        for mount, outsiders in [(marking, ["ann", "x", old]), (students, ["ta", "x", old])]:
            for route in mount.routes:
                if route.name == "add_slash":
                    continue
                (method,), path = route.methods, mount.path + route.path.replace("{name}", "ps1")
                assert "secret" not in ask("ann", method, path).text
                for who in outsiders if path not in ("/", "/sign-in", "/sign-out") else ():
                    assert ask(who, method, path).status_code in (401, 403), (who, path)
        assert ask("ta", "GET", "/mark/assignment").status_code == 200
        assert [ask(who, "GET", "/mark").status_code for who in ("ta", "ann")] == [200, 403]
        assert ask("ann", "GET", "/competition/unknown").status_code == 404
        assert "Nothing was saved" in ask(old, "POST", "/assignment", files={"file": work}).text
        foreign = {"Cookie": f"mlcourse_token={tokens['cat']}", "Sec-Fetch-Site": "same-site"}
        assert web.post("/api/hand-in/ps1", content=work, headers=foreign).status_code == 401
        codes = [
            ask("cat", "POST", "/api/hand-in/ps1", content=work).status_code for _ in range(11)
        ]
        assert codes == [201] * 10 + [429] and len(Inbox(course, "ps1").of("cat")) == 1


def test_every_acknowledged_hand_in_survives_a_kill(new_course):
    course, tokens = new_course()
    work, acknowledged = notebook(course), []

    def keep_handing_in(student):
        with contextlib.suppress(httpx.TransportError):
            for number in range(10):
                content, signed = work + b" " * number, {"mlcourse_token": tokens[student]}
                address, files = f"{server.url}/assignment?name=ps1", {"file": content}
                assert httpx.post(address, files=files, cookies=signed, timeout=60).is_redirect
                acknowledged.append((student, content))

    with serving_site(course.root) as server, ThreadPoolExecutor() as pool:
        jobs = [pool.submit(keep_handing_in, student) for student in STUDENTS[:3]]
        while len(acknowledged) < 9 and not any(job.done() for job in jobs):
            time.sleep(0.001)
        server.process.kill()
    assert [job.exception() for job in jobs] == [None] * 3 and 9 <= len(acknowledged) < 30
    for student, content in acknowledged:
        assert content in [upload.path.read_bytes() for upload in Inbox(course, "ps1").of(student)]
    grade(course, "ps1")
    assert {results(course)[student].score for student, _ in acknowledged} == {9}


def test_a_blank_download_replaces_no_work(new_course):
    course, _ = new_course()
    blank = (course.path("release", "ps1") / "ps1.ipynb").read_bytes()
    resaved, kit = json.dumps(json.loads(blank)).encode(), (course.root / "kit.zip").read_bytes()
    with open_gradebook(course) as gradebook:
        office = Office(course, gradebook)
        office.hand_in("ps1", "ann", blank, now())  # there is nothing to replace yet
        office.hand_in("ps1", "ann", notebook(course), now())
        for content in (resaved, zipped({"ps1.ipynb": blank}), kit):
            with pytest.raises(UserError, match="with no answers"):
                office.hand_in("ps1", "ann", content, now())
        office.hand_in("ps1", "ann", zipped({"ps1.ipynb": blank, "work.py": b"x = 1"}), now())
    assert len(Inbox(course, "ps1").of("ann")) == 3


def test_a_zip_of_the_whole_kit_counts_as_its_notebook_alone(light_course):
    course, _ = light_course
    masters = load_notebooks(course, "ps1")
    before = notebook(course, area="area = None")
    kit = read_folder(course.root / "kit") | {
        "ps1/ps1.ipynb": notebook(course),
        "start.ipynb": b'{"cells": []}',
        "backups/2027-01-04-1.zip": zipped({"ps1/ps1.ipynb": before}),
        "ps1/.ipynb_checkpoints/ps1-checkpoint.ipynb": before,
    }
    upload = zipped({f"kit/{path}": data for path, data in kit.items()})
    copy = find(unzipped(upload), masters)[0]["ps1"]
    assert (copy.path, copy.guess, copy.documents) == ("ps1/ps1.ipynb", None, [])
    own = {"README.md": b"Why? Because.", "why.pdf": b"%PDF"}
    assert set(find(kit | own, masters)[0]["ps1"].documents) == set(own)
    assert find({"ps1/old.ipynb": before} | kit, masters)[0]["ps1"].path == "ps1/ps1.ipynb"


def test_a_receipt_gives_one_line_to_what_is_not_begun_and_names_a_damaged_zip():
    line = ReceiptLine("Votes", 7, "fails", report="○ vote: not solved yet.")
    assert as_text(Receipt([line])).startswith("○ Votes: not solved, 0 / 7\nOnly the visible")
    damaged = find(unzipped(zipped({"ps1.ipynb": b"{}"})[:-30]), {})[1][0]
    assert "the zip won't open (damaged)" in as_text(Receipt(refusal=damaged))


def test_which_attempt_counts(new_course, tmp_path):
    course, _ = new_course()
    inbox, right = Inbox(course, "ps1"), notebook(course)
    wrong, due = notebook(course, area="area = None"), now().replace(microsecond=0) - 10 * LATER
    set_due(course, "ps1", f"{due:%Y-%m-%d %H:%M:%S} UTC")
    inbox.add("ann", due - LATER, right)
    inbox.add("ann", due + LATER, b"%PDF")
    inbox.add("bob", due - LATER, wrong)
    backdated = {"ps1/ps1.ipynb": right, "ps1/timestamp.txt": "2020-01-01 00:00:00 UTC"}
    inbox.add("bob", due + LATER, zipped(backdated))
    hand_in(course, "cat", {"ps1.ipynb": right, "timestamp.txt": f"{due}".encode()})
    inbox.add("cat", due - LATER, wrong)
    grade(course, "ps1")
    assert {s: r.score for s, r in results(course).items()} == {"ann": 9, "bob": 8.1, "cat": 9}

    by_lms = zipped({"ann/ps1.ipynb": wrong, "bob/ps1.ipynb": right})
    collect(course, "ps1", saved(tmp_path / "canvas.zip", by_lms))
    assert grade(course, "ps1").graded == []
    ann, bob, _ = results(course).values()
    assert (ann.score, bob.status) == (9, "graded") and "another route" in ann.reasons[0]


@pytest.mark.parametrize("graded_between", [False, True])
def test_of_two_routes_a_wrong_file_or_a_late_copy_never_counts(
    new_course, tmp_path, graded_between
):
    course, _ = new_course("c.Late.timezone = 'UTC'")
    set_due(course, "ps1", "2020-03-06 12:00")
    right, other = notebook(course), b'{"cells": [], "nbformat": 4}'
    early, late = datetime(2020, 3, 5), datetime(2020, 3, 7)
    blank = (course.path("release", "ps1") / "ps1.ipynb").read_bytes()
    sent = [
        (b"%PDF", right, early),
        (right, other, late),
        (right, right, late),
        (blank, right, early),
    ]
    pupils = [
        Pupil(n, files={"ps1.ipynb": by_lms}, time=time) for n, (_, by_lms, time) in enumerate(sent)
    ]
    add_roster(course, sheet(tmp_path, "brightspace", pupils), {})
    for pupil, (on_site, _, _) in zip(pupils, sent, strict=True):
        Inbox(course, "ps1").add(pupil.login, datetime(2020, 3, 6, tzinfo=UTC), on_site)
    if graded_between:
        grade(course, "ps1")
    collect(course, "ps1", download(tmp_path, "brightspace", pupils))
    grade(course, "ps1")
    assert [results(course)[pupil.login].score for pupil in pupils] == [9, 9, 9, 9]


def test_a_zip_that_cannot_be_opened_is_reported_with_its_cause(new_course, tmp_path):
    course, _ = new_course()
    whole = zipped({"ps1.ipynb": notebook(course), "helper.py": b""})
    locked = bytearray(whole)
    locked[whole.index(b"PK\x01\x02") + 8] |= 1  # the notebook's flag for a password
    for student, content in {"ann": whole[:-50], "bob": bytes(locked)}.items():
        Inbox(course, "ps1").add(student, now(), content)
    by_lms = zipped({"cat.zip": whole[:-50]})
    collect(course, "ps1", saved(tmp_path / "download.zip", by_lms))
    grade(course, "ps1")
    ann, bob, cat = ("; ".join(standing.reasons) for standing in results(course).values())
    assert "damaged" in ann and "password" in bob and "damaged" in cat
    assert (course.path("submitted", "ps1", "cat") / "cat (damaged).zip").read_bytes() == whole[
        :-50
    ]


def test_nobody_hands_in_after_reading_their_feedback(new_course):
    course, _ = new_course("c.Late.grace_minutes = 10")
    Inbox(course, "ps1").add("ann", now() - timedelta(days=1), notebook(course))
    Inbox(course, "ps1").release_feedback(True)
    grade(course, "ps1")
    with open_gradebook(course) as gradebook:
        office = Office(course, gradebook)
        for minutes_ago, is_out in [(5, False), (15, True)]:
            set_due(course, "ps1", f"{now() - timedelta(minutes=minutes_ago):%Y-%m-%d %H:%M} UTC")
            assert office.status("ps1", "ann").has_feedback == is_out
        write_master(course, [function("f", "", "return 1"), asserts("t", 1, "assert f()")], "new")
        Inbox(course, "ps1").add("bob", now(), notebook(course))
        grade(course, "ps1", students=["bob"])
        assert not office.status("ps1", "ann").has_feedback
        with pytest.raises(UserError, match="can't be handed in again"):
            office.hand_in("ps1", "ann", notebook(course, why="Better."), now())


def test_uploads_and_token_follow_an_id_that_is_joined_to_another(new_course, tmp_path):
    course, _ = new_course()
    class_list = sheet(tmp_path, "canvas", [Pupil(1)])
    add_roster(course, class_list, {})
    token = Tokens(course).issue("students", ["user_1"], ())["user_1"]
    Inbox(course, "ps1").add("user_1", now(), notebook(course))
    with open_gradebook(course) as gradebook:
        gradebook.add_student("dan")
    add_roster(course, class_list, {"user_1": "dan"})
    grade(course, "ps1")
    assert results(course)["dan"].score == 9 and "user_1" not in results(course)
    assert Tokens(course).holder(token).name == "dan"


def test_notebooks_of_one_assignment_may_come_one_by_one(new_course):
    course, _ = new_course()
    write_master(course, [function("f", "", "return 1"), asserts("t", 1, "assert f()")], "second")
    second = answer(released(course, notebook="second"), {"f": "def f(): return 1"})
    Inbox(course, "ps1").add("ann", now() - LATER, notebook(course))
    Inbox(course, "ps1").add("ann", now(), json.dumps(second).encode())
    grade(course, "ps1")
    assert (results(course)["ann"].status, results(course)["ann"].score) == ("graded", 10)
