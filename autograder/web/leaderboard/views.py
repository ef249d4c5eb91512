"""What each page shows. No private score gets to a template unless `rules.closed`."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Any

from autograder.competition.board import Board
from autograder.competition.entries import PICKS, allowance, final_picks, picks_stamp, verdict
from autograder.competition.metrics import show
from autograder.competition.names import MAX_NAME
from autograder.competition.ranking import FinalPlace, Place, final_places, public_places
from autograder.competition.rules import Rules, read_rules
from autograder.pages import render
from autograder.web.leaderboard import charts
from autograder.web.leaderboard.visitors import Visitor


@dataclass(frozen=True)
class Views:
    board: Board
    clock: Callable[[], datetime]
    is_in_site: bool = False

    @cached_property
    def closed_places(self) -> list[FinalPlace]:
        """Worked out once: nothing but names can change after the close."""
        with self.board.transaction() as db:
            return final_places(db, db.entries(), self.board.solution)

    def ranks(self, visitor: Visitor) -> str:
        team, metric = visitor.team, self.board.solution.metric
        with self.board.transaction() as db:
            rules, entries, teams = read_rules(self.board, db), db.entries(), db.teams()
            places = public_places(db, entries, metric)
        final = self.closed_places if rules.closed else None
        until = entries[-1].time if rules.ended(self.clock()) else self.clock()
        return self._page(
            "ranks",
            visitor,
            rules,
            **self._standing(visitor, rules, places),
            teams=teams,
            places=places,
            final=final,
            axis=final and charts.interval_axis(final, metric),
            progress=charts.progress(entries, places, metric, team.id if team else None, until),
        )

    def own(
        self,
        visitor: Visitor,
        problem: str | None = None,
        done: str | None = None,
        entered: str = "",
        root: str = "./",
    ) -> str:
        """The team's own page, or the way to sign in. `entered` is the id of a receipt's entry."""
        team, metric = visitor.team, self.board.solution.metric
        with self.board.transaction() as db:
            rules = read_rules(self.board, db)
            if team is None:
                return self._page("sign_in", visitor, rules, root, problem=problem)
            entries = db.entries(team.id)
            public_scores = db.public_scores(team.id) if rules.closed else {}
            private_scores = db.private_scores(team.id) if rules.closed else {}
            # A refusal stays cheap, since anyone with a token can have any number of them.
            places = [] if problem else public_places(db, db.entries(), metric)
        receipt = None
        for entry in entries:
            if str(entry.id) == entered:
                receipt = verdict(entry, rules, metric, is_repeat=done == "repeat")
        return self._page(
            "own",
            visitor,
            rules,
            root,
            problem=problem,
            **self._standing(visitor, rules, places),
            done=done,
            receipt=receipt,
            stamp=picks_stamp(entries),
            entries=entries,
            public_scores=public_scores,
            private_scores=private_scores,
            picks=final_picks(entries, metric),
            allowance=allowance(entries, rules, self.clock()),
            max_name=MAX_NAME,
        )

    def nowhere(self, visitor: Visitor, problem: str, root: str) -> str:
        with self.board.transaction(only_reads=True) as db:
            rules = read_rules(self.board, db)
        return self._page("nowhere", visitor, rules, root, problem=problem)

    def _standing(self, visitor: Visitor, rules: Rules, public: list[Place]) -> dict[str, Any]:
        """The visitor's place, and among how many teams."""
        places = [end.private for end in self.closed_places] if rules.closed else public
        ranked = {place.team.id: place for place in places if place.rank}
        return {
            "standing": ranked.get(visitor.team.id) if visitor.team else None,
            "ranked_teams": len(ranked),
        }

    def _page(
        self, name: str, visitor: Visitor, rules: Rules, root: str = "./", **values: object
    ) -> str:
        return render(
            f"leaderboard/{name}.html",
            page=name,
            competition=self.board.competition,
            solution=self.board.solution,
            metric=self.board.solution.metric,
            team=visitor.team,
            is_personal=visitor.is_personal,
            is_in_site=self.is_in_site,
            root=root,
            rules=rules,
            ended=rules.ended(self.clock()),
            max_picks=PICKS,
            show=show,
            **values,
        )
