"""The order of the teams: by public scores while they compete, by private ones at the end."""

from collections import defaultdict
from dataclasses import dataclass, replace

from autograder.competition.board import Board
from autograder.competition.entries import best_first, final_picks
from autograder.competition.metrics import Metric
from autograder.competition.solution import Solution
from autograder.store.leaderboard import Database, Entry, Team


@dataclass(frozen=True)
class Place:
    team: Team
    entry: Entry  # the one that gives the score
    score: float
    entries: int
    rank: int | None = None  # a baseline has none


@dataclass(frozen=True)
class FinalPlace:
    public: Place
    private: Place
    margin: float  # of the private score


def public_places(db: Database, entries: list[Entry], metric: Metric) -> list[Place]:
    teams, places = db.teams(), []
    for team, own in _by_team(entries).items():
        best = best_first(own, metric)[0]
        if best.public is not None:
            places.append(Place(teams[team], best, best.public, len(own)))
    return _ranked(places, metric)


def final_places(db: Database, entries: list[Entry], solution: Solution) -> list[FinalPlace]:
    """Each team stands on the better of its picks. Not for students' eyes before the close."""
    metric, rows = solution.metric, solution.private
    private = db.private_scores()
    public = {place.team.id: place for place in public_places(db, entries, metric)}
    places = []
    for team, own in _by_team(entries).items():
        best = min(final_picks(own, metric), key=lambda e: (metric.cost(private[e.id]), e))
        places.append(replace(public[team], entry=best, score=private[best.id]))
    return [
        FinalPlace(
            public[place.team.id],
            place,
            metric.margin(solution.truth[rows], db.predictions(place.entry.id)[rows]),
        )
        for place in _ranked(places, metric)
    ]


def staff_rows(board: Board) -> list[tuple[object, ...]]:
    """A header, and a row for each student or baseline that has entered, as if it closed now."""
    with board.transaction() as db:
        places, members = final_places(db, db.entries(), board.solution), db.memberships()
    rows: list[tuple[object, ...]] = [
        ("student_id", "rank", "team", "private", "public", "entries")
    ]
    for place in places:
        end = place.private
        students = [student for student, team in members.items() if team == end.team.id]
        facts = (end.rank, end.team.name, end.score, place.public.score, end.entries)
        rows += [(student, *facts) for student in students or [""]]
    return rows


def _by_team(entries: list[Entry]) -> dict[int, list[Entry]]:
    groups = defaultdict(list)
    for entry in entries:
        groups[entry.team].append(entry)
    return groups


def _ranked(places: list[Place], metric: Metric) -> list[Place]:
    ranked, teams_ahead = [], 0
    for place in sorted(places, key=lambda place: (metric.cost(place.score), place.entry)):
        if place.team.baseline:
            ranked.append(place)
        else:
            ranked.append(replace(place, rank=teams_ahead + 1))
            teams_ahead += 1
    return ranked
