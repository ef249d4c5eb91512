"""A class in which one answer in fifty never ends: python -m benchmarks.endless [STUDENTS]"""

import json
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from autograder.cli.demo.students import answer
from autograder.store.folder import Course
from benchmarks.grading import hw1
from benchmarks.timing import BIN, measure
from tests.courses import hand_in, results, scores

ENDLESS = {"k_nearest_answer": "def k_nearest(distances, k):\n    while True:\n        pass"}


def compare(scratch: Path, size: int) -> None:
    usual = hw1(scratch / "usual", size)
    course = Course.open(shutil.copytree(usual.root, scratch / "endless"))
    endless = course.submitters("hw1")[25::50]
    for student in endless:
        notebook = json.loads((course.path("submitted", "hw1", student) / "hw1.ipynb").read_bytes())
        hand_in(course, student, answer(notebook, ENDLESS), "hw1")

    print(f"| `grade`, {size} of HW1 | Time |\n|---|--:|")
    seconds = measure(usual.root, ["mlcourse", "grade", "hw1"]).seconds
    print(f"| With no endless answer | {seconds:.1f} s |")
    start = time.perf_counter()
    command = [BIN / "mlcourse", "grade", "hw1"]
    with subprocess.Popen(command, cwd=course.root, stdout=subprocess.PIPE, text=True) as grader:
        for line in grader.stdout or ():
            if line.startswith("All other results are saved"):
                seconds = time.perf_counter() - start
                print(f"| With {len(endless)}, until all others are saved | {seconds:.1f} s |")
    print(f"| With {len(endless)}, to the end | {time.perf_counter() - start:.1f} s |")

    before, after = results(usual, "hw1"), results(course, "hw1")
    if moved := [s for s in before if s not in endless and scores(before[s]) != scores(after[s])]:
        sys.exit(f"The scores of {moved} have moved.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        compare(Path(folder), int(sys.argv[1]) if sys.argv[1:] else 200)
