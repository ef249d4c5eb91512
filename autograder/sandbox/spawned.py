"""Start each worker as a new Python, for systems with no fork. It is slow, and never confined."""

import json
import os
import secrets
import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from pathlib import Path

import psutil

from autograder.sandbox.job import Limits, Sandbox
from autograder.sandbox.launch import FOLDER_PREFIX, DidNotStart, environment

START_SECONDS = 120


@dataclass
class Spawn:
    child: subprocess.Popen[bytes]
    folder: Path
    channel: socket.socket
    listener: int | None = None

    def family(self) -> list[int]:
        with suppress(psutil.Error):
            descendants = psutil.Process(self.child.pid).children(recursive=True)
            return [self.child.pid, *(process.pid for process in descendants)]
        return []

    def interrupt(self) -> None:
        """Windows has no signal for this. The worker is ended soon after."""

    def end(self) -> int | None:
        if self.child.returncode is None:
            for pid in self.family():
                with suppress(psutil.Error):
                    psutil.Process(pid).kill()
        return self.child.wait()


@contextmanager
def spawn(sandbox: Sandbox) -> Iterator[Spawn]:
    """Windows can't pass a socket to a child, so the child calls back, with a password."""
    password = secrets.token_hex(16)
    with (
        tempfile.TemporaryDirectory(prefix=FOLDER_PREFIX, ignore_cleanup_errors=True) as name,
        socket.create_server(("127.0.0.1", 0)) as server,
    ):
        folder = Path(name).resolve()
        request = [server.getsockname(), password, str(folder), asdict(sandbox)]
        child = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            env=environment() | {"MLCOURSE_WORKER": json.dumps(request)},
            stdin=subprocess.DEVNULL,
        )
        server.settimeout(START_SECONDS)
        try:
            channel, _ = server.accept()
        except TimeoutError:
            child.kill()
            raise DidNotStart from None
        process = Spawn(child, folder, channel)
        with channel:
            try:
                channel.settimeout(START_SECONDS)
                if channel.recv(len(password)) != password.encode():
                    raise DidNotStart
                yield process
            finally:
                process.end()


def _be_the_worker() -> None:
    from autograder.sandbox.shell import Shell
    from autograder.sandbox.worker import note_imports, work

    address, password, folder, sandbox = json.loads(os.environ.pop("MLCOURSE_WORKER"))
    with socket.create_connection(tuple(address)) as channel:
        shell = Shell.start()
        note_imports()
        channel.sendall(password.encode())
        work(shell, channel, Path(folder), sandbox["place"], Limits(**sandbox["limits"]))


if __name__ == "__main__":
    _be_the_worker()
