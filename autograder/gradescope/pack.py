"""Write the zip. No notebook is run for it, so any system will do."""

import io
import stat
import sys
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

import autograder
import course as course_package
from autograder.engine.assignment import Assignment
from autograder.errors import UserError
from autograder.gradescope import results
from autograder.gradescope.bundle import FILE, Bundle
from autograder.gradescope.requirements import requirements
from autograder.sandbox.job import Sandbox
from autograder.store.files import read_files
from autograder.store.folder import Course
from autograder.store.given import remember_given
from autograder.store.limits import sandbox_for
from autograder.store.masters import load_assignment, solution_files
from autograder.store.outputs import require_safe_output, require_writable
from course.disk import read_folder, replace_file

SCRIPTS = Path(__file__).with_name("scripts")
MARGIN = 15  # seconds: `run` stops this long before the script, and that before Gradescope


def write_autograder(
    course: Course, name: str, output: Path, packages: Sequence[str], minutes: int
) -> str:
    """Returns what to tell the instructor."""
    sandbox = sandbox_for(course, unconfined=True)  # for its limits: nothing runs in it here
    _require_private(course, sandbox, output)
    with course.locked():
        assignment = load_assignment(course, name)
        assignment = replace(assignment, superseded=remember_given(course, assignment))
    bundle = _bundle(course, assignment, sandbox, 60 * minutes - 2 * MARGIN)
    # A checkout on Windows may have other line ends, which Bash would take for part of a word.
    files = {file: text.replace(b"\r\n", b"\n") for file, text in read_folder(SCRIPTS).items()}
    files |= {
        FILE: bundle.as_bytes(),
        "not_graded.json": results.as_bytes(results.broken_off()),
        "requirements.txt": "\n".join([*requirements(assignment, packages), ""]).encode(),
        "python-version": f"{sys.version_info.major}.{sys.version_info.minor}".encode(),
        "seconds": str(60 * minutes - MARGIN).encode(),
    }
    replace_file(output, _zipped(files | _code() | _readable(sandbox)))
    return _next_steps(assignment, sandbox, output, minutes)


def _require_private(course: Course, sandbox: Sandbox, output: Path) -> None:
    require_safe_output(course, output)
    require_writable(output)
    for folder in sandbox.limits.readable:
        if output.resolve().is_relative_to(Path(folder).resolve()):
            raise UserError(
                f"The zip holds the answers, and students get what is in {folder}. "
                "Write it somewhere else."
            )


def _bundle(course: Course, assignment: Assignment, sandbox: Sandbox, seconds: int) -> Bundle:
    to_fill_in = [
        file
        for file, content in read_files(course, "release", assignment.name).items()
        if file in assignment.files and content != assignment.files[file]
    ]
    limits = replace(sandbox.limits, readable=list(sandbox.links))
    solution = solution_files(course, assignment)
    return Bundle(assignment, solution, limits, course.ignored, to_fill_in, seconds)


def _code() -> dict[str, bytes]:
    """The grader and the students' package. The reference library is not needed, and stays out."""
    grader = read_folder(Path(autograder.__path__[0])).items()
    students = read_folder(Path(course_package.__path__[0])).items()
    files = {f"code/autograder/{name}": text for name, text in grader if name.endswith(".py")}
    return files | {f"code/course/{name}": content for name, content in students}


def _readable(sandbox: Sandbox) -> dict[str, bytes]:
    """The parts of the course folder that notebooks may read, less any secret inside them."""
    files = {}
    for name, target in sandbox.links.items():
        root = Path(target)
        secrets = [secret for secret in map(Path, sandbox.secrets) if secret.is_relative_to(root)]
        for path in [root, *sorted(root.rglob("*"))]:
            if path.is_file() and not any(map(path.is_relative_to, secrets)):
                files[Path("readable", name, path.relative_to(root)).as_posix()] = path.read_bytes()
    return files


def _zipped(files: Mapping[str, bytes]) -> bytes:
    archive = io.BytesIO()
    with ZipFile(archive, "w") as zipped:
        for name, content in files.items():
            entry = ZipInfo(name)
            entry.create_system = 3  # Unix, or the mode would be disregarded
            mode = 0o755 if content.startswith(b"#!") else 0o644
            entry.external_attr = (stat.S_IFREG | mode) << 16
            zipped.writestr(entry, content, ZIP_DEFLATED)
    return archive.getvalue()


def _next_steps(assignment: Assignment, sandbox: Sandbox, output: Path, minutes: int) -> str:
    questions = results.questions_of(assignment)
    points = sum(question.points for question in questions if not question.by_hand)
    lines = [
        f"Wrote {output}. It holds the answers: give it only to Gradescope.",
        f"There, set the autograder's points to {points:g}, its timeout to {minutes} minutes, "
        f"and its memory to more than {sandbox.limits.memory_mb:g} MB.",
    ]
    if written := [question for question in questions if question.by_hand]:
        lines.append("Enable manual grading, and add these to the outline:")
        lines += [f"  {question.title} ({question.points:g})" for question in written]
    for folder in sandbox.limits.readable:
        if folder not in sandbox.links.values():
            lines.append(
                f"{folder} is outside the course folder, so notebooks won't find it there."
            )
    return "\n".join(lines)
