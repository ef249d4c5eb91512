"""A deadline's last minute on the site: python -m benchmarks.hand_in [STUDENTS] [SECONDS]

Each simulated student hands in HW1 once. One in fifty has code that never ends.
"""

import json
import random
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.request import Request, urlopen

from autograder.cli.demo.students import answer
from autograder.store.hand_ins import Inbox
from autograder.store.tokens import Tokens
from benchmarks.endless import ENDLESS
from benchmarks.grading import hw1
from benchmarks.marking import row
from benchmarks.server import serving_site


def rush(folder: Path, size: int, seconds: float) -> None:
    course = hw1(folder, size)
    students = course.submitters("hw1")
    tokens, endless = Tokens(course).issue("students", students, ()), students[25::50]
    bodies = {}
    for student in students:
        notebook = json.loads((course.path("submitted", "hw1", student) / "hw1.ipynb").read_bytes())
        bodies[student] = json.dumps(answer(notebook, ENDLESS if student in endless else {}))
    receipts, pages = [], []

    def hand_in(student: str, due: float) -> None:
        time.sleep(max(due - time.perf_counter(), 0))
        signed = {"Authorization": f"Bearer {tokens[student]}"}
        request = Request(f"{server.url}/api/hand-in/hw1", bodies[student].encode(), signed)
        with urlopen(request) as reply:
            has_result = json.load(reply)["likely_points"] is not None
        if student not in endless:
            receipts.append(1000 * (time.perf_counter() - due) if has_result else 10**6)
        start = time.perf_counter()
        urlopen(Request(f"{server.url}/assignment?name=hw1", headers=signed)).read()
        pages.append(1000 * (time.perf_counter() - start))

    with serving_site(course.root) as server, ThreadPoolExecutor(size) as clients:
        start = time.perf_counter() + 8  # nobody starts a server in the last minute
        times = [start + random.uniform(0, seconds) for _ in students]
        list(clients.map(hand_in, students, times))
    kept = sum(len(Inbox(course, "hw1").of(student)) for student in students)
    print(f"{kept} of {size} hand-ins were kept. {len(endless)} never end.\n")
    print("| Request | Median | 95th percentile | Worst |\n|---|--:|--:|--:|")
    row("Hand in, and get the receipt", receipts)
    row("The assignment's page", pages)


if __name__ == "__main__":
    random.seed(0)
    with tempfile.TemporaryDirectory() as scratch:
        size = int(sys.argv[1]) if sys.argv[1:] else 300
        rush(Path(scratch, "course"), size, float(sys.argv[2]) if sys.argv[2:] else 60)
