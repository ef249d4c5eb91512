"""The student kit: the released assignments, the `course` package, and how to install it."""

import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from itertools import count
from pathlib import Path

import course
from autograder.digests import digest
from autograder.errors import UserError
from autograder.release.anywhere import FRAME, Kit
from autograder.release.course_map import course_map
from autograder.store.contents import Mlcourse
from autograder.store.folder import Course
from autograder.store.released import unzipped_kit
from course.disk import read_folder, staged_file, staged_folder, zipped
from course.updating.record import RECORD, Record
from course.updating.update import MAP


def kit_files(
    released: Mapping[str, Mapping[str, bytes]], kit: Kit, contents: Mlcourse
) -> dict[str, bytes]:
    files = {f"course/{name}": text for name, text in read_folder(Path(course.__path__[0])).items()}
    files |= read_folder(FRAME)
    files["pyproject.toml"] = kit.project.encode()
    readme = files["README.md"].decode()
    files["README.md"] = readme.replace(Mlcourse.title, contents.title, 1).encode()
    files[MAP] = course_map(released, contents.title, contents.order)
    taken = {name.split("/")[0] for name in files}
    for assignment, its_files in released.items():
        if assignment in taken:
            raise UserError(f"The kit has its own {assignment}. Give that assignment another name.")
        files |= {f"{assignment}/{name}": content for name, content in its_files.items()}
    return files


def kit_record(owner: Course, files: Mapping[str, bytes], kit: Kit) -> dict[str, bytes]:
    """The file by which `python -m course update` knows this kit, and the ones before it."""
    last_files = unzipped_kit(owner.root / "kit.zip")
    if RECORD in last_files:
        last = Record.read(last_files[RECORD])
    else:  # a kit of 0.1.0. If a Mac zipped it again, it has files that only look like notebooks.
        last = Record.of({n: c for n, c in last_files.items() if not n.startswith("__MACOSX/")})
    record = Record.of(files).remembering(last)
    if last.course and record.files == last.files:
        made = last.made
    else:
        made = max(int(time.time()), last.made + 1)
    name = last.course or _name_of(owner)
    record = replace(record, course=name, made=made, requirements=kit.requirements)
    return {RECORD: record.as_bytes()}


def _name_of(owner: Course) -> str:
    """It comes out the same if kit.zip is lost."""
    if (owner.private / "seed").exists():
        return digest(owner.seed("the kit's name"))[:20]
    return digest(owner.config.CourseDirectory.get("course_id") or owner.root.name)[:20]


@contextmanager
def staged_kit(root: Path, files: Mapping[str, bytes], notes: list[str]) -> Iterator[None]:
    """Write `kit/` and `kit.zip` out of sight, and put them in place if the block succeeds.

    A kit that someone has worked in is moved aside, and named in `notes`.
    """
    folder, archive = root / "kit", root / "kit.zip"
    content = zipped({f"kit/{name}": file for name, file in files.items()})
    with staged_file(archive, content), staged_folder(folder, files):
        worked_in = folder.exists() and _was_changed(folder, archive, files)
        yield
        if worked_in:
            aside = next(p for n in count(1) if not (p := root / f"kit-edited-{n}").exists())
            folder.rename(aside)
            notes.append(f"kit/ had been worked in, so it is now {aside.name}/.")


def _was_changed(folder: Path, archive: Path, new: Mapping[str, bytes]) -> bool:
    """Does the folder hold anything that is in neither the last kit nor the new one?"""
    last = unzipped_kit(archive)
    present = read_folder(folder).items()
    return any(content not in (last.get(name), new.get(name)) for name, content in present)
