"""`python -m course update`, between kits that `release` made."""

import json
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_output

from autograder.engine.steps import grade_files
from autograder.release import publish
from autograder.store.limits import sandbox_for
from autograder.store.masters import load_assignment
from course import disk
from course.disk import read_folder, write_files
from course.updating import update as updating
from course.updating.download import Refused
from course.updating.merge import Given, merge
from course.updating.record import RECORD, Record
from course.updating.update import update
from tests import courses
from tests.courses import RIGHT, asserts, function, index, plain_course, write_master


@pytest.fixture(scope="module")
def term(tmp_path_factory):
    """A course with `first.zip`, and `second.zip` after corrections."""
    course = plain_course(tmp_path_factory.mktemp("term"))
    cells = courses.light_cells()
    cells[2:2] = [new_code_cell("k = 3"), new_code_cell("k = 5"), new_markdown_cell("Gone soon.")]
    cells += [new_code_cell("HALF = 0.5")]
    for name in ("first", "second"):
        write_master(course, cells)
        write_files(course.path("source", "ps1"), {"notes.txt": name.encode()})
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(publish, "prove", lambda *_: [])  # slow, and tested elsewhere
            publish.release(course)
        shutil.copy(course.root / "kit.zip", course.root / f"{name}.zip")
        if name == "first":
            cells[0] = new_markdown_cell("# Problem set 1\n\nWrite four small functions.")
            cells[1].source += "\nimport sys"
            cells[6].source = cells[6].source.replace("(x):", '(x):\n    """Of any number."""')
            cells[13].source = cells[13].source.replace("(path):", '(path):\n    """Add up."""')
            del cells[-1], cells[4]
            cells += [new_markdown_cell("Cube it."), function("cube", "x", "return x * x * x")]
            cells += [asserts("test_cube", 1, "assert cube(2) == 8")]
            write_master(course, [new_markdown_cell("# More")], notebook="extra")
    return course


@pytest.fixture
def kit(term, tmp_path, monkeypatch):
    """The first kit, worked in."""
    monkeypatch.setenv("JUPYTER_RUNTIME_DIR", str(tmp_path / "runtime"))
    shutil.unpack_archive(term.root / "first.zip", tmp_path)
    notebook = nbformat.read(tmp_path / "kit/ps1/ps1.ipynb", 4)
    for name in ("square", "area"):
        notebook.cells[index(notebook, name)].source = RIGHT[name]
    notebook.cells[index(notebook, "area")].source += " * HALF * 2"
    notebook.cells[1].outputs = [new_output("stream", text="from the setup")]
    notebook.cells[2].source = "k = 5"
    notebook.cells.append(new_code_cell("scratch = 'é'", outputs=[new_output("stream", text="!")]))
    nbformat.write(notebook, tmp_path / "kit/ps1/ps1.ipynb")
    write_files(tmp_path / "kit", {"ps1/mine.py": b"x = 1", "course/mine.txt": b"odd place"})
    return tmp_path / "kit"


def sources(kit):
    notebook = json.loads((kit / "ps1/ps1.ipynb").read_bytes())
    nbformat.validate(notebook)
    return ["".join(cell["source"]) for cell in notebook["cells"]]


def work(kit):
    return {n: c for n, c in read_folder(kit).items() if not n.startswith("backups/")}


@pytest.mark.parametrize("state", ["as saved", "no metadata", "no record"])
def test_corrections_come_in_and_all_work_stays(term, kit, state):
    path = kit / "ps1/ps1.ipynb"
    if state == "no metadata":
        path.write_text(json.dumps(courses.without_metadata(json.loads(path.read_bytes()))))
    if state == "no record":
        (kit / RECORD).unlink()
    before = read_folder(kit)
    said = "\n".join(update(term.root / "second.zip", kit / "ps1"))

    now = sources(kit)
    assert "four small" in now[0] and now[1].endswith("import sys")
    assert now[2:4] == ["k = 5", "k = 5"] and "Gone soon." not in now
    assert RIGHT["square"] in now and any('"""Add up."""' in source for source in now)
    assert now[-5:-2] == ["HALF = 0.5", "scratch = 'é'", "Cube it."] and "def cube" in now[-2]
    assert "from the setup" in path.read_text() and '"!"' in path.read_text()
    assert (kit / "ps1/extra.ipynb").exists() and (kit / "ps1/notes.txt").read_text() == "second"
    assert all(work(kit)[name] == before[name] for name in ("ps1/mine.py", "course/mine.txt"))
    assert "changed square, and so did you" in said and said.count("so did you") == 1
    (backup,) = kit.glob("backups/*.zip")
    assert zipfile.ZipFile(backup).read("ps1/ps1.ipynb") == before["ps1/ps1.ipynb"]

    after = read_folder(kit)
    assert update(term.root / "second.zip", kit) == ["✓ Your kit is up to date."]
    assert read_folder(kit) == after


def test_the_updated_notebook_grades_the_same(term, kit):
    assignment, sandbox = load_assignment(term, "ps1"), sandbox_for(term)

    def grade():
        result = grade_files(assignment, sandbox, {"ps1.ipynb": path.read_bytes()})
        return {name: mark.score for name, mark in result.marks["ps1"].items()}, result.repairs

    path = kit / "ps1/ps1.ipynb"
    path.write_text(path.read_text().replace(" * HALF * 2", ""))
    before, repairs = grade()
    assert before == {"test_square": 2, "test_area": 3, "test_total": 0, "test_cube": 0} and repairs
    update(term.root / "second.zip", kit)
    assert grade() == (before, [])


def test_no_blank_cell_comes_back_to_replace_an_answer_in_another_cell(term, kit):
    path = kit / "ps1/ps1.ipynb"
    notebook = nbformat.read(path, 4)
    del notebook.cells[index(notebook, "total")]
    notebook.cells[index(notebook, "area")].source += f"\n\n{RIGHT['total']}"
    nbformat.write(notebook, path)
    assert "changed total, and so did you" in "".join(update(term.root / "second.zip", kit))
    assert "".join(sources(kit)).count("def total") == 1


def essay_cells(question="Why?", answer="YOUR ANSWER HERE"):
    written = courses.essay("why", 1) | {"source": answer, "id": "a"}
    return [new_markdown_cell(question, id="q"), written, new_markdown_cell("The end.", id="e")]


def merged_essay(theirs, new):
    def saved(cells):
        return json.dumps({"nbformat": 4, "nbformat_minor": 5, "cells": cells}).encode()

    had = Given(Record.of({"a.ipynb": saved(essay_cells())}).cells["a.ipynb"])
    return merge(saved(theirs), saved(new), had, had)


@pytest.mark.parametrize(("answer", "named"), [("Because.", ["why"]), ("YOUR ANSWER HERE", [])])
def test_a_corrected_question_is_named_if_it_was_answered(answer, named):
    assert merged_essay(essay_cells(answer=answer), essay_cells("Why not?")).reworded == named


@pytest.mark.parametrize("deleted", [0, 2])
def test_no_blank_cell_takes_the_place_of_a_retyped_written_answer(deleted):
    theirs = essay_cells()
    theirs[1] = new_markdown_cell("Because.")
    del theirs[deleted]
    cells = merged_essay(theirs, essay_cells()).notebook["cells"]
    assert [cell["source"] for cell in cells] == ["Why?", "Because.", "The end."]


@pytest.mark.parametrize("writes", range(7))
def test_a_killed_update_is_finished_by_the_next(term, kit, writes, monkeypatch):
    whole = shutil.copytree(kit, kit.with_name("whole"))
    update(term.root / "second.zip", whole)
    allowed = iter(range(writes))

    def dying(write):
        return lambda *arguments: (next(allowed), write(*arguments))

    with monkeypatch.context() as patch, pytest.raises(StopIteration):
        patch.setattr(updating, "replace_file", dying(disk.replace_file))
        patch.setattr(updating, "replace_folder", dying(disk.replace_folder))
        update(term.root / "second.zip", kit)
    update(term.root / "second.zip", kit)
    assert work(kit) == work(whole)


@pytest.mark.parametrize("next_step", ["update", "import"])
def test_a_kill_between_the_two_renames_leaves_a_way_on(term, kit, next_step, monkeypatch):
    second, rename = term.root / "second.zip", Path.rename

    def dying(source, target):
        if target.name == "course":
            raise KeyboardInterrupt
        return rename(source, target)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(disk, "_exchange", lambda *_: False)
        patch.setattr(Path, "rename", dying)
        update(second, kit)
    assert not (kit / "course").exists()
    words = {"update": ["-m", "course", "update", second], "import": ["-c", "import course.disk"]}
    subprocess.run([sys.executable, *words[next_step]], cwd=kit, check=True)
    assert (kit / "course/mine.txt").exists() and not (kit / "course.py").exists()
    is_finished = update(second, kit) == ["✓ Your kit is up to date."]
    assert is_finished == (next_step == "update")


def test_a_renamed_notebook_is_corrected_and_a_copy_is_named(term, kit):
    whole = shutil.copytree(kit, kit.with_name("whole"))
    update(term.root / "second.zip", whole)
    mine = (kit / "ps1/ps1.ipynb").rename(kit / "ps1/my work.ipynb")
    scratch = nbformat.v4.new_notebook(cells=nbformat.read(mine, 4).cells[:2])
    others = {"old.ipynb": mine.read_bytes(), "ps1/scratch.ipynb": json.dumps(scratch).encode()}
    write_files(kit, others)
    said = "\n".join(update(term.root / "second.zip", kit))
    assert mine.read_bytes() == (whole / "ps1/ps1.ipynb").read_bytes()
    assert not (kit / "ps1/ps1.ipynb").exists() and others.items() <= work(kit).items()
    assert "old.ipynb is a copy of ps1/ps1.ipynb" in said and "scratch" not in said
    assert update(term.root / "second.zip", kit) == ["✓ Your kit is up to date."]


def test_an_open_notebook_is_named_and_can_be_updated_again_if_saved_over(term, kit):
    path = kit / "ps1/ps1.ipynb"
    session = json.dumps({"jupyter_session": str(path)}).encode()
    write_files(kit.parent / "runtime", {"kernel-1.json": session, "kernel-2.json": b""})
    old = path.read_bytes()
    assert "ps1/ps1.ipynb is open in Jupyter" in "".join(update(term.root / "second.zip", kit))
    updated = sources(kit)
    path.write_bytes(old)
    update(term.root / "second.zip", kit)
    assert sources(kit) == updated


def test_an_edited_file_and_a_damaged_notebook_are_kept(term, kit):
    theirs = {"ps1/notes.txt": b"mine", "ps1/ps1.ipynb": b'{"cells": ['}
    write_files(kit, theirs)
    update(term.root / "second.zip", kit)
    assert theirs.items() <= work(kit).items()
    (aside,) = kit.glob("backups/*-instructor")
    assert read_folder(aside).keys() == theirs.keys()


def rezipped(source, target, changes=None, **fields):
    with zipfile.ZipFile(source) as old, zipfile.ZipFile(target, "w") as new:
        record = json.dumps(json.loads(old.read(f"kit/{RECORD}")) | fields)
        files = {name: old.read(name) for name in old.namelist()} | {f"kit/{RECORD}": record}
        for name, content in (files | (changes or {})).items():
            new.writestr(name, content)
    return target


def test_a_wrong_download_changes_nothing(term, kit, tmp_path):
    second = term.root / "second.zip"
    update(second, kit)
    (tmp_path / "cut.zip").write_bytes(second.read_bytes()[:9000])
    before = read_folder(kit)
    wrong = {
        "older than your kit": term.root / "first.zip",
        "another course": rezipped(second, tmp_path / "a.zip", course="other"),
        "not as it was released": rezipped(second, tmp_path / "b.zip", {"kit/README.md": "?"}),
        "outside its folder": rezipped(second, tmp_path / "c.zip", files={"../x": ""}),
        "kit.json in .* is damaged": rezipped(second, tmp_path / "d.zip", files=3),
        "is damaged, or is not": tmp_path / "cut.zip",
        "is not a kit": Path(shutil.make_archive(tmp_path / "e", "zip", kit / "ps1")),
        "There is no file": tmp_path / "none.zip",
    }
    for message, download in wrong.items():
        with pytest.raises(Refused, match=message):
            update(download, kit)
    with pytest.raises(Refused, match="not in a kit"):
        update(second, tmp_path)
    assert read_folder(kit) == before


def test_a_new_requirement_is_named_and_an_unzipped_kit_serves(term, kit, tmp_path):
    needs = ["numpy>=2", "numpy>=999", "absent-package; python_version < '3'"]
    shutil.unpack_archive(
        rezipped(term.root / "second.zip", tmp_path / "a.zip", requirements=needs), tmp_path / "new"
    )
    assert update(tmp_path / "new/kit", kit)[-1].startswith("! The kit now needs numpy>=999. In")
