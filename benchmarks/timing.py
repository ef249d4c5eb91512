"""Whole-process measurements."""

import os
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

BIN = Path(sys.executable).parent


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float  # the peak of the largest process


def measure(folder: Path, *commands: list[str]) -> Cost:
    """Run this environment's programs side by side in `folder`, until all have ended."""
    environment = os.environ | {"PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}"}
    environment.pop("PYTHONDONTWRITEBYTECODE", None)
    os.sync()  # or the command would wait while the files of the set-up are written out
    start, peak = time.perf_counter(), 0.0
    with (log := folder / "benchmark.log").open("w") as output:
        running = [
            subprocess.Popen(words, cwd=folder, env=environment, stdout=output, stderr=output)
            for words in commands
        ]
        for process in running:
            _, status, usage = os.wait4(process.pid, 0)
            if status:
                sys.exit(f"{process.args!r} failed:\n{log.read_text()[-2000:]}")
            peak = max(peak, usage.ru_maxrss / 1024)
    return Cost(time.perf_counter() - start, peak)
