"""Ranks the teams for the bonus, and shows the TA the winners' code and what looks wrong."""

import zlib
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from math import hypot
from pathlib import Path

from autograder.competition.baselines import baselines
from autograder.competition.board import Board
from autograder.competition.bonus.points import Award, Bonus, TeamScore, awards
from autograder.competition.bonus.reruns import current_reruns
from autograder.competition.metrics import Z_95, Metric, show
from autograder.competition.ranking import FinalPlace, final_places
from autograder.competition.rules import read_rules
from autograder.errors import UserError
from autograder.pages import render, save_page
from autograder.store.folder import Course
from autograder.store.leaderboard import ScoredRerun

FAR = 3  # standard errors: an honest entry is flagged about once in 700
DENSE = 8_000  # bytes of compressed code; HW1 with all its answers has under half as many
Teams = dict[int | str, list[str]]  # by the team's number, or by the id of a student who has none


@dataclass(frozen=True)
class Review:
    awards: list[Award]
    baselines: dict[str, float]
    basis: str  # of the two above
    reruns: dict[str, ScoredRerun] = field(default_factory=dict)
    entries: dict[str, float] = field(default_factory=dict)  # each student's final private score
    flags: dict[str, str] = field(default_factory=dict)
    best_reruns: dict[str, float] = field(default_factory=dict)  # each student's team's


def review(course: Course, board: Board, assignment: str, is_preview: bool = False) -> Review:
    """A preview has the reruns whatever the basis, and takes open ranks as they stand."""
    bonus, metric = course.settings(Bonus), board.solution.metric
    with board.transaction() as db:
        members, closed = db.memberships(), read_rules(board, db).closed
        final = {p.private.team.id: p for p in final_places(db, db.entries(), board.solution)}
    students = members.keys() | course.submitters(assignment)
    if unknown := set(bonus.exclude) - students:
        raise UserError(f"c.Bonus.exclude names {min(unknown)!r}, who is not in this competition.")
    teams: Teams = defaultdict(list)
    for student in sorted(students - set(bonus.exclude)):
        teams[members.get(student, student)].append(student)

    if bonus.basis == "leaderboard" and not is_preview:
        if not closed:
            raise UserError("The ranks can still change. Run `mlcourse leaderboard close` first.")
        return _by_leaderboard(final.values(), teams, metric, bonus)

    reruns = current_reruns(course, board, assignment)
    results, flags = [], {}
    for group in teams.values():
        scores = {s: score for s in group if s in reruns and (score := reruns[s].score) is not None}
        if scores:
            best = min(scores, key=lambda student: metric.cost(scores[student]))
            results.append(TeamScore(group, scores[best]))
            if doubts := _doubts(reruns[best], final.get(members.get(best, 0)), metric):
                flags[best] = "; ".join(doubts)
    if bonus.basis == "leaderboard":
        found = _by_leaderboard(final.values(), teams, metric, bonus)
    else:
        found = _by_reruns(results, board, bonus)
    entries = {s: final[team].private.score for s, team in members.items() if team in final}
    best_reruns = {student: result.score for result in results for student in result.students}
    return replace(found, reruns=reruns, entries=entries, flags=flags, best_reruns=best_reruns)


def _by_leaderboard(
    final: Iterable[FinalPlace], teams: Teams, metric: Metric, bonus: Bonus
) -> Review:
    places = [place.private for place in final]
    staff = {place.team.name: place.score for place in places if place.team.baseline}
    results = [
        TeamScore(teams[place.team.id], place.score, order)
        for order, place in enumerate(places)
        if place.team.id in teams
    ]
    return Review(awards(results, staff, metric, bonus), staff, bonus.basis)


def _by_reruns(results: list[TeamScore], board: Board, bonus: Bonus) -> Review:
    metric, unseen = board.solution.metric, board.competition.unseen()
    predictions = baselines(board.competition, unseen.X)
    staff = {name: metric.score(unseen.y, predicted) for name, predicted in predictions.items()}
    return Review(awards(results, staff, metric, bonus), staff, bonus.basis)


def write_page(course: Course, board: Board, found: Review) -> Path:
    page = render(
        "leaderboard/rerun.html",
        competition=board.competition,
        metric=board.solution.metric,
        review=found,
        winners=len(course.settings(Bonus).places),
        show=show,
    )
    return save_page(board.competition.folder / "rerun.html", page)


def summary(found: Review) -> list[str]:
    paid = [award for award in found.awards if award.points]
    staff = " and ".join(f"{who} {show(score)}" for who, score in found.baselines.items())
    lines = [f"{len(paid)} of {len(found.awards)} teams earn points. To beat: {staff}."]
    if found.basis == "leaderboard":
        lines.append("The points go by the leaderboard's private scores, as they stand.")
    lines += [
        f"{a.place:>4}  {show(a.score)}  {a.points:>+5g}  {', '.join(a.students)}" for a in paid
    ]
    if failed := sum(rerun.score is None for rerun in found.reruns.values()):
        lines.append(f"{failed} of {len(found.reruns)} reruns gave no predictions.")
    return lines + [f"Look at {student}: {why}." for student, why in found.flags.items()]


def _doubts(rerun: ScoredRerun, entry: FinalPlace | None, metric: Metric) -> list[str]:
    doubts = []
    if entry and rerun.score is not None:
        lead = metric.cost(rerun.score) - metric.cost(entry.private.score)
        if lead > FAR * hypot(entry.margin, rerun.margin or 0) / Z_95:
            doubts.append(
                f"the entry scores {show(entry.private.score)}, but the code {show(rerun.score)}"
            )
    if (size := len(zlib.compress(rerun.code.encode()))) > DENSE:
        doubts.append(f"the code compresses to {size // 1000} KB, enough to hold labels")
    return doubts
