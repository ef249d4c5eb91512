"""Cells that use the student's own functions, and never stop the notebook if those are wrong."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from traceback import walk_tb
from types import CodeType
from typing import Any

from course.checking.call import is_own
from course.checking.check import endless, failing
from course.checking.patience import Stopped, quote, time_limit
from course.checking.source import globals_used
from course.terminal import say

SECONDS = 300  # a competition's model may take minutes


@contextmanager
def experiment() -> Iterator[None]:
    """Run a block. If it fails, say what to mend in place of a traceback.

    >>> def k_nearest():
    ...     raise NotImplementedError
    >>> with experiment():
    ...     k_nearest()
    ○ Solve k_nearest first, then run this cell again.
    """
    earlier_figures = _figures()
    try:
        with time_limit(SECONDS, suspects=list(endless.values())):
            yield
    except (Exception, SystemExit, Stopped) as error:
        for number in _figures() - earlier_figures:  # half drawn, and may fail again when shown
            sys.modules["matplotlib.pyplot"].close(number)
        say(_report(error))


def _report(error: BaseException) -> str:
    if isinstance(error, Stopped):
        return f"✗ This experiment was stopped {error.place()[1]}. Does that ever end?"
    frames = list(walk_tb(error.__traceback__))
    innermost = frames[-1][0]
    if isinstance(error, NotImplementedError) and "-packages" not in innermost.f_code.co_filename:
        return f"○ Solve {innermost.f_code.co_name} first, then run this cell again."
    own = [(frame, line) for frame, line in frames if is_own(frame)] or frames
    (block, _), (frame, line) = own[0], own[-1]
    said = str(error).strip().partition("\n")[0][:200]
    used = _names_used(block.f_code, block.f_globals, set())
    if wrong := [name for name in block.f_globals if name in failing & used]:
        way_out = f"It uses {wrong[0]}, which fails its check. Mend that, then run this cell again."
    else:
        way_out = "Run the cells above, see that their checks pass, then run this cell again."
    return (
        f"✗ This experiment stopped at {quote(frame.f_code, line)}:\n"
        f"  {type(error).__name__}: {said}\n  {way_out}"
    )


def _names_used(code: CodeType, notebook: dict[str, Any], found: set[str]) -> set[str]:
    """By this code, and by the notebook's functions that it names."""
    for name in globals_used(code) - found:
        found.add(name)
        called = getattr(notebook.get(name), "__code__", None)
        if isinstance(called, CodeType):
            _names_used(called, notebook, found)
    return found


def _figures() -> set[int]:
    pyplot = sys.modules.get("matplotlib.pyplot")
    return set(pyplot.get_fignums()) if pyplot else set()
