"""An IPython extension that says what to do when a cell is run before those that it needs.

It has to be there before the setup cell has run, so installing the kit puts `reminders.json`
among the environment's settings for kernels.
"""

import os
from pathlib import Path
from typing import Any

from course.checking.check import CHECKS
from course.terminal import say


def load_ipython_extension(shell: Any) -> None:
    def after_cell(result: Any) -> None:
        error = result.error_in_exec
        if not isinstance(error, NameError):
            return
        if not Path(CHECKS).exists() or "NBGRADER_EXECUTION" in os.environ:
            return
        if "check" not in shell.user_ns:
            say(
                "○ The setup cell at the top has not run since the kernel started.\n"
                "  Choose Run → Run All Above Selected Cell, and then run this cell again."
            )
        elif error.name and not isinstance(error, UnboundLocalError):
            say(
                f"○ If a cell above defines {error.name}, it has an error or has not run since the "
                "kernel started.\n"
                "  Mend it if need be, and choose Run → Run All Above Selected Cell."
            )

    shell.events.register("post_run_cell", after_cell)
