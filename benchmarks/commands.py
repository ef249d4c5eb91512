"""Each command and page at its usual size and at ten times that: python -m benchmarks.commands"""

import shutil
import sys
import tempfile
import time
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import Request, urlopen

import numpy as np
import psutil

from autograder.cli.demo.students import simulate
from autograder.store.folder import Course
from autograder.store.tokens import Tokens
from benchmarks.server import serving_site
from benchmarks.timing import Cost, measure

CHECK = """
import numpy as np
from course import check
def pairwise_distances(a, b): return np.linalg.norm(a[:, None] - b, axis=2)
check(pairwise_distances)"""
QUESTION = "assignment=hw1&question=hw1/why_scale"


def one_size(scratch: Path) -> dict[str, Cost]:
    course, kit = scratch / "course", scratch / "kit"
    costs = {
        "`mlcourse --help`": measure(scratch, ["mlcourse", "--help"]),
        "`init`": measure(scratch, ["mlcourse", "init", "course"]),
        "`release`, all ten": measure(course, ["mlcourse", "release"]),
        "`gradescope hw1`": measure(course, ["mlcourse", "gradescope", "hw1", "-o", "../hw1.zip"]),
        "`init --from`": measure(scratch, ["mlcourse", "init", "next", "--from", "course"]),
        "`update-exercises`": measure(scratch / "next", ["mlcourse", "update-exercises"]),
        "`demo`": measure(scratch, ["mlcourse", "demo"]),
    }
    shutil.copytree(course / "kit", kit)
    update = ["python", "-m", "course", "update", str(course / "kit.zip")]
    return costs | {
        "A `check`, with Python's start": measure(kit / "hw1", ["python", "-c", CHECK]),
        "`python -m course update`, nothing changed": measure(kit, update),
    }


def a_class(scratch: Path, size: int) -> dict[str, Cost]:
    course = Course.open(shutil.copytree(scratch / "course", scratch / str(size)))
    download = scratch / f"download{size}"
    download.mkdir()
    students = simulate(course, "hw1", size, accidents=False)
    for student in students:
        notebook = course.path("submitted", "hw1", student) / "hw1.ipynb"
        notebook.rename(download / f"{student}.ipynb")
    shutil.rmtree(course.root / "submitted")
    (course.root / "class.csv").write_text("\n".join(["id", *students]))
    pairs = [f"Pair {number // 2},{student}" for number, student in enumerate(students)]
    (course.root / "pairs.csv").write_text("\n".join(["group,id", *pairs]))
    costs = {}

    def run(*words: str, called: str = "") -> None:
        costs[called or f"`{' '.join(words)}`"] = measure(course.root, ["mlcourse", *words])

    run("roster", "class.csv", called="`roster`")
    run("roster", "pairs.csv", "--groups", "hw2", called="`roster --groups`")
    run("tokens")
    run("collect", "hw1", shutil.make_archive(str(download), "zip", download), called="`collect`")
    run("grade", "hw1")
    run("grade", "hw1", called="`grade`, nothing changed")
    with (course.path("submitted", "hw1", students[0]) / "hw1.ipynb").open("a") as file:
        file.write("\n")
    run("grade", "hw1", called="`grade`, one resubmission")
    run("due", "hw1", "2020-01-01 12:00 UTC", called="`due`")
    run("similar", "hw1")
    run("feedback", "hw1", "--release")
    run("report", "hw1")
    run("export", "hw1")
    run("report", called="`report`, the term")
    run("export", "--all")
    costs["`score`, 10,000 and 1,000,000 rows"] = scoring(scratch, rows=size**2 // 4)
    return costs | pages(course, students[-1])


def scoring(scratch: Path, rows: int) -> Cost:
    rng = np.random.default_rng(0)
    for name in ("solution.csv", "entry.csv"):
        table = np.column_stack([rng.permutation(rows), rng.integers(10, size=rows)])
        np.savetxt(scratch / name, table, "%d", ",", header="Id,Label", comments="")
    score = ["mlcourse", "score", "solution.csv", "entry.csv", "--metric", "accuracy"]
    return measure(scratch, score)


def pages(course: Course, student: str) -> dict[str, Cost]:
    """The first load of each page of `serve`, and the server's memory after it."""
    own = Tokens(course).issue("students", [student], ())[student]
    staff = Tokens(course).issue("staff", ["marker"], ())["marker"]
    visits = {
        "A student's front page": (own, ""),
        "Their assignment": (own, "assignment?name=hw1"),
        "Their feedback": (own, "feedback?name=hw1"),
        "Marking: the assignment": (staff, "mark/assignment?assignment=hw1"),
        "Marking: the first answer": (staff, f"mark/next?{QUESTION}"),
        "Marking: a question's list": (staff, f"mark/question?{QUESTION}"),
        "Marking: a whole notebook": (staff, "mark/notebook?{answer}"),
    }
    costs, answer = {}, ""
    with serving_site(course.root) as server:
        time.sleep(8)  # while it starts the processes for receipts
        for name, (token, address) in visits.items():
            signed = {"Authorization": f"Bearer {token}"}
            start = time.perf_counter()
            url = f"{server.url}/{address.format(answer=answer)}"
            with urlopen(Request(url, headers=signed)) as reply:
                reply.read()
            seconds = time.perf_counter() - start
            if "/answer" in reply.url:  # markers' addresses do not name students
                answer = urlsplit(reply.url).query
            costs[name] = Cost(
                seconds, psutil.Process(server.process.pid).memory_info().rss / 2**20
            )
    return costs


def show(cost: Cost) -> str:
    return f"{cost.seconds:.{2 if cost.seconds < 1 else 1}f} s, {cost.megabytes:.0f} MB"


if __name__ == "__main__":
    size = int(sys.argv[1]) if sys.argv[1:] else 200
    with tempfile.TemporaryDirectory() as folder:
        print("| Command | Time and peak memory |\n|---|--:|")
        for name, cost in one_size(Path(folder)).items():
            print(f"| {name} | {show(cost)} |", flush=True)
        usual, large = a_class(Path(folder), size), a_class(Path(folder), 10 * size)
        print(f"\n| On HW1 | {size:,} students | {10 * size:,} students |\n|---|--:|--:|")
        for name in usual:
            print(f"| {name} | {show(usual[name])} | {show(large[name])} |")
