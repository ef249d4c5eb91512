"""`init --from`, starting from the course that version 0.1.0 made."""

import re
import shutil
from pathlib import Path

import numpy as np
import pytest

from autograder.errors import UserError
from autograder.model import RubricItem
from autograder.release.init import init
from autograder.release.publish import release
from autograder.store.book import open_book
from autograder.store.competitions import Competition, carry_on
from autograder.store.folder import Course
from autograder.store.rubrics import load_rubrics, save_rubric
from course.disk import read_folder


@pytest.fixture
def old(tmp_path):
    shutil.unpack_archive(Path(__file__).parents[1] / "store/released/0.1.0.zip", tmp_path)
    return Course.open(tmp_path / "course")


def parts(competition):
    """The labelled rows of each part, in no order. A test row also says whether it is public."""
    solution = np.loadtxt(competition.solution_file, str, delimiter=",", skiprows=1)
    test = np.load(competition.student_files / "test.npz")
    assert test["ids"].tolist() == solution[:, 0].astype(int).tolist()
    train, unseen = competition.train(), competition.unseen()
    labelled = [(train.X, train.y), (test["X"], solution[:, 1:]), (unseen.X, unseen.y)]
    return [
        sorted((row.tobytes(), label) for row, label in zip(X, y.tolist(), strict=True))
        for X, y in labelled
    ]


def test_nothing_of_a_student_or_a_secret_comes_along(old, tmp_path):
    with (old.root / "nbgrader_config.py").open("a") as config:
        config.write(
            f"c.CourseDirectory.root = {str(old.root)!r}\n"
            f"c.NbGrader.db_url = 'sqlite:///{old.root}/gradebook.db'\n"
            "c.CourseDirectory.student_id_exclude = 's4'  # Family504 has left\n"
            "c.CourseDirectory.ignore.append('secret_*')\n"
        )
    (old.root / "source/hw2/secret_plan.txt").write_text("mine")
    before, notes = read_folder(old.root), []
    new = init(tmp_path / "next", old.root, notes.append)
    assert read_folder(old.root) == before
    files = read_folder(new.root)
    traces = [rb"\bs[1-6]\b", b"Family50", b"Well put", before[".mlcourse/seed"], bytes(old.root)]
    for name, content in files.items():
        assert not re.search(r"hidden|cases/|leaderboard|tokens|gradebook", name)
        if not name.endswith(".npz"):
            assert not re.search(b"|".join(traces), name.encode() + b" " + content), name
    for name in ("source/hw2/hw2.ipynb", "source/hw2/secret_plan.txt", "exercises/hw2.py"):
        assert files[name] == before[name]
    assert new.db_file == tmp_path / "next/gradebook.db"
    assert new.config.Late.percent_per_day == 10
    assert b"every setting.\n# c.Limits.exercise_seconds" in files["nbgrader_config.py"]
    assert files["nbgrader_config.py"].count(b"percent_per_day") == 1
    assert new.ignores("secret_plan.txt")
    assert "c.CourseDirectory.student_id_exclude" in notes[0]


def test_rubrics_and_rows_stay_and_cases_and_ids_are_drawn_again(old, tmp_path):
    last, rubric = Competition.open(old, "small"), [RubricItem(1, "Names the cause", 3)]
    shutil.copytree(last.student_files, old.root / "source/hw2/data")
    with open_book(old, "hw2") as book, book.editing() as works:
        why = next(question for question in book.questions if question.name == "why")
        save_rubric(book, works, why, rubric, "a TA")
    new = init(tmp_path / "next", old.root)
    release(new, ["hw2"])
    with open_book(new, "hw2") as book:
        assert load_rubrics(book) == {why.key: rubric}
        assert book.students() == []
    hidden = ".mlcourse/hidden/hw2/rmse.json"
    assert (new.root / hidden).read_bytes() != (old.root / hidden).read_bytes()
    this = Competition.open(new, "small")
    assert parts(this) == parts(last)
    given, were = (np.load(each.student_files / "test.npz") for each in (this, last))
    assert not np.array_equal(given["ids"], were["ids"])
    assert not np.array_equal(given["X"], were["X"])
    assert read_folder(new.root / "kit/hw2/data") == read_folder(this.student_files)
    shutil.copytree(last.student_files, new.root / "source/hw2/data", dirs_exist_ok=True)
    with pytest.raises(UserError, match="another draw"):
        release(new, ["hw2"])


def test_last_years_kit_labels_no_test_row_of_a_built_in_competition(original, tmp_path):
    new = Course(tmp_path, original.config)
    (new.private / "seed").write_text("next year's")
    last = Competition.open(original, "ames")
    assert parts(carry_on(last, new)) == parts(last)


def test_a_failed_start_leaves_no_course(old, tmp_path):
    with pytest.raises(UserError, match="inside last year's"):
        init(old.root / "next", old.root)
    (old.root / "gradebook.db").write_bytes(b"damaged" * 100)
    with pytest.raises(UserError, match="gradebook can't be used"):
        init(tmp_path / "next", old.root)
    assert not any((tmp_path / "next").iterdir())
