"""Receives each request's body before the app sees it, within limits of memory and time."""

import asyncio
from collections import Counter
from collections.abc import Callable, Hashable
from contextlib import suppress
from datetime import datetime

from fastapi import Request, Response
from fastapi.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from autograder.errors import TooMany, UserError
from autograder.web.refusals import Refuse, TooLarge, TooSlow

SMALL = 65_536  # bytes that anyone may send: the server reads as many before the app is asked
SECONDS = 120  # for a whole body to arrive
OWN_ROOM = 5  # uploads of the largest size that one sender may have in memory at once
ALL_ROOM = 100  # and all senders together


class Body:
    """What has come of one request."""

    def __init__(self, receive: Receive) -> None:
        self.receive = receive
        self.data = bytearray()
        self.is_complete = False
        self.sender: Hashable = None
        self.reserved = 0

    async def next_chunk(self) -> bytes:
        message = await self.receive()
        if message["type"] == "http.disconnect":
            raise ClientDisconnect
        self.is_complete = not message.get("more_body", False)
        return message.get("body", b"")

    async def replay(self) -> Message:
        data, self.data = bytes(self.data), bytearray()
        return {"type": "http.request", "body": data}


class Uploads:
    """Middleware. It leaves the time of a body's last byte in `request.state.arrived`.

    `sender` says whose a request is or raises a UserError, and `refuse` makes an error's reply.
    `advice` ends each refusal.
    """

    def __init__(
        self,
        app: ASGIApp,
        max_bytes: int,
        sender: Callable[[Request], Hashable],
        refuse: Refuse,
        clock: Callable[[], datetime],
        advice: str,
    ) -> None:
        self.app, self.max_bytes = app, max_bytes
        self.sender, self.refuse, self.clock = sender, refuse, clock
        self.advice = advice
        self.reserved: Counter[Hashable] = Counter()  # bytes, by sender

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or scope["method"] != "POST":
            await self.app(scope, receive, send)
            return
        request, body = Request(scope), Body(receive)
        deadline = asyncio.get_running_loop().time() + SECONDS
        refusal = None
        try:
            await self._read(request, body, deadline)
            request.state.arrived = self.clock()
            await self.app(scope, body.replay, send)
        except ClientDisconnect:
            pass
        except (UserError, OSError) as error:  # from `_read`: the app answers for its own
            refusal = error
        finally:
            body.data.clear()
            self.reserved[body.sender] -= body.reserved
        if refusal:
            reply = await run_in_threadpool(self.refuse, request, refusal)
            await _turn_away(reply, body, send, deadline)

    async def _read(self, request: Request, body: Body, deadline: float) -> None:
        announced = int(request.headers.get("Content-Length", 0))
        try:
            async with asyncio.timeout_at(deadline):
                await self._make_room(request, body, announced)
                while not body.is_complete:
                    body.data += await body.next_chunk()
                    await self._make_room(request, body, len(body.data))
        except TimeoutError:
            raise TooSlow(
                f"The upload did not arrive in {SECONDS} seconds. {self.advice}"
            ) from None

    async def _make_room(self, request: Request, body: Body, size: int) -> None:
        if size <= max(SMALL, body.reserved):
            return
        if body.sender is None:
            # Not on the app's one worker: a wait in its queue would make the upload late.
            body.sender = await asyncio.to_thread(self.sender, request)
        if size > self.max_bytes + SMALL:  # a form wraps the file in a few lines of its own
            raise TooLarge(f"That is over the limit of {self.max_bytes / 1e6:g} MB. {self.advice}")
        more = size - body.reserved
        has_no_room = self.reserved[body.sender] + more > OWN_ROOM * self.max_bytes
        if has_no_room or self.reserved.total() + more > ALL_ROOM * self.max_bytes:
            raise TooMany(f"Too many uploads are under way. Try again shortly. {self.advice}")
        self.reserved[body.sender] += more
        body.reserved = size


async def _turn_away(reply: Response, body: Body, send: Send, deadline: float) -> None:
    """Answer at once, but drop what still comes before hanging up.

    Most clients read the answer only after they have sent everything, and a closed connection
    would leave them with a broken pipe in place of the reason.
    """
    headers = [*reply.raw_headers, (b"connection", b"close")]
    await send({"type": "http.response.start", "status": reply.status_code, "headers": headers})
    await send({"type": "http.response.body", "body": reply.body, "more_body": True})
    with suppress(TimeoutError, ClientDisconnect):
        async with asyncio.timeout_at(deadline):
            while not body.is_complete:
                await body.next_chunk()
    await send({"type": "http.response.body"})
