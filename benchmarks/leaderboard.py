"""The deadline's last minute: every team uploads an entry and then looks at the leaderboard.

python -m benchmarks.leaderboard [--teams 300] [--rows 10000] [--seconds 60] [--history 20]
"""

import os
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from pathlib import Path
from urllib.request import Request, urlopen

import numpy as np
import typer

from autograder.competition.board import Board, open_board, score_and_add
from autograder.competition.rules import change_rules
from autograder.competition.teams import enrol
from autograder.store.competitions import Competition, Recipe, draw, home, save
from autograder.store.folder import CONFIG, Course
from autograder.times import now
from benchmarks.server import serving
from course.competition import write_entry
from course.data import Dataset

random = np.random.default_rng(0)


def simulated_competition(folder: Path, rows: int) -> Competition:
    (folder / CONFIG).touch()
    plan, size = Recipe("Simulated", "accuracy", train=100, test=rows), 100 + 2 * rows
    pool = Dataset(random.random((size, 2)), random.integers(10, size=size), ("a", "b"), "y")
    return save(draw(pool, plan, seed=0), plan, home(Course.open(folder)) / "load")


def guesses(board: Board) -> np.ndarray:
    return random.integers(10, size=len(board.solution.ids))


def enrol_with_history(board: Board, teams: int, history: int) -> list[str]:
    with board.transaction() as db:
        tokens = enrol(db, [[f"student-{number}"] for number in range(teams)])
        for team in db.memberships().values():
            for day in range(1, history + 1):
                then = now() - timedelta(days=day)
                score_and_add(db, board.solution, team, then, "entry.csv", guesses(board))
    return list(tokens.values())


def visit(url: str, token: str, entry: bytes, due: float) -> tuple[float, float]:
    """Seconds for the upload, from when it was due, and for the page. An error raises."""
    time.sleep(max(0, due - time.monotonic()))
    headers = {"Authorization": f"Bearer {token}"}
    urlopen(Request(f"{url}/api/entries", entry, headers)).read()
    uploaded = time.monotonic()
    urlopen(Request(url, headers=headers)).read()
    return uploaded - due, time.monotonic() - uploaded


def main(teams: int = 300, rows: int = 10_000, seconds: float = 60, history: int = 20) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        board = open_board(simulated_competition(folder, rows))
        tokens, ids = enrol_with_history(board, teams, history), list(board.solution.ids)
        files = [write_entry(ids, guesses(board), folder / "e.csv").read_bytes() for _ in tokens]
        with serving(folder, "load") as server:
            began, start = now(), time.monotonic() + 1
            change_rules(board, deadline=(began + timedelta(seconds=seconds + 2)).isoformat())
            due = start + np.sort(random.uniform(0, seconds, teams))
            with ThreadPoolExecutor(teams) as pool:
                times = np.array(list(pool.map(visit, [server.url] * teams, tokens, files, due)))
        with board.transaction() as db:
            kept = sum(entry.time >= began for entry in db.entries())
    print(f"{kept} of {teams} entries kept; {os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}")
    for what, column in zip(["upload", "page"], 1000 * times.T, strict=True):
        median, p95, worst = np.percentile(column, [50, 95, 100])
        print(f"{what:>6}: median {median:.0f} ms, 95th percentile {p95:.0f}, worst {worst:.0f}")


if __name__ == "__main__":
    typer.run(main)
