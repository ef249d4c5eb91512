"""Whose a request to the site is."""

from fastapi import Request, Response

from autograder.store.folder import Course
from autograder.store.tokens import Group, Tokens, User

COOKIE = "mlcourse_token"
KEPT_FOR = 120 * 24 * 3600  # seconds: about a term


def is_from_another_site(request: Request) -> bool:
    """SameSite cookies alone would trust the university's other servers, and other local ports.

    To follow a link from there is the user's own act.
    """
    if request.method == "GET" and request.headers.get("Sec-Fetch-Dest") == "document":
        return False
    return request.headers.get("Sec-Fetch-Site") in ("cross-site", "same-site")


def bearer_token(request: Request) -> str | None:
    scheme, _, token = request.headers.get("Authorization", "").partition(" ")
    return token if scheme.lower() == "bearer" else None


class Door:
    def __init__(self, course: Course) -> None:
        self.tokens = Tokens(course)

    def user(self, request: Request) -> User | None:
        if is_from_another_site(request):
            return None
        bearer = bearer_token(request)
        return self.tokens.holder(request.cookies.get(COOKIE, "") if bearer is None else bearer)

    def name_in(self, group: Group, request: Request) -> str | None:
        user = self.user(request)
        return user.name if user and user.group == group else None

    def remember(self, request: Request, response: Response, token: str, keep: bool) -> None:
        token = "".join(letter for letter in token if letter.isalnum() or letter == "_")
        seconds = KEPT_FOR if keep else None
        response.set_cookie(COOKIE, token, seconds, httponly=True, secure=request.url.is_secure)
