"""A competition's leaderboard, with the solution that scores its entries."""

import logging
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from datetime import datetime, tzinfo
from functools import lru_cache
from pathlib import Path

from autograder.competition.baselines import baselines
from autograder.competition.metrics import find_metric
from autograder.competition.solution import Solution, read_solution
from autograder.errors import UserError
from autograder.settings.read import CONFIG_FILES, read_settings
from autograder.store import leaderboard_file
from autograder.store.competitions import Competition
from autograder.store.leaderboard import Database
from autograder.times import EPOCH, course_zone
from course.arrays import Vector
from course.competition import load


@dataclass(frozen=True)
class Board:
    competition: Competition
    solution: Solution
    zone: tzinfo | None  # the course's, when the board was opened
    settings: bytes  # the text of the course's settings at that time

    def current_zone(self) -> tzinfo | None:
        """For midnight, deadlines and the times shown. It follows edits to the settings."""
        folder = self.competition.course_folder
        if (settings := _settings_text(folder)) == self.settings:
            return self.zone
        return _zone_set_in(folder, settings) or self.zone

    def transaction(self, only_reads: bool = False) -> AbstractContextManager[Database]:
        return leaderboard_file.transaction(self.competition, only_reads)


def open_board(competition: Competition, zone: tzinfo | None = None) -> Board:
    """The competition's leaderboard. A new one starts with the staff's baselines."""
    solution = read_solution(competition.solution_file, find_metric(competition.metric))
    if solution.metric.predicts == "label":
        solution = replace(solution, classes=competition.class_names())

    def enter_baselines(db: Database) -> None:
        """They are older than any team's entry, so that they win ties."""
        X_test = load(competition.student_files)[2]
        for name, predicted in baselines(competition, X_test).items():
            team = db.add_team(name, baseline=True)
            score_and_add(db, solution, team, EPOCH, "", predicted)

    leaderboard_file.prepare(competition, fill=enter_baselines)
    return Board(competition, solution, zone, _settings_text(competition.course_folder))


def _settings_text(folder: Path) -> bytes:
    paths = [folder / name for name in CONFIG_FILES]
    return b"".join(path.read_bytes() for path in paths if path.is_file())


@lru_cache(maxsize=8)
def _zone_set_in(folder: Path, settings: bytes) -> tzinfo | None:
    """The settings are run once for each text. A slip in them must not stop the server."""
    try:
        return course_zone(read_settings(folder))
    except UserError as error:
        logging.getLogger(__name__).warning("The leaderboard keeps its time zone. %s", error)
        return None


def score_and_add(
    db: Database,
    solution: Solution,
    team: int,
    time: datetime,
    filename: str,
    predicted: Vector,
    counted: bool = True,
) -> None:
    """Keep an entry, whatever the rules say."""
    scores = solution.scores(predicted)
    if scores.public is None or scores.private is None:
        raise UserError("A leaderboard's solution.csv needs both Public and Private rows.")
    db.add_entry(team, time, filename, predicted, scores.public, scores.private, counted)
