"""The wrong download, the wrong folder, or the wrong place to write to."""

import sys
from datetime import datetime

import nbformat
import pytest
from nbformat.v4 import new_notebook

from autograder.cli import main
from autograder.collect.collect import add_roster, collect
from autograder.collect.hand_in import BLANK
from autograder.competition.teams import read_teams
from autograder.errors import UserError
from autograder.grading.batch import grade
from autograder.store.folder import Course
from course.disk import read_folder, write_files
from tests.courses import as_files, essay, released, results
from tests.downloads import Pupil, download, saved, zipped

PS2 = nbformat.writes(new_notebook(cells=[essay("first", 1), essay("second", 1)])).encode()


@pytest.fixture
def run(course, monkeypatch, capsys):
    """What a command says, whether it fails or not."""

    def run(line):
        monkeypatch.setattr(sys, "argv", ["mlcourse", *line.split()])
        with pytest.raises(SystemExit) as stopped:
            main()
        return capsys.readouterr().out + str(stopped.value.code or "")

    monkeypatch.setattr("autograder.cli.start_quickly", lambda: None)
    monkeypatch.chdir(course.root)
    return run


def test_another_assignments_download_replaces_nobodys_work(course, work, tmp_path):
    write_files(course.path("source", "ps2"), {"ps2.ipynb": PS2})
    right, wrong = work[9], {"ps2.ipynb": PS2}

    def take(name, *sent):
        pupils = [Pupil(number, files=files) for number, files in enumerate(sent, 1)]
        return collect(course, name, download(tmp_path, "canvas", pupils)).outcomes

    assert take("ps1", right, right, wrong) == {"new": 3}
    before = read_folder(course.root / "submitted")
    with pytest.raises(UserError, match="are ps2's, not ps1's"):
        take("ps1", wrong, wrong, right)
    assert read_folder(course.root / "submitted") == before
    assert take("ps2", wrong, wrong, right) == {"new": 3}


def test_a_blank_download_over_solved_work_waits_for_a_person(course, work, tmp_path):
    blank = as_files(released(course))
    write_files(course.path("release", "ps1"), blank)
    for first, second in [(work[9], blank), (blank, {"again.ipynb": blank["ps1.ipynb"]})]:
        sent = {f"ann/{name}": data for name, data in first.items()}
        sent |= {f"bob/{name}": data for name, data in second.items()}
        collect(course, "ps1", saved(tmp_path / "sent.zip", zipped(sent)))
    grade(course, "ps1")
    ann, bob = results(course).values()
    assert (ann.status, ann.reasons) == ("needs_review", [BLANK])
    assert (bob.status, bob.score) == ("graded", 0)


@pytest.mark.parametrize("at_once", [True, False])
def test_blank_attempts_in_any_number_and_with_given_files_wait(course, work, tmp_path, at_once):
    blank = as_files(released(course)) | {"numbers.txt": b"1 2 3"}
    write_files(course.path("release", "ps1"), blank)
    resaved = blank | {"ps1.ipynb": blank["ps1.ipynb"] + b"\n"}
    attempts = [
        Pupil(1, files=files, time=datetime(2020, 3, day))
        for day, files in enumerate([work[9], blank, resaved], 1)
    ]
    for sent in [attempts] if at_once else [[attempt] for attempt in attempts]:
        collect(course, "ps1", download(tmp_path, "blackboard", sent))
    grade(course, "ps1")
    assert results(course)["user_1"].reasons == [BLANK]


def test_a_whole_kit_is_collected_without_its_backups(course, work, tmp_path):
    kit = {
        "kit/ps1/ps1.ipynb": work[9]["ps1.ipynb"],
        "kit/backups/2027-01-04-1.zip": zipped(work[6]),
    }
    collect(course, "ps1", saved(tmp_path / "sent.zip", zipped({"ann.zip": zipped(kit)})))
    assert read_folder(course.path("submitted", "ps1", "ann")) == work[9]


def test_a_file_with_nobodys_work_can_be_forgotten_at_one_go(course, run, tmp_path):
    add_roster(course, saved(tmp_path / "class.csv", "id\ns1\n"), {})
    saved(tmp_path / "talks.zip", zipped({"monday.ipynb": b"1", "friday.ipynb": b"2"}))
    said = run("collect ps1 ../talks.zip")
    assert "Nothing was collected" in said
    assert "--ignore talks.zip" in said
    assert "Next" not in said
    assert "--ignore" not in run("collect ps1 ../talks.zip --ignore talks.zip")
    real = saved(tmp_path / "real.zip", zipped({"s1.ipynb": b"3"}))
    assert "holds the work of s1" in run("collect ps1 ../real.zip --ignore real.zip")
    assert collect(course, "ps1", real).unclaimed == []


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("export ps1 -o source/ps1/grades.csv", "students get what is in source/ps1."),
        ("export ps1 -o gradebook.db", "gradebook.db is part of the course"),
        ("export --all -o nbgrader_config.py", "is part of the course"),
        ("export ps1 -o grades.xlsx", "Name the file grades.csv"),
        ("report ps1 -o site/index.html", "students get what is in site."),
        ("feedback ps1 --zip kit.zip", "students get what is in kit.zip."),
        ("gradescope ps1 -o kit.zip", "students get what is in kit.zip."),
    ],
)
def test_no_file_for_staff_goes_to_students_or_over_the_courses_own(course, run, line, said):
    path = course.root / line.split()[-1]
    before = path.exists() and path.read_bytes()
    assert said in run(line)
    assert (path.exists() and path.read_bytes()) == before


def test_the_kit_is_not_a_download(course):
    with pytest.raises(UserError, match="the course's own files"):
        collect(course, "ps1", saved(course.root / "kit.zip", zipped({"kit/start.ipynb": b"1"})))


def test_a_folder_inside_the_course_is_not_told_to_become_one(course, monkeypatch):
    monkeypatch.chdir(course.path("source", "ps1"))
    with pytest.raises(UserError, match=r"cd \.\.[/\\]\.\.$"):
        Course.open()


@pytest.mark.parametrize("line", ["--help", "export --help", "leaderboard close --help"])
def test_help_does_not_show_a_flag_as_taking_a_value(run, line):
    said = run(line)
    assert "Show this message" in said
    assert "bool" not in said


def test_a_list_of_groups_also_makes_a_competitions_teams(tmp_path):
    path = saved(tmp_path / "g.csv", "pair,id\nA,s1\nA,s2\nDefault group,s3\nDefault group,s4\n")
    assert read_teams(path) == [["s1", "s2"], ["s3"], ["s4"]]
