"""The warm parent: a process that imports the libraries once, and forks a worker for each run.

A fork copies memory, so this program starts clean and is never sent code, cases or a seed. It has
a session of its own, so that it outlives a killed grader long enough to end the worker.
"""

import errno
import gc
import importlib
import json
import os
import resource
import signal
import socket
import sys
import tempfile
import traceback
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, NoReturn

from autograder.sandbox import unprivileged
from autograder.sandbox.job import MB, Limits
from autograder.sandbox.launch import FOLDER_PREFIX, die_with_parent
from autograder.sandbox.libc import libc
from autograder.sandbox.shell import Shell
from autograder.sandbox.worker import note_imports, work

PR_SET_CHILD_SUBREAPER = 36
# Memory that is reserved but never touched costs nothing, so `watch` counts only what is resident.
RESERVED = 16  # times the limit on memory


def serve(control: socket.socket) -> None:
    if sys.platform == "linux":
        libc("prctl", PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)  # adopt the worker's orphans
    tempfile.tempdir = os.environ["TMPDIR"]  # even if it is full, when Python would pick another
    shell = Shell.start()
    noted = 0  # modules
    while True:
        message, descriptors, *_ = socket.recv_fds(control, 2**16, 1)
        if not descriptors:
            return
        request = json.loads(message)
        for module in request["modules"]:
            with suppress(ImportError):
                importlib.import_module(module)
        confinement = None
        if request["confined"]:
            confinement = _prepare(tuple(request["limits"]["readable"]), tuple(request["secrets"]))
        if len(sys.modules) != noted:
            note_imports()
            noted = len(sys.modules)
        gc.freeze()  # or a worker's first collection would copy every page
        with tempfile.TemporaryDirectory(prefix=FOLDER_PREFIX, ignore_cleanup_errors=True) as name:
            folder = Path(name).resolve()
            if (pid := os.fork()) == 0:
                control.close()
                _become_worker(shell, descriptors[0], folder, confinement, request)
            os.close(descriptors[0])
            try:
                control.sendall(json.dumps([pid, str(folder)]).encode())
                control.recv(1)  # the run is over, or the grader is gone
            finally:
                code = _end(pid, request["user"])
        control.sendall(str(code).encode())


@cache
def _prepare(readable: tuple[str, ...], secrets: tuple[str, ...]) -> Any:
    from autograder.sandbox.confine import Confinement

    return Confinement(readable, secrets)


def _become_worker(
    shell: Shell, descriptor: int, folder: Path, confinement: Any, request: dict[str, Any]
) -> NoReturn:
    try:
        os.setsid()
        limits = Limits(**request["limits"])
        _set_limits(limits)
        listener = confinement.enter(folder) if confinement else None
        if request["user"] is not None:
            unprivileged.become(request["user"], limits)
        die_with_parent()
        os.set_inheritable(descriptor, False)
        channel = socket.socket(fileno=descriptor)
        if listener is None:
            channel.sendall(b".")
        else:
            socket.send_fds(channel, [b"."], [listener])
            os.close(listener)  # or the code could answer its own requests
        work(shell, channel, folder, request["place"], limits)
        os._exit(0)
    except ConnectionError:  # the grader has hung up, and says why itself
        pass
    except BaseException:
        traceback.print_exc(file=sys.__stderr__)
    finally:
        os._exit(1)


def _set_limits(limits: Limits) -> None:
    """The limits that the kernel can hold for one process; `watch` holds them for the family."""
    for kind, value in [
        (resource.RLIMIT_DATA, RESERVED * limits.memory_mb * MB),
        (resource.RLIMIT_FSIZE, limits.file_mb * MB),
        (resource.RLIMIT_CPU, 2 * limits.notebook_seconds + 10),
        (resource.RLIMIT_NOFILE, 512),
        (resource.RLIMIT_CORE, 0),
    ]:
        with suppress(ValueError):  # already lower, or not on this system
            resource.setrlimit(kind, (int(value), int(value)))


def _end(pid: int, user: int | None) -> int:
    """Returns the worker's exit code. If it had already died, that tells why."""
    for kill in (os.kill, os.killpg):
        with suppress(ProcessLookupError, PermissionError):
            kill(pid, signal.SIGKILL)
    _, status = os.waitpid(pid, 0)
    if user is not None:
        unprivileged.end_descendants()
        unprivileged.remove_traces(user)
    with suppress(ChildProcessError):
        while True:
            os.waitpid(-pid, 0)
    return os.waitstatus_to_exitcode(status)


if __name__ == "__main__":
    try:
        serve(socket.socket(fileno=int(sys.argv[1])))
    except OSError as error:  # the grader has gone, or will itself say that the disk is full
        if not isinstance(error, ConnectionError) and error.errno != errno.ENOSPC:
            raise
    os._exit(0)
