"""Feedback goes back through nbgrader's own exchange."""

from nbgrader.coursedir import CourseDirectory
from nbgrader.exchange.default import ExchangeFetchFeedback, ExchangeReleaseFeedback

from autograder.cli.demo.students import answer
from autograder.grading.batch import grade
from autograder.reports.feedback import in_words, write_feedback
from autograder.store.book import standings
from course.disk import write_files
from tests.courses import RIGHT, as_files, essay, hand_in, plain_course, released, write_master


def test_each_notebook_that_was_sent_finds_its_page(tmp_path):
    course = plain_course(tmp_path / "course")
    write_master(course, [essay("why", 1)], "essay")
    notebooks = {
        "ps1-final.ipynb": answer(released(course), RIGHT),
        "essay.ipynb": released(course, notebook="essay"),
    }
    time = "2027-01-30 20:30:10.000000 UTC"
    sent = as_files(notebooks | {"timestamp.txt": time.encode(), "submission_secret.txt": b"s3"})
    hand_in(course, "by_exchange", sent)
    hand_in(course, "by_mail", notebooks)
    write_files(tmp_path / f"cache/ml/by_exchange+ps1+{time}", sent)
    grade(course, "ps1")
    page, other = write_feedback(course, "ps1")
    said = in_words("ps1", [page], standings(course, "ps1"))
    assert said.startswith("Wrote 1 page, ") and "Not final yet: 2." in said
    outdated = other.rename(other.with_name("former name.html"))
    own = other.with_name("from the TA.html")
    own.write_text("<title>Well done</title>")
    write_feedback(course, "ps1")
    assert own.exists() and not outdated.exists()

    (tmp_path / "exchange").mkdir()
    places = {"root": str(tmp_path / "exchange"), "cache": str(tmp_path / "cache")}
    folders = CourseDirectory(root=str(course.root), course_id="ml", assignment_id="ps1")
    ExchangeReleaseFeedback(coursedir=folders, **places).start()
    home = tmp_path / "home"
    ExchangeFetchFeedback(coursedir=folders, assignment_dir=str(home), **places).start()
    fetched = {path.name: path.read_bytes() for path in home.rglob("*.html")}
    assert fetched == dict.fromkeys(["ps1-final.html", "essay.html"], page.read_bytes())
