"""The student's process: takes steps one at a time, and answers each with plain data."""

import os
import signal
import site
import socket
import sys
from collections import defaultdict
from contextlib import nullcontext, suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import numpy.ma  # NumPy would import these only when each worker asks for them
import numpy.random
import numpy.typing

from autograder.sandbox.diagnosis import MAX_FAILURES
from autograder.sandbox.job import COURSE, HOME, MB, Calls, Code, Failure, Limits, Origin
from autograder.sandbox.shell import Shell
from course.checking.call import Outcome, call
from course.checking.inquiry import inquire
from course.checking.kinds import read_suite
from course.checking.plain import dumps, loads
from course.checking.suite import Suite

_imported: dict[str, set[str]] = defaultdict(set)  # the modules' names, by their package


def note_imports() -> None:
    """Before a fork, since afterwards each page that this reads would have to be copied."""
    for name in sys.modules:
        _imported[name.partition(".")[0]].add(name)


def work(shell: Shell, channel: socket.socket, folder: Path, place: str, limits: Limits) -> None:
    lines = channel.makefile("rb")
    lines.readline()  # the files are in place
    _move_in(folder, place)
    shell.move_in(folder, folder / HOME)
    pid, first_calls = os.getpid(), dict[str, tuple[dict[str, Any], Any]]()
    for line in lines:
        step = loads(line)
        try:
            signal.signal(signal.SIGINT, signal.default_int_handler)
            if "source" in step:
                reply = _run_cell(shell, Code(**step), int(limits.output_mb * MB))
            elif step["inquiry"]:
                reply = _inquire(shell, Suite.from_plain(step["inquiry"]))
            else:
                _restore_names(shell, step["function"], first_calls)
                probe = read_suite(step["probe"]) if step["probe"] else None
                reply = _call_function(shell, Calls(**step | {"probe": probe}))
            signal.signal(signal.SIGINT, signal.SIG_IGN)
        except KeyboardInterrupt:
            reply = {"failures": [Failure("KeyboardInterrupt: ", Origin.INTERRUPT)]}
        if os.getpid() != pid:  # the student's code forked, and its child came back here
            return
        for kind in ("failures", "caught"):
            reply[kind] = [_as_plain(failure) for failure in reply.get(kind, [])]
        channel.sendall(dumps(reply).encode() + b"\n")


def _run_cell(shell: Shell, code: Code, size: int) -> dict[str, Any]:
    caught: list[Failure] = []
    with shell.diagnoser.tracing(caught) if code.traced else nullcontext():
        failures = shell.execute(code.source, code.released, size)
    return {"outputs": shell.outputs.end(), "failures": failures, "caught": caught}


def _restore_names(
    shell: Shell, function: str, first_calls: dict[str, tuple[dict[str, Any], Any]]
) -> None:
    """Put the notebook back as it was when this function was first called."""
    names, on_errors = first_calls.setdefault(function, (dict(shell.user_ns), np.geterr()))
    np.seterr(**on_errors)
    shell.user_ns.clear()
    shell.user_ns.update(names)


def _call_function(shell: Shell, calls: Calls) -> dict[str, Any]:
    if calls.function not in shell.user_ns:
        said = f"NameError: name {calls.function!r} is not defined"
        return {
            "outcomes": [Outcome("raised", said)] * len(calls.cases),
            "failures": [Failure(said, Origin.UNDEFINED, calls.function)],
        }
    answer = shell.user_ns[calls.function]
    if answer is ...:  # the stub of a value
        return {"outcomes": [Outcome("unsolved")] * len(calls.cases)}
    function = calls.probe.probe(answer) if calls.probe else answer
    failures: list[Failure] = []
    caught: list[Failure] = []

    def note(error: BaseException) -> None:
        if len(failures) < MAX_FAILURES:
            failures.append(shell.diagnoser.diagnose(error))

    shell.outputs.begin(0)
    if calls.traced:  # Python has one tracer, so the task's rules go unwatched
        with shell.diagnoser.tracing(caught):
            outcomes = [call(function, dict(case), on_error=note) for case in calls.cases]
    else:
        rules = (calls.ready_made, calls.loops)
        outcomes = [call(function, dict(case), *rules, on_error=note) for case in calls.cases]
    shell.outputs.end()
    return {"outcomes": outcomes, "failures": failures, "caught": caught}


def _inquire(shell: Shell, suite: Suite) -> dict[str, Any]:
    function = shell.user_ns.get(suite.name)
    shell.outputs.begin(0)
    findings = inquire(suite, function, suite.run(function)) if function else ""
    shell.outputs.end()
    return {"findings": findings}


def _as_plain(failure: Failure) -> dict[str, Any]:
    return asdict(failure) | {"origin": failure.origin.value}


def _move_in(folder: Path, place: str) -> None:
    os.chdir(folder / COURSE / place)
    home = str(folder / HOME)
    os.environ.update(dict.fromkeys(["HOME", "TMPDIR", "MPLCONFIGDIR", "NUMBA_CACHE_DIR"], home))
    sys.modules["tempfile"].tempdir = None  # type: ignore[attr-defined]
    # As in a kernel, the working folder comes after the standard library and before the packages.
    path = list(filter(_can_list, sys.path))  # Python 3.15 raises on a denied folder
    packages = {*site.getsitepackages(), site.getusersitepackages()}
    first_package = next((at for at, entry in enumerate(path) if entry in packages), 0)
    sys.path[:] = [*path[:first_package], "", *path[first_package:]]
    sys.path_importer_cache.pop("", None)
    _forget_shadowed_packages()
    sys.dont_write_bytecode = True
    np.random.seed()  # or every fork would draw the same numbers


def _forget_shadowed_packages() -> None:
    """What the parent has imported must not stand in for a module beside the notebook."""
    here = list(Path().iterdir())
    local = {path.stem for path in here if path.suffix == ".py"}
    local |= {path.name for path in here if (path / "__init__.py").exists()}
    shadowed = (local - sys.stdlib_module_names - {"__main__"}) | {"autograder"}
    for package in shadowed:
        for name in _imported[package]:
            sys.modules.pop(name, None)


def _can_list(folder: str) -> bool:
    with suppress(OSError):
        os.scandir(folder).close()
        return True
    with suppress(OSError):
        return Path(folder).is_file()  # a zip of modules
    return False
