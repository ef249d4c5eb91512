"""`init` and `release` leave the old state or the new one."""

import os
from pathlib import Path

import pytest

from autograder.errors import UserError
from autograder.release import init as making
from autograder.release import publish
from autograder.release.init import init
from autograder.release.publish import release
from autograder.store.folder import Course
from course.disk import UNFINISHED, read_folder, write_files
from tests.courses import light_cells, plain_course, write_master


def fail(*_):
    raise OSError(28, "No space left on device")


def test_an_interrupted_init_is_no_course_until_it_is_run_again(tmp_path, monkeypatch):
    monkeypatch.setattr(making, "BUILT_IN", ["hw1"])
    monkeypatch.chdir(tmp_path)
    write_files(tmp_path, {".git/HEAD": b"", f".building{UNFINISHED}/killed earlier": b""})
    with monkeypatch.context() as patch, pytest.raises(OSError):
        patch.setattr(making, "set_up", fail)
        init(Path())
    assert list(read_folder(tmp_path)) == [".git/HEAD"]
    rename = Path.rename
    with monkeypatch.context() as patch, pytest.raises(OSError):
        patch.setattr(Path, "rename", lambda a, b: fail() if b.name == "source" else rename(a, b))
        init(Path())
    with pytest.raises(UserError, match="half made"):
        Course.open()
    init(Path())
    assert Path("source/hw1/data/train.npz").exists() and not list(Path().glob(f"*{UNFINISHED}"))


def test_init_leaves_alone_the_course_that_the_users_settings_name(tmp_path, monkeypatch):
    line = f"c.CourseDirectory.root = {str(tmp_path / 'old')!r}"
    write_files(tmp_path, {"home/nbgrader_config.py": line.encode(), "old/.mlcourse/seed": b"1"})
    monkeypatch.setenv("JUPYTER_CONFIG_DIR", str(tmp_path / "home"))
    with pytest.raises(UserError, match="outside"):
        init(tmp_path / "new")
    assert read_folder(tmp_path / "old") == {".mlcourse/seed": b"1"}


@pytest.fixture
def course(tmp_path, monkeypatch):
    monkeypatch.setattr(publish, "prove", lambda *_: [])  # slow, and it writes nothing
    course = plain_course(tmp_path)
    release(course)
    write_master(course, light_cells()[:5])
    return course


@pytest.mark.parametrize(
    "step", [(os, "fsync"), (publish, "staged_folder"), (publish, "save_cells")]
)
def test_a_full_disk_changes_nothing(course, monkeypatch, step):
    before = read_folder(course.root)
    monkeypatch.setattr(*step, fail)
    with pytest.raises(OSError):
        release(course)
    assert read_folder(course.root) == before


def test_the_next_release_finishes_a_killed_one(course):
    last = (course.root / "kit.zip").read_bytes()
    release(course)
    master = (course.root / "source/ps1/ps1.ipynb").read_bytes()
    write_files(course.root, {"kit.zip": last, f"source/ps1/.1234{UNFINISHED}": master})
    assert release(course) == ["ps1: 2 points; 1 autograded, 0 marked by a person"]
    assert list(read_folder(course.root / "kit/ps1")) == ["numbers.txt", "ps1.ipynb"]


def test_a_master_saved_during_the_release_is_not_overwritten(course, monkeypatch):
    monkeypatch.setattr(publish, "prove", lambda *_: write_master(course, light_cells()) or [])
    with pytest.raises(UserError, match="saved meanwhile"):
        release(course)
    assert "test_total" in (course.root / "source/ps1/ps1.ipynb").read_text()
