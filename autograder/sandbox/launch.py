"""Where code runs. `forked.py` is fast and can confine; `spawned.py` works on any system.

Nothing that only some systems have is imported until a worker is started.
"""

import importlib
import os
import socket
import sys
import tempfile
from collections.abc import Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Protocol

from autograder.sandbox.job import Sandbox

FOLDER_PREFIX = "mlcourse-run-"
NICENESS = 10  # of grading: pages that people are using come first
# What Python needs to start, and no setting that changes how code runs, as PYTHONOPTIMIZE would.
INHERITED = """
    HOME LANG LC_ALL LC_CTYPE TZ LD_LIBRARY_PATH OPENBLAS_CORETYPE OPENBLAS_L2_SIZE
    PYTHONHOME PYTHONUSERBASE PYTHONNOUSERSITE PYTHONDONTWRITEBYTECODE PYTHONPYCACHEPREFIX
    SYSTEMROOT USERPROFILE
""".split()  # noqa: SIM905
FIXED = {
    "NBGRADER_EXECUTION": "autograde",
    "MPLBACKEND": "module://matplotlib_inline.backend_inline",
    "PYTHONHASHSEED": "0",
    "PYTHONUTF8": "1",
    "PIP_NO_INDEX": "1",  # `!pip install` answers at once, with no retries
    "JOBLIB_MULTIPROCESSING": "0",
    "NUMPY_MADVISE_HUGEPAGE": "0",  # or touching one entry of a large array would cost 2 MB
    **{f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL", "NUMBA")},
}


class DidNotStart(Exception):
    """The worker died before it was given any code."""


class Process(Protocol):
    """A worker that waits for its files and steps."""

    folder: Path
    channel: socket.socket
    listener: int | None  # for `attributes.answer`

    def family(self) -> list[int]:
        """The ids of the worker and of all that it has started."""

    def interrupt(self) -> None: ...

    def end(self) -> int | None:
        """End the family. Returns the worker's exit code, negative for a signal, if it is known."""


def launch(sandbox: Sandbox, modules: Sequence[str]) -> AbstractContextManager[Process]:
    """A fresh worker in a fresh folder, both gone afterwards. It will likely import `modules`."""
    if can_fork():
        from autograder.sandbox.forked import fork

        return fork(sandbox, modules)
    if sandbox.confined or sandbox.user is not None:
        raise RuntimeError("only a forked worker can be confined")
    from autograder.sandbox.spawned import spawn

    return spawn(sandbox)


def get_ready(jobs: int | None) -> None:
    """Let the first workers' libraries load on another core, while this process loads its own."""
    if can_fork():
        from autograder.sandbox.forked import start_spares

        start_spares(min(jobs or os.cpu_count() or 1, 2), NICENESS)


def can_fork() -> bool:
    try:
        return hasattr(os, "fork") and all(map(importlib.import_module, ["resource", "fcntl"]))
    except ImportError:
        return False


def cannot_confine() -> str | None:
    """Why this system can't confine code, or None if it can."""
    if sys.platform != "linux" or not can_fork():
        return "it needs Linux (on Windows, WSL 2)"
    from autograder.sandbox import landlock

    if not landlock.abi():
        return "it needs Linux 5.13 or later, with Landlock enabled"
    try:
        from autograder.sandbox import syscalls  # noqa: F401
    except (ImportError, RuntimeError):
        return "it needs libseccomp (on Debian and Ubuntu, the package libseccomp2)"
    return None


def environment() -> dict[str, str]:
    variables = {name: os.environ[name] for name in INHERITED if name in os.environ} | FIXED
    variables["TMPDIR"] = tempfile.gettempdir()
    variables["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), *os.get_exec_path()])
    # This finds modules, perhaps mlcourse itself. It gives no right to read them when confined.
    if search_path := os.environ.get("PYTHONPATH"):
        folders = [str(Path(folder).absolute()) for folder in search_path.split(os.pathsep)]
        variables["PYTHONPATH"] = os.pathsep.join(folders)
    return variables


def die_with_parent() -> None:
    if sys.platform == "linux":
        from autograder.sandbox.libc import libc

        libc("prctl", 1, 9, 0, 0, 0)  # PR_SET_PDEATHSIG, SIGKILL
