"""Pages and files as replies, with the headers that keep users' content from acting in them."""

from pathlib import Path

from fastapi import Response
from fastapi.responses import FileResponse, HTMLResponse

POLICY = (
    "default-src 'none'; style-src 'unsafe-inline'; img-src data:; "
    "form-action 'self'; frame-ancestors 'none'"
)
HEADERS = {
    "Content-Security-Policy": POLICY,
    "Cache-Control": "no-store",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


def page_reply(html: str, status: int = 200, has_script: bool = False) -> Response:
    reply = HTMLResponse(html.encode(errors="replace"), status, HEADERS)
    if has_script:
        reply.headers["Content-Security-Policy"] += "; script-src 'self'; connect-src 'self'"
    return reply


def file_reply(path: Path, filename: str) -> Response:
    """To be saved, and never shown as a page of ours."""
    return FileResponse(path, 200, HEADERS, "application/octet-stream", filename=filename)
