"""`make demo` on a fresh clone, with empty caches: python -m benchmarks.fresh [COMMIT]..."""

import os
import resource
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

from autograder.sandbox.libc import libc
from autograder.sandbox.parent import PR_SET_CHILD_SUBREAPER
from benchmarks.timing import measure

ROOT = Path(__file__).parents[1]
WRITTEN_OUTSIDE = ("PIP_CACHE_DIR", "UV_CACHE_DIR", "XDG_CACHE_HOME", "TMPDIR")


def make_demo(commit: str, scratch: Path) -> str:
    """A row of the table. Disk is all that `make demo` leaves, in the clone and in the caches."""
    clone, caches = scratch / "clone", scratch / "caches"
    caches.mkdir()
    subprocess.run(["git", "clone", "--quiet", ROOT, clone], check=True)
    subprocess.run(["git", "checkout", "--quiet", "--detach", commit], cwd=clone, check=True)
    cold = [f"{name}={caches}" for name in WRITTEN_OUTSIDE]
    disk_before, cpu_before = megabytes(scratch), cpu_seconds()
    cost = measure(clone, ["env", *cold, "make", "demo", f"PYTHON={sys.executable}"])
    cpu, disk = cpu_seconds() - cpu_before, megabytes(scratch) - disk_before
    return f"| {commit} | {cost.seconds:.0f} s | {cpu:.0f} s | {disk:.0f} MB |"


def megabytes(folder: Path) -> float:
    """In millions of bytes. `du` counts a file with several names once."""
    kibibytes = int(subprocess.check_output(["du", "-sk", folder]).split()[0])
    return kibibytes * 1024 / 1e6


def cpu_seconds() -> float:
    """Of all the processes started so far, once the last has ended."""
    with suppress(ChildProcessError):
        while True:
            os.wait()
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


if __name__ == "__main__":
    # The grader's warm parents outlive it. Adopt them, so that their time is counted too.
    libc("prctl", PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    print("| `make demo` at | Time | CPU time | Disk |\n|---|--:|--:|--:|")
    for commit in sys.argv[1:] or ["HEAD"]:
        with tempfile.TemporaryDirectory(prefix="fresh-") as folder:
            print(make_demo(commit, Path(folder)), flush=True)
