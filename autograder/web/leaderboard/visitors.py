"""Which team a request speaks for: by the team's token, or by a student's own on the site."""

from collections.abc import Callable
from dataclasses import dataclass

from fastapi import Request, Response

from autograder.competition import teams
from autograder.competition.board import Board
from autograder.store.leaderboard import Team
from autograder.web.refusals import NotSignedIn
from autograder.web.sign_in import bearer_token, is_from_another_site
from course.sending import unquoted

StudentOf = Callable[[Request], str | None]


@dataclass(frozen=True)
class Visitor:
    team: Team | None = None
    is_personal: bool = False  # the site signed them in, so it is the site that signs them out


@dataclass(frozen=True)
class Visitors:
    board: Board
    student_of: StudentOf | None

    def of(self, request: Request) -> Visitor:
        if is_from_another_site(request):
            return Visitor()
        bearer = bearer_token(request)
        if bearer is not None and (team := self._holder(bearer)):
            return Visitor(team)
        if self.student_of and (student := self.student_of(request)):
            return Visitor(teams.own_team(self.board, student), is_personal=True)
        if bearer is not None:
            return Visitor()
        return Visitor(self._holder(request.cookies.get(self._cookie, "")))

    def team(self, request: Request) -> Team:
        """The team that the request may act for."""
        team = self.of(request).team
        if team is None:
            whose = "your" if self.student_of else "your team's"
            raise NotSignedIn(f"That needs {whose} token. If yours is not accepted, ask the TA.")
        return team

    def sign_in(self, request: Request, response: Response, token: str) -> None:
        token = unquoted(token)
        if is_from_another_site(request) or self._holder(token) is None:
            advice = "If yours is not accepted, ask the TA."
            if self.student_of:
                advice = "With a personal token, sign in on the course's page."
            raise NotSignedIn(f"That is no team's token. {advice}")
        # With no path, a cookie goes to the folder that set it, under whatever prefix that is.
        response.set_cookie(
            self._cookie, token, path=None, httponly=True, secure=request.url.is_secure
        )

    def sign_out(self, response: Response) -> None:
        response.set_cookie(self._cookie, max_age=0, path=None)

    @property
    def _cookie(self) -> str:
        return f"token_{self.board.competition.name}"

    def _holder(self, token: str) -> Team | None:
        with self.board.transaction(only_reads=True) as db:
            return db.holder(token)
