"""Takes entries under the rules, and keeps each team's final picks."""

from dataclasses import dataclass
from datetime import datetime

import numpy as np

from autograder.competition.board import Board, score_and_add
from autograder.competition.metrics import Metric, show
from autograder.competition.rules import Rules, read_rules
from autograder.competition.scoring import read_entry
from autograder.competition.solution import Solution
from autograder.errors import TooMany, UserError
from autograder.store.leaderboard import Database, Entry
from course.arrays import Vector

PICKS = 2
NO_COST = "Nothing was scored and no attempt was used."


@dataclass(frozen=True)
class Acknowledgement:
    """What a team is told of an entry that was taken."""

    public: float | None
    left_today: int
    message: str
    entry: int
    is_repeat: bool  # of that earlier entry, so nothing was added


def best_first(entries: list[Entry], metric: Metric) -> list[Entry]:
    """By public score. Ties go to the earlier entry, and withheld scores come last."""
    return sorted(entries, key=lambda e: np.inf if e.public is None else metric.cost(e.public))


def final_picks(entries: list[Entry], metric: Metric) -> list[Entry]:
    """Those that the team chose, made up to two with its best public ones."""
    return sorted(best_first(entries, metric), key=lambda entry: not entry.picked)[:PICKS]


def left_today(entries: list[Entry], rules: Rules, now: datetime) -> int:
    start, end = rules.day(now)
    return max(0, rules.daily_limit - sum(start <= entry.time < end for entry in entries))


def allowance(entries: list[Entry], rules: Rules, now: datetime) -> str:
    return (
        f"{left_today(entries, rules, now)} of {rules.daily_limit} entries left today. "
        f"The count resets {rules.when(rules.day(now)[1])}."
    )


def climbs(losses: Vector, best_losses: Vector) -> bool:
    """The Ladder of Blum and Hardt (2015): is the gain more than its own standard error?"""
    gains = best_losses.astype(float) - losses
    noise = gains.std(ddof=1) / np.sqrt(len(gains))
    return bool(gains.mean() > noise * (1 + 1e-9))  # a gain on one row alone equals it exactly


def enter(board: Board, team: int, data: bytes, filename: str, now: datetime) -> Acknowledgement:
    """Score and keep an uploaded file, or refuse it at no cost."""
    filename = "".join(filter(str.isprintable, filename[:60])) or "entry.csv"
    try:
        return record(board, team, read_entry(data, filename, board.solution), filename, now)
    except UserError as error:
        raise type(error)(f"{error} {NO_COST}") from error


def record(
    board: Board, team: int, predicted: Vector, filename: str, now: datetime
) -> Acknowledgement:
    solution, metric = board.solution, board.solution.metric
    with board.transaction() as db:  # one for counting and adding, or parallel uploads would win
        rules, earlier = read_rules(board, db), db.entries(team)
        if why := rules.ended(now):
            raise UserError(why)
        if twin := _twin(db, solution, team, predicted):
            entry = next(entry for entry in earlier if entry.id == twin)
            return _acknowledge(entry, earlier, rules, metric, now, is_repeat=True)
        if not left_today(earlier, rules, now):
            raise TooMany(f"You have {allowance(earlier, rules, now)}")
        counted = True
        if rules.ladder and earlier and metric.losses:
            best, rows = db.predictions(best_first(earlier, metric)[0].id), solution.public
            new, old = (metric.losses(solution.truth[rows], p[rows]) for p in (predicted, best))
            counted = climbs(new, old)
        score_and_add(db, solution, team, now, filename, predicted, counted)
        entries = db.entries(team)
    entry = max(entries, key=lambda entry: entry.id)
    return _acknowledge(entry, entries, rules, metric, now, is_repeat=False)


def _twin(db: Database, solution: Solution, team: int, predicted: Vector) -> int | None:
    """The team's earlier entry with these very predictions."""
    scores = solution.scores(predicted)
    for entry in db.entries_scoring(team, scores.public, scores.private):
        if np.array_equal(db.predictions(entry), predicted):
            return entry
    return None


def _acknowledge(
    entry: Entry, entries: list[Entry], rules: Rules, metric: Metric, now: datetime, is_repeat: bool
) -> Acknowledgement:
    message = f"{verdict(entry, rules, metric, is_repeat)} {allowance(entries, rules, now)}"
    left = left_today(entries, rules, now)
    return Acknowledgement(entry.public, left, message, entry.id, is_repeat)


def verdict(entry: Entry, rules: Rules, metric: Metric, is_repeat: bool) -> str:
    opening = "Entered."
    if is_repeat:
        opening = (
            f"These predictions were entered as {entry.filename} on {rules.brief(entry.time)}, "
            "and count as that one attempt."
        )
    if entry.public is None:
        return f"{opening} It is not clearly better than your best, so your score stays."
    return f"{opening} Public {metric.title}: {show(entry.public)}."


def picks_stamp(entries: list[Entry]) -> str:
    """A page sends this back with new picks, which shows what they were meant to replace."""
    return str(sorted(entry.id for entry in entries if entry.picked))


def pick(
    board: Board, team: int, chosen: list[int], now: datetime, stamp: str | None = None
) -> None:
    with board.transaction() as db:
        if why := read_rules(board, db).ended(now):
            raise UserError(f"{why} Your picks stand.")
        entries = db.entries(team)
        own, picked = [entry.id for entry in entries], {e.id for e in entries if e.picked}
        if stamp not in (None, picks_stamp(entries)) and set(chosen) != picked:
            raise UserError(
                "Your team's picks changed after you opened that page, so nothing was saved. "
                "The present picks are below; save again to change them."
            )
        if len(set(chosen)) > PICKS or not set(chosen) <= set(own):
            raise UserError(f"Pick at most {PICKS} of your own entries.")
        db.set_picks(team, set(chosen))
