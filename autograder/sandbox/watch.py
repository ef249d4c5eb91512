"""The trusted end of a worker: sends it steps, holds it to the limits, and vets its replies."""

import errno
import select
import shutil
import signal
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from autograder.errors import UserError
from autograder.sandbox.files import furnish, left_behind
from autograder.sandbox.job import MB, Calls, Limits, Origin, Reply, Sandbox, Slow, Step
from autograder.sandbox.launch import DidNotStart, Process, launch
from autograder.sandbox.replies import read_reply
from autograder.sandbox.usage import ENTRY_BYTES, Usage, measure

POLL = 0.05  # seconds between measurements
GRACE = 0.5  # seconds for an interrupted cell to stop before it is killed
PATIENCE = 20  # the wall-clock backstop, as a multiple of the limit
IDLE_SHARE = 0.2  # a step that slept for more of its time than this did not really use it up
TRIES = 3  # at a worker or a step that something else has ended
MAX_REPLIES = 64 * MB  # all that one worker may send


class _Lost(Exception):
    """The worker can't go on. The message completes the sentence "The code ..."."""

    def __init__(self, why: str, unsure: bool = False, disturbed: bool = False) -> None:
        super().__init__(why)
        self.unsure = unsure or disturbed
        self.disturbed = disturbed


@dataclass
class _Clock:
    """The time of one step. Sleeping counts, but waiting for a core does not, whatever the load."""

    limit: float
    cpu: float = 0
    slept: float = 0
    overran: Reply | None = None  # the verdict, once the limit is passed
    began: float = field(default_factory=time.monotonic)
    measured: float = field(default_factory=time.monotonic)

    @property
    def used(self) -> float:
        return self.cpu + self.slept


class Worker:
    """One process that runs students' code, as the grader sees it."""

    def __init__(
        self, process: Process, working_folder: Path, limits: Limits, patience: float | None
    ) -> None:
        self.process = process
        self.working_folder = working_folder
        self.limits = limits
        self.patience = patience
        self.alive = True
        self.disturbed = False  # it was ended from outside, so another try may help
        self.seconds = 0.0  # of CPU and of sleep, so far
        self.usage = Usage()  # as last measured
        self.received = 0  # bytes, so far

    def run(self, step: Step, seconds: float) -> Reply:
        """The step's reply, or why there is none. See `alive` before running another."""
        clock = _Clock(seconds)
        try:
            line = self._exchange(step.line, clock)
            reply = self._vet(line, step, clock)
        except _Lost as lost:
            self.alive = False
            self.disturbed = lost.disturbed and not clock.overran
            reply = clock.overran or Reply(stopped=str(lost), unsure=lost.unsure)
        self.seconds += clock.used
        if reply.failures:
            self._require_room(reply)
        return reply

    def files(self) -> dict[str, bytes]:
        return left_behind(self.process.folder, self.working_folder)

    def _exchange(self, request: bytes, clock: _Clock) -> bytes:
        """Send a line and wait for one, measuring the worker meanwhile."""
        channel, listener = self.process.channel, self.process.listener
        sources = [channel.fileno()] if listener is None else [channel.fileno(), listener]
        unsent = memoryview(request)
        line = bytearray()
        while not line.endswith(b"\n"):
            sinks = [channel] if unsent else []
            readable, writable, _ = select.select(sources, sinks, [], POLL)
            if listener in readable:  # a confined worker asks to change a file's mode or times
                from autograder.sandbox.attributes import answer

                answer(listener, self.process.folder)
            if writable:
                with suppress(ConnectionError):  # reading will tell why
                    sent = channel.send(unsent)
                    unsent = unsent[sent:]
            if channel.fileno() in readable:
                line += self._receive()
            # A step that took a while is measured as it ends, so the next is not blamed for it.
            interval = POLL / 5 if line else POLL
            if time.monotonic() - clock.measured >= interval:
                self._measure(clock)
                self._hold_to_limits(clock)
        return bytes(line)

    def _receive(self) -> bytes:
        try:
            chunk = self.process.channel.recv(MB)
        except ConnectionError:
            chunk = b""
        if not chunk:
            raise _death(self.process.end())
        self.received += len(chunk)
        if self.received > MAX_REPLIES:
            raise _Lost("gave too much output", unsure=True)
        return chunk

    def _measure(self, clock: _Clock) -> None:
        """Charge the time since the last measurement to the step, as CPU time or as sleep."""
        now = time.monotonic()
        last = self.usage
        self.usage = measure(self.process.family(), self.process.folder, self.limits)
        if self.usage.cpu > last.cpu:
            clock.cpu += self.usage.cpu - last.cpu
        elif not self.usage.runnable:
            clock.slept += min(now - clock.measured, 2 * POLL)
        clock.measured = now

    def _hold_to_limits(self, clock: _Clock) -> None:
        """A step that is out of time is first interrupted. Any other excess ends the worker."""
        if self.usage.excess:
            raise _Lost(self.usage.excess)
        if clock.overran and clock.used > clock.limit + GRACE:
            raise _Lost("ignored the interrupt")
        if clock.measured - clock.began > PATIENCE * max(clock.limit, 5):
            raise _Lost("was still running at the backstop", unsure=True)
        if clock.used > clock.limit and not clock.overran:
            waited = clock.slept > IDLE_SHARE * clock.used
            how = "waited" if waited else "ran"
            clock.overran = Reply(stopped=f"{how} for more than {clock.limit:g} s", unsure=waited)
            self.process.interrupt()
        if self.patience and clock.used > self.patience and not clock.overran:
            raise Slow

    def _vet(self, line: bytes, step: Step, clock: _Clock) -> Reply:
        """The line comes from the student's process, so it may say anything."""
        reply = read_reply(line)
        if reply is None:
            raise _Lost("interfered with the grader", unsure=True)
        if clock.overran:
            return replace(reply, stopped=clock.overran.stopped, unsure=clock.overran.unsure)
        if any(failure.origin is Origin.INTERRUPT for failure in reply.failures):
            raise _Lost("was interrupted, though not by the grader", disturbed=True)
        if isinstance(step, Calls) and len(reply.outcomes) != len(step.cases):
            raise _Lost("interfered with the grader", unsure=True)
        return reply

    def _require_room(self, reply: Reply) -> None:
        """A full disk can show as any error. The code's own word for it is not enough."""
        complained = any(failure.origin is Origin.DISK for failure in reply.failures)
        needed = self.limits.disk_mb * MB if complained else MB
        if shutil.disk_usage(self.process.folder).free < needed:
            raise _no_room("it is full")


def _death(code: int | None) -> _Lost:
    if code == 0:
        return _Lost("exited")
    if code is None or code > 0:  # compiled libraries exit like this when they are in trouble
        return _Lost("ended Python", disturbed=True)
    name = {number.value: number.name for number in signal.Signals}.get(-code, f"signal {-code}")
    return _Lost(f"was ended by {name}, which the grader did not send", disturbed=True)


def _no_room(why: object) -> UserError:
    return UserError(
        f"Notebooks can't be run in {tempfile.gettempdir()}: {why}. Nobody lost points for it. "
        "Make room there, or set TMPDIR to another folder, and run the command again."
    )


@contextmanager
def start_worker(
    sandbox: Sandbox, files: Mapping[str, bytes], modules: Sequence[str]
) -> Iterator[Worker]:
    """A fresh worker in a fresh folder that holds `files`. Both are gone afterwards."""
    with ExitStack() as stack:
        process = _launch(stack, sandbox, modules)
        try:
            working_folder = furnish(process.folder, sandbox, files)
        except OSError as error:
            if error.errno == errno.ENAMETOOLONG:
                raise ValueError("a file's name is too long") from error
            raise _no_room(error.strerror) from error
        with suppress(ConnectionError):  # the first step will tell why
            process.channel.sendall(b"\n")  # the files are in place
        process.channel.setblocking(False)
        limits = _with_room_for(files, sandbox.limits)
        yield Worker(process, working_folder, limits, sandbox.patience)


def _launch(stack: ExitStack, sandbox: Sandbox, modules: Sequence[str]) -> Process:
    for _ in range(TRIES):
        with suppress(DidNotStart):
            return stack.enter_context(launch(sandbox, modules))
    if shutil.disk_usage(tempfile.gettempdir()).free < MB:
        raise _no_room("it is full")
    raise UserError("A worker did not start. The cause is printed above.")


def _with_room_for(files: Mapping[str, bytes], limits: Limits) -> Limits:
    """The files that the code starts with are not counted against it, however small."""
    size = sum(len(content) + 2 * ENTRY_BYTES for content in files.values())
    return replace(limits, disk_mb=limits.disk_mb + size // MB)
