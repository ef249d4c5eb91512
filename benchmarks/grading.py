"""`grade` and `feedback` beside stock nbgrader: python -m benchmarks.grading [STUDENTS] [NAME ...]

Both sides grade the same distinct, simulated submissions, and must give the same scores,
but for follow-through credit, which stock lacks.
"""

import os
import shutil
import sys
import tempfile
from pathlib import Path

from autograder.cli.demo.students import answer, simulate
from autograder.release.init import init
from autograder.release.publish import release
from autograder.store.folder import Course
from benchmarks.timing import measure
from tests.courses import RIGHT, as_stock, hand_in, plain_course, released, results, scores

CORES = os.cpu_count() or 1
SAMPLE = 10  # submissions for stock to run in full, since a class would take it an hour


def hw1(folder: Path, size: int) -> Course:
    release(course := init(folder), ["hw1"])
    simulate(course, "hw1", size, accidents=False)
    return course


def ps1(folder: Path, size: int) -> Course:
    """The light assignment: three small functions, tested by plain asserts."""
    release(course := plain_course(folder))
    blank = released(course)
    for number in range(size):
        written = {name: f"{source}  # {number}" for name, source in RIGHT.items()}
        wrong = {"area": f"def area(r): return {number} * r"} if number % 4 == 0 else {}
        hand_in(course, f"student-{number:04}", answer(blank, written | wrong))
    return course


def compare(name: str, size: int, scratch: Path) -> None:
    ours = {"hw1": hw1, "ps1": ps1}[name](scratch / "ours", size)
    students = ours.submitters(name)
    stock, in_full, *parts = (
        Course.open(shutil.copytree(ours.root, scratch / f"stock{n}")) for n in range(2 + CORES)
    )
    # Each part has its own gradebook, so stock loses nothing to locks.
    for core, part in enumerate(parts):
        _keep_only(students[core::CORES], part, name)
    # Stock is told to skip the same demonstrations as we do.
    autograde = ["nbgrader", "autograde", name, "--Execute.skip_cells_with_tag=skip-grading"]
    # Side by side, stock now and then fails on a submission. A second pass does only that one.
    twice = ["sh", "-c", '"$@" || "$@"', "sh", *autograde]
    split = [["env", f"--chdir={part.root}", "OMP_NUM_THREADS=1", *twice] for part in parts]

    graded = measure(ours.root, ["mlcourse", "grade", name]).seconds
    _row(f"`grade`, {size} of {name}", graded, measure(stock.root, autograde).seconds)
    _row(f"the same, with stock split over {CORES} cores", graded, measure(scratch, *split).seconds)
    theirs = results(stock, name)
    if wrong := [s for s, r in results(ours, name).items() if as_stock(r) != scores(theirs[s])]:
        sys.exit(f"The scores of {wrong} differ from stock's.")
    if name == "hw1":
        _keep_only(sample := students[-SAMPLE:], in_full, name)
        each = measure(in_full.root, ["nbgrader", "autograde", name]).seconds / len(sample)
        _row(f"the same, with stock skipping no cell (from {len(sample)})", graded, each * size)

    pages = measure(ours.root, ["mlcourse", "feedback", name]).seconds
    stocks = measure(stock.root, ["nbgrader", "generate_feedback", name]).seconds
    _row(f"`feedback`, {size} of {name}", pages, stocks)


def _keep_only(kept: list[str], course: Course, name: str) -> None:
    for student in set(course.submitters(name)) - set(kept):
        shutil.rmtree(course.path("submitted", name, student))


def _row(work: str, ours: float, stock: float) -> None:
    print(f"| {work} | {ours:.1f} s | {stock:.0f} s | {stock / ours:.0f}x |", flush=True)


if __name__ == "__main__":
    print("| Work | mlcourse | nbgrader | Ratio |\n|---|--:|--:|--:|")
    for name in sys.argv[2:] or ["ps1", "hw1"]:
        with tempfile.TemporaryDirectory() as scratch:
            compare(name, int(sys.argv[1]) if sys.argv[1:] else 200, Path(scratch))
