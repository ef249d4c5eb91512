"""Send a file to the course's site or to a leaderboard, from a notebook."""

import json
import re
from http.client import HTTPException
from urllib.error import HTTPError
from urllib.parse import urlsplit
from urllib.request import Request, urlopen

QUOTES = "\"'`‘’“”„«»<>"  # which mail and word processors put around what is copied


class Explained(Exception):
    """Its message says it all, so a notebook shows it with no traceback."""

    def _render_traceback_(self) -> list[str]:  # IPython looks for this name
        return [f"✗ {self}"]


class NotTaken(Explained, ValueError):
    """The file was not sent, or the site refused it."""


class NoAnswer(Explained, ConnectionError):
    """The file may or may not have arrived."""


def unquoted(text: str) -> str:
    """Pasted text without the quotes and spaces around it."""
    return text.strip().strip(QUOTES).strip()


def first_page(url: str, pages: re.Pattern[str]) -> str:
    """A site's address, from that of any of its `pages`."""
    parts = urlsplit(unquoted(url))
    if parts.scheme not in ("http", "https") or not parts.netloc:
        raise NotTaken(f"{url!r} is no address. Copy it from your browser, with its https://.")
    return f"{parts.scheme}://{parts.netloc}{pages.sub('', parts.path.rstrip('/'))}"


def send(url: str, path: str, content: bytes, token: str, what_it_is: str) -> str:
    """Returns the site's message, or raises an error with its reason for refusing."""
    token = unquoted(token)
    if not re.fullmatch(r"[!-~]+", token):
        raise NotTaken("That is no token. Paste all of the one that you were sent, and no more.")
    request = Request(url + path, content, {"Content-Type": "application/octet-stream"})
    request.add_unredirected_header("Authorization", f"Bearer {token}")
    advice = f"Check that {url} is {what_it_is}."
    try:
        with urlopen(request, timeout=60) as reply:
            return json.load(reply)["message"]
    except HTTPError as refusal:
        is_json = refusal.headers.get_content_type() == "application/json"
        message = is_json and json.load(refusal).get("message")
        raise NotTaken(message or f"{refusal}. {advice}") from None
    except (ValueError, KeyError):  # as from a page that asks to sign in to the network
        raise NotTaken(f"Nothing arrived. {advice}") from None
    except (OSError, HTTPException) as error:
        raise NoAnswer(
            f"No answer from {url} ({error}). Open it in a browser to see if your file arrived."
        ) from None
