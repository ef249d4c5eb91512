"""Withdrawing, renaming, ordering and correcting what students already hold."""

import json
import shutil

import pytest
from nbformat.v4 import new_markdown_cell

from autograder.errors import UserError
from autograder.release.publish import release, withdraw
from autograder.site.sources import released_notebooks
from autograder.store.book import open_book
from autograder.store.folder import Course
from autograder.store.released import unzipped_kit
from course.disk import read_folder
from course.updating.update import update
from tests.courses import asserts, essay, function, index, light_cells, plain_course, write_master


@pytest.fixture(autouse=True)
def unproved(monkeypatch):
    """Grading the solution is slow, and test_release.py covers it."""
    monkeypatch.setattr("autograder.release.publish.prove", lambda *_: [])


@pytest.fixture
def course(tmp_path):
    course = plain_course(tmp_path / "course", [new_markdown_cell("# A lecture")])
    course.path("source", "ps1").rename(course.path("source", "lecture1"))
    write_master(course, light_cells())
    release(course)
    return course


@pytest.fixture
def kit(course, tmp_path):
    """A student's, with an answer and a file of their own."""
    kit = shutil.copytree(course.root / "kit", tmp_path / "mine")
    notebook = json.loads((kit / "ps1/ps1.ipynb").read_bytes())
    notebook["cells"][index(notebook, "square")]["source"] = "def square(x): return x ** 2"
    (kit / "ps1/ps1.ipynb").write_text(json.dumps(notebook))
    (kit / "ps1/notes.txt").write_text("mine")
    return kit


def test_a_withdrawn_assignment_stays_out_until_it_is_named(course, kit):
    work = read_folder(kit / "ps1")
    withdraw(course, ["ps1"])
    assert "ps1 stays withdrawn" in release(course)[-1]
    assert course.assignments("release") == ["lecture1"]
    assert not (course.root / "kit/ps1").exists()
    assert "(ps1/" not in (course.root / "kit/start.ipynb").read_text()
    with open_book(course, "ps1") as book:
        assert len(book.questions) == 3
    said = update(course.root / "kit.zip", kit)
    assert "ps1/ps1.ipynb is no longer in the course. Your copy stays." in said
    assert read_folder(kit / "ps1") == work
    release(course, ["ps1"])
    assert len(release(course)) == 2
    assert (course.root / "kit/ps1/ps1.ipynb").exists()
    for names in ([], ["../source"]):
        with pytest.raises(UserError):
            withdraw(course, names)


@pytest.mark.parametrize("path", ["sums/sums.ipynb", "sums/ps1.ipynb", "ps1/sums.ipynb"])
def test_a_students_work_follows_a_rename(course, kit, path):
    source, folder = course.root / "source", path.partition("/")[0]
    cells = light_cells()
    cells[2].source = "Return the square of any number."
    write_master(course, cells)
    (source / "ps1").rename(source / folder)
    (source / folder / "ps1.ipynb").rename(source / path)
    release(course, [folder])
    assert not (course.root / "kit/ps1/ps1.ipynb").exists()
    assert update(course.root / "kit.zip", kit)[0].startswith(f"ps1/ps1.ipynb is now {path}")
    assert not (kit / "ps1/ps1.ipynb").exists()
    assert (kit / folder / "notes.txt").read_text() == "mine"
    text = (kit / path).read_text()
    assert "x ** 2" in text
    assert "any number" in text
    assert "square of a number" not in text


def test_the_title_and_the_order_are_the_instructors(course):
    def with_settings(text):
        (course.root / "nbgrader_config.py").write_text(text)
        return Course.open(course.root)

    course = with_settings('c.Mlcourse.title = "DS 310"\nc.Mlcourse.order = ["ps1"]')
    release(course)
    assert (course.root / "kit/README.md").read_text().startswith("# DS 310: your kit")
    page = (course.root / "kit/start.ipynb").read_text()
    assert page.index("# DS 310") < page.index("(ps1/") < page.index("(lecture1/")
    assert released_notebooks(course, {})[0].path == "ps1/ps1.ipynb"
    for order in ('"ps1"', '["ps2"]', '["ps1", "ps1"]'):
        with pytest.raises(UserError, match=r"c\.Mlcourse\.order"):
            release(with_settings(f"c.Mlcourse.order = {order}"))


def test_a_damaged_release_is_named_and_a_damaged_kit_is_made_again(course):
    archive = course.root / "kit.zip"
    content = archive.read_bytes()
    archive.write_bytes(content[:200] + bytes(200) + content[400:])
    (course.root / "release/lecture1/ps1.ipynb").write_text('{"cells": [')
    with pytest.raises(UserError, match=r"lecture1/ps1\.ipynb is not a notebook"):
        release(course, ["ps1"])
    release(course, ["lecture1"])
    assert unzipped_kit(archive) == read_folder(course.root / "kit")


def test_a_release_says_what_it_means_for_students_copies(course):
    cells = light_cells()
    cells[3] = function("square", "x, y=0", "return x * x")
    cells[4] = asserts("test_square", 5, "assert square(3) == 9")
    cells[5].source = "Now a circle's area."
    write_master(course, [*cells[:-1], essay("why", 2)])
    assert release(course, ["ps1"])[1].split("\n  ")[1:-1] == [
        "New questions: why.",
        "Questions removed: test_total.",
        "Points: test_square from 2 to 5.",
        "Answer cells that start differently: square.",
        "Visible checks: the cell test_square.",
        "Cells of text or given code: 1 changed, added or removed.",
        "Old copies still grade, by the new tests and points.",
        "But an old copy has no cell in which to answer why.",
        "An answer written for the old square may no longer pass.",
    ]
    assert len(release(course, ["ps1"])) == 1
