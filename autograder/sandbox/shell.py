"""Jupyter's own shell with no kernel around it. `test_like_a_kernel.py` compares the two."""

import builtins
import getpass
import linecache
import os
import re
import subprocess
import sys
import tempfile
import threading
import traceback
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any, NoReturn

from ipykernel.zmqshell import ZMQInteractiveShell
from IPython.core.compilerop import CachingCompiler
from IPython.core.displayhook import DisplayHook
from IPython.core.displaypub import DisplayPublisher
from IPython.core.error import StdinNotImplementedError
from IPython.core.inputtransformer2 import TransformerManager
from traitlets import Type
from traitlets.config import Config

from autograder.sandbox.diagnosis import MAX_FAILURES, Diagnoser
from autograder.sandbox.job import Failure
from autograder.sandbox.outputs import Outputs

# All of IPython's own syntax within a cell has one of these marks, as in `a = !ls` or `len?`.
MAY_BE_MAGIC = re.compile(r"(?m)^[^\S\n]*[%!,;/]|=[\s\\]*[%!]|\?")


class _Transformer(TransformerManager):
    def do_token_transforms(self, lines: list[str]) -> list[str]:
        """Searching a cell's tokens for magics takes longer than running most cells."""
        if MAY_BE_MAGIC.search("\n".join(lines)):
            return super().do_token_transforms(lines)
        return lines


class _Compiler(CachingCompiler):
    def cache(self, *arguments: Any, **options: Any) -> str:
        """IPython names each cell here. Magics such as %%time name further parts of it."""
        name, shell = super().cache(*arguments, **options), Shell.instance()
        shell.diagnoser.cell = shell.diagnoser.cell or name
        if shell.released is not None:
            shell.diagnoser.tests.add(name)
        return name


class _Hook(DisplayHook):
    shell: Any

    def __call__(self, result: object = None) -> None:
        if result is not None and not self.semicolon_at_end_of_expression(self.shell.source):
            self.update_user_ns(result)
            self.fill_exec_result(result)
            if bundle := self.compute_format_data(result)[0]:
                self.shell.outputs.show("execute_result", bundle)


class _Publisher(DisplayPublisher):
    shell: Any

    def publish(self, data: dict[str, Any], *_: object, **options: Any) -> None:
        name = (options.get("transient") or {}).get("display_id")
        if options.get("update"):
            self.shell.outputs.update(name, data)
        else:
            self.shell.outputs.show("display_data", data, name)

    def clear_output(self, wait: bool = False) -> None:
        self.shell.outputs.clear(wait)


class Shell(ZMQInteractiveShell):
    compiler_class = Type(_Compiler)
    displayhook_class = Type(_Hook)  # type: ignore[assignment]
    display_pub_class = Type(_Publisher)  # type: ignore[assignment]

    kind_of_db: Any
    outputs: Outputs
    diagnoser: Diagnoser
    source = ""  # of the cell that is running
    released: str | None = None  # if that is a test, its text as students got it
    errors: list[BaseException]  # those that the cell has shown
    older_threads: list[threading.Thread]

    @classmethod
    def start(cls) -> "Shell":
        """All that can be done before a fork."""
        with tempfile.TemporaryDirectory() as profile:
            shell = cls.instance(
                config=Config(HistoryManager={"enabled": False}),
                ipython_dir=profile,
            )
            shell.run_line_magic("load_ext", "storemagic")
            shell.kind_of_db = type(shell.db)  # its module depends on IPython's version
        cls.__name__ = ZMQInteractiveShell.__name__  # by this, code tells that it is in a notebook
        shell.outputs, shell.diagnoser = Outputs(), Diagnoser(profile, shell.user_ns)
        shell.input_transformer_manager = _Transformer()
        shell.keep_hidden_tests_out_of_history()
        builtins.input = getpass.getpass = _no_input
        threading.excepthook = shell.on_thread_error
        shell.run_cell("display([0])")  # IPython imports more on its first cell
        return shell

    def move_in(self, folder: Path, home: Path) -> None:
        self.diagnoser.folder = str(folder)
        self.db = self.kind_of_db(home / ".ipython")  # for %store and %cd
        self.outputs.capture(folder)

    def execute(self, source: str, released: str | None, size: int) -> list[Failure]:
        """Run a cell. What it shows is in `outputs`."""
        self.outputs.begin(size)
        self.source, self.released, self.errors = source, released, []
        self.diagnoser.cell, self.older_threads = "", threading.enumerate()
        cached, interactivity = set(linecache.cache), self.ast_node_interactivity
        if released is not None:  # if every expression were shown, any might pass for credit
            self.ast_node_interactivity = "last_expr"
        result = self.run_cell(source, store_history=True)
        if released is not None:
            self.ast_node_interactivity = interactivity
        if released not in (None, source):
            for name in set(linecache.cache) - cached:
                del linecache.cache[name]
        raised = result.error_before_exec or result.error_in_exec
        errors = [error for error in self.errors if error is not raised]
        if raised is not None:
            errors.insert(0, raised)
            if released in (None, source):
                sys.last_type, sys.last_value = type(raised), raised
                sys.last_traceback = raised.__traceback__
        return [self.diagnoser.diagnose(error) for error in errors[:MAX_FAILURES]]

    def keep_hidden_tests_out_of_history(self) -> None:
        """A test keeps its place in `In`, with the text that the student has seen."""
        history: Any = self.history_manager
        store = history.store_inputs

        def store_inputs(number: int, source: str, raw: str | None = None) -> None:
            if self.released is not None and raw == self.source:
                source, raw = self.transform_cell(self.released), self.released
            store(number, source, raw)

        history.store_inputs = store_inputs

    def on_thread_error(self, event: threading.ExceptHookArgs) -> None:
        """An assertion that fails in a cell's thread fails the cell."""
        if event.exc_value is None or event.exc_type is SystemExit:
            return
        if event.thread not in self.older_threads:
            self.errors.append(event.exc_value)
            print(_format(event.exc_value), file=sys.stderr)

    def showtraceback(self, exc_tuple: Any = None, *_: object, **__: object) -> None:
        error = exc_tuple[1] if isinstance(exc_tuple, tuple) else sys.exception()
        if error is not None:
            self.errors.append(error)
            self.outputs.show_error(_format(error))

    showsyntaxerror = showindentationerror = showtraceback  # type: ignore[assignment]

    def _format_exception_for_storage(self, *_: object, **__: object) -> dict[str, Any]:
        """The history would hold a failed test's lines."""
        return {"ename": "", "evalue": "", "traceback": []}

    def _tee(self, *_: object, **__: object) -> AbstractContextManager[None]:  # type: ignore[override]
        """The history would hold all that is printed, without limit."""
        return nullcontext()

    def system(self, command: str) -> None:
        """`!command` through pipes, since the sandbox has no terminals."""
        pipes: dict[str, Any] = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        with subprocess.Popen(self.var_expand(command, depth=1), shell=True, **pipes) as process:
            while process.stdout and (chunk := os.read(process.stdout.fileno(), 2**16)):
                sys.stdout.write(chunk.decode(errors="replace"))
        self.user_ns["_exit_code"] = process.returncode

    def should_run_async(self, raw_cell: str, **options: Any) -> bool:
        """IPython compiles the cell to find out."""
        may_wait = "await" in raw_cell or "async" in raw_cell
        return may_wait and super().should_run_async(raw_cell, **options)

    def enable_matplotlib(self, gui: str | None = None) -> Any:
        return super().enable_matplotlib("inline")

    def enable_gui(self, gui: Any = None) -> None:
        """There is no event loop to join."""

    def ask_exit(self) -> NoReturn:
        raise SystemExit


def _format(error: BaseException) -> str:
    """In Python's own way: IPython's costs more than the rest of a submission."""
    report = traceback.TracebackException.from_exception(error, limit=-20)
    report.stack[:] = [frame for frame in report.stack if "IPython" not in frame.filename]
    return "".join(report.format())


def _no_input(prompt: object = "", stream: object = None) -> NoReturn:
    raise StdinNotImplementedError("nobody is there to answer input() during grading")
