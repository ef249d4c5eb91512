"""Start workers as forks of a warm parent, which takes milliseconds."""

import json
import os
import signal
import socket
import subprocess
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from pathlib import Path

import psutil

from autograder.sandbox.job import Sandbox
from autograder.sandbox.launch import DidNotStart, environment

_local = threading.local()


@dataclass
class Fork:
    pid: int
    folder: Path
    channel: socket.socket
    control: socket.socket
    adopter: int | None  # the warm parent, if the worker's children can leave its group
    listener: int | None = None
    ended: bool = False

    def family(self) -> list[int]:
        if self.adopter is not None:
            from autograder.sandbox.unprivileged import descendants

            return [process.pid for process in descendants(self.adopter)]
        members = []
        for pid in psutil.pids():
            with suppress(OSError):
                if os.getpgid(pid) == self.pid:
                    members.append(pid)
        return members

    def interrupt(self) -> None:
        with suppress(ProcessLookupError):
            os.killpg(self.pid, signal.SIGINT)

    def end(self) -> int | None:
        if self.ended:
            return None
        self.ended = True
        if self.listener is not None:
            os.close(self.listener)
        with suppress(ConnectionError):
            self.control.sendall(b".")
            if code := self.control.recv(16):
                return int(code)
        _forget_parent()
        return None


@contextmanager
def fork(sandbox: Sandbox, modules: Sequence[str]) -> Iterator[Fork]:
    parent = _warm_parent()
    control = parent.control
    request = json.dumps(asdict(sandbox) | {"modules": modules}, default=str).encode()
    ours, theirs = socket.socketpair()
    with ours:
        try:
            with theirs:
                socket.send_fds(control, [request], [theirs.fileno()])
            pid, folder = json.loads(control.recv(2**16))
        except (ConnectionError, ValueError):
            _forget_parent()
            raise DidNotStart from None
        adopter = None if sandbox.user is None else parent.process.pid
        process = Fork(pid, Path(folder), ours, control, adopter)
        try:
            ready, descriptors, *_ = socket.recv_fds(ours, 1, 1)
            process.listener = descriptors[0] if descriptors else None
            if not ready:
                raise DidNotStart
            yield process
        finally:
            process.end()


@dataclass(frozen=True)
class WarmParent:
    """It ends when the line to it closes."""

    process: subprocess.Popen[bytes]
    control: socket.socket

    @classmethod
    def start(cls) -> "WarmParent":
        ours, theirs = socket.socketpair()
        with theirs:
            process = subprocess.Popen(
                [sys.executable, "-P", "-m", "autograder.sandbox.parent", str(theirs.fileno())],
                cwd="/",
                env=environment(),
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
                start_new_session=True,
            )
        return cls(process, ours)


class Spares:
    """Warm parents that were started ahead, for this process or its forks to take, one each."""

    def __init__(self, count: int, niceness: int) -> None:
        self.parents = [WarmParent.start() for _ in range(count)]
        for parent in self.parents:
            with suppress(OSError):  # it is that low already
                os.setpriority(os.PRIO_PROCESS, parent.process.pid, niceness)
        # Forks share a pipe, and only one of them can read each byte of it.
        self.tickets, entrance = os.pipe()
        os.write(entrance, bytes(range(count)))
        os.close(entrance)

    def take(self) -> WarmParent | None:
        ticket = os.read(self.tickets, 1)
        return self.parents[ticket[0]] if ticket else None


_spares: Spares | None = None


def start_spares(count: int, niceness: int) -> None:
    global _spares
    _spares = Spares(count, niceness)


def _warm_parent() -> WarmParent:
    """This thread's own."""
    if getattr(_local, "owner", None) != os.getpid():
        _local.parent = (_spares and _spares.take()) or WarmParent.start()
        _local.owner = os.getpid()
    return _local.parent


def _forget_parent() -> None:
    """It has stopped answering, so the next run starts another."""
    _local.owner = None
    _local.parent.control.close()
    _local.parent.process.kill()
    _local.parent.process.wait()
