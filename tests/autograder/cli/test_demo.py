"""Running the demo again. `tests/test_install.py` runs the whole of it."""

import shutil
from pathlib import Path

import pytest

from autograder.cli.demo import story
from autograder.errors import UserError
from autograder.store.folder import PRIVATE
from course.disk import write_files


def test_an_old_demo_is_replaced_from_inside_it_even_after_ctrl_c(tmp_path, monkeypatch):
    names = [f"{PRIVATE}/demo", f"{PRIVATE}/seed", "grades.csv", "submitted/old/hw1/hw1.ipynb"]
    write_files(tmp_path, dict.fromkeys(names, b""))
    monkeypatch.chdir(tmp_path)

    def interrupt(path):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(shutil, "rmtree", interrupt)
        story._fresh_course(Path())
    story._fresh_course(Path())
    assert Path("source/hw1/hw1.ipynb").exists()
    assert not Path("submitted/old").exists()


def test_a_folder_that_no_demo_made_is_left_alone(tmp_path):
    write_files(tmp_path, {f"{PRIVATE}/seed": b"1", "grades.csv": b"2"})
    with pytest.raises(UserError, match="not empty"):
        story._fresh_course(tmp_path)
    assert (tmp_path / "grades.csv").read_bytes() == b"2"
