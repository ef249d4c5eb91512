"""Receipts for what is handed in on the site, in two lanes.

Each upload first gets half a second in the quick lane, which is plenty for most. Only if that cuts
it short does it go on to the slow lane, with the course's own limits. So code that never ends holds
up only other such code.
"""

import asyncio
import logging
import multiprocessing
import os
import pickle
import tempfile
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from autograder.engine.assignment import Assignment
from autograder.engine.pool import work_in_background
from autograder.engine.receipt import receipt_for, visible_only
from autograder.engine.repair.find import find
from autograder.errors import UserError
from autograder.lms.from_site import files_in
from autograder.model import Receipt
from autograder.sandbox.job import Sandbox
from autograder.sandbox.launch import cannot_confine
from autograder.store.files import files_of
from autograder.store.folder import Course
from autograder.store.given import remember_given
from autograder.store.hand_ins import Inbox, Upload
from autograder.store.limits import sandbox_for
from autograder.store.masters import load_assignment, saved_at

QUICK_SECONDS = 0.5
QUICK_PROCESSES = 3
log = logging.getLogger(__name__)


class Lane:
    """Use it from the event loop's thread: its processes end with the thread that starts them."""

    def __init__(self, size: int, niceness: int) -> None:
        self.size, self.niceness = size, niceness
        self.pool = self._new_pool()

    async def run(self, task: Callable[..., Receipt], *arguments: Any) -> Receipt:
        pool = self.pool
        try:
            return await asyncio.wrap_future(pool.submit(task, *arguments))
        except BrokenExecutor:  # as when the system was short of memory
            if pool is self.pool:
                self.pool = self._new_pool()
            raise

    def _new_pool(self) -> ProcessPoolExecutor:
        context = multiprocessing.get_context("spawn")  # a server has threads, so it must not fork
        return ProcessPoolExecutor(self.size, context, _begin, (self.niceness,))


class Receipts:
    def __init__(self, course: Course) -> None:
        self.course = course
        self.sandbox = None if cannot_confine() else sandbox_for(course)
        self._quick, self._slow = Lane(QUICK_PROCESSES, 5), Lane(1, 19)
        # The lanes read each assignment from a file, once. With its data it is megabytes long.
        self._folder = tempfile.TemporaryDirectory(prefix="mlcourse-serve-")
        self._assignments: dict[str, tuple[object, Path]] = {}
        self._loading = threading.Lock()
        if self.sandbox:  # it has the model answers, and /tmp may be among the readable folders
            self.sandbox = replace(self.sandbox, secrets=[*self.sandbox.secrets, self._folder.name])
        self._under_way: dict[Upload, asyncio.Event] = {}  # set once there is a first receipt
        self._tasks: set[asyncio.Task[None]] = set()

    async def warm_up(self, names: Sequence[str]) -> None:
        """So that the first student waits for no process to start."""
        for name in names:
            try:
                assignment = await asyncio.to_thread(self._assignment, name)
            except UserError as error:
                log.warning("Hand-ins of %s are stored, but get no receipt: %s", name, error)
                continue
            if sandbox := _quick(self.sandbox):
                runs = [
                    self._quick.run(_blank, assignment, sandbox) for _ in range(QUICK_PROCESSES)
                ]
                await asyncio.gather(*runs, return_exceptions=True)

    async def of(self, name: str, upload: Upload, seconds: float) -> Receipt | None:
        """Start on it if need be, and wait so long for a first result."""
        receipt = upload.receipt()
        if upload not in self._under_way and (receipt is None or receipt.provisional):
            self._under_way[upload] = asyncio.Event()
            self._tasks.add(task := asyncio.create_task(self._make(name, upload)))
            task.add_done_callback(self._tasks.discard)
        if receipt is None:
            try:
                await asyncio.wait_for(self._under_way[upload].wait(), seconds)
            except TimeoutError:
                return None
        return upload.receipt()

    def close(self) -> None:
        for process in multiprocessing.active_children():
            process.kill()
        for lane in (self._quick, self._slow):
            lane.pool.shutdown(cancel_futures=True)
        self._folder.cleanup()

    async def _make(self, name: str, upload: Upload) -> None:
        try:
            assignment = await asyncio.to_thread(self._assignment, name)
            inbox = Inbox(self.course, name)
            uploads = inbox.of(upload.student)
            uploads = uploads[: uploads.index(upload) + 1]
            receipt = await self._quick.run(_receipt, assignment, _quick(self.sandbox), uploads)
            if receipt.cut_short:
                await asyncio.to_thread(upload.keep, replace(receipt, provisional=True))
                self._under_way[upload].set()
                receipt = await self._slow.run(
                    _unless_replaced, inbox, assignment, self.sandbox, uploads
                )
            await asyncio.to_thread(upload.keep, receipt)
        except Exception as error:  # the upload is safe, and its page tries again
            log.error("No receipt for %s on %s: %r", upload.student, name, error)
        finally:
            self._under_way.pop(upload).set()

    def _assignment(self, name: str) -> Path:
        """With the files of release/: one in source/ may be a solved version."""
        with self._loading:
            released = files_of(self.course, "release", name)
            version = [saved_at(self.course, name), [p.stat().st_mtime for p in released.values()]]
            if name not in self._assignments or self._assignments[name][0] != version:
                whole = load_assignment(self.course, name)
                files = {n: released[n].read_bytes() for n in whole.files if n in released}
                earlier = remember_given(self.course, whole)
                assignment = visible_only(replace(whole, files=files, superseded=earlier))
                with tempfile.NamedTemporaryFile(dir=self._folder.name, delete=False) as file:
                    pickle.dump(assignment, file)
                self._assignments[name] = (version, Path(file.name))
            return self._assignments[name][1]


def _quick(sandbox: Sandbox | None) -> Sandbox | None:
    if sandbox is None:
        return None
    limits = replace(
        sandbox.limits,
        cell_seconds=min(sandbox.limits.cell_seconds, QUICK_SECONDS),
        exercise_seconds=min(sandbox.limits.exercise_seconds, QUICK_SECONDS),
        notebook_seconds=QUICK_SECONDS,
    )
    return replace(sandbox, limits=limits)


def _begin(niceness: int) -> None:
    work_in_background(niceness)
    if (server := multiprocessing.parent_process()) and not server.is_alive():
        os._exit(0)  # it was killed while this process started


@lru_cache(maxsize=16)
def _load(saved: Path) -> Assignment:
    return pickle.loads(saved.read_bytes())


def _blank(saved: Path, sandbox: Sandbox) -> Receipt:
    return receipt_for(_load(saved), sandbox, _load(saved).copy("released"))


def _receipt(saved: Path, sandbox: Sandbox | None, uploads: list[Upload]) -> Receipt:
    assignment = _load(saved)
    files = files_in(uploads, assignment.notebooks)
    if sandbox:
        return receipt_for(assignment, sandbox, files)
    copies, faults = find(files, assignment.notebooks)
    if not copies:
        return Receipt(refusal="; ".join(faults))
    return Receipt(not_run="this server can't run students' code safely")


def _unless_replaced(inbox: Inbox, saved: Path, sandbox: Sandbox, uploads: list[Upload]) -> Receipt:
    """Or one student could fill the slow lane."""
    if inbox.of(uploads[-1].student)[-1] != uploads[-1]:
        return Receipt(not_run="it needed more time, and you have handed in again since")
    return _receipt(saved, sandbox, uploads)
