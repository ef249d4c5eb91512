"""Spread work over this machine's cores or a Dask cluster. Results come back as they finish."""

import multiprocessing
import os
import signal
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, ProcessPoolExecutor, wait
from contextlib import contextmanager
from typing import Any, TypeVar

from autograder.errors import UserError
from autograder.extras import install_command
from autograder.sandbox.job import MB
from autograder.sandbox.launch import NICENESS, can_fork, die_with_parent

Key = TypeVar("Key")
Submit = Callable[[Any], Future[Any]]
AHEAD = 8  # items waiting for each core; more would only fill memory
AHEAD_BYTES = 32 * MB  # past this, only as many are sent as there are cores
_task: Callable[[Any], Any]


def spread(
    task: Callable[[Any], Any],
    items: Iterable[tuple[Key, Any]],
    jobs: int | None = None,
    scheduler: str | None = None,
    weight: Callable[[Any], int] = lambda item: 0,
) -> Iterator[tuple[Key, Any]]:
    """`task` may hold much data: it is sent to each process once. `weight` is in bytes."""
    if not scheduler and (jobs or _core_count()) == 1:  # a pool would only cost its start
        yield from ((key, task(item)) for key, item in items)
        return
    with _cluster(task, scheduler) if scheduler else _cores(task, jobs) as (submit, size):
        keys: dict[Future[Any], Key] = {}
        weights: dict[Future[Any], int] = {}

        def is_full() -> bool:
            heavy = sum(weights.values()) > AHEAD_BYTES
            return len(keys) >= (size if heavy else AHEAD * size)

        def finish_some() -> Iterator[tuple[Key, Any]]:
            for future in wait(keys, return_when=FIRST_COMPLETED).done:
                del weights[future]
                yield keys.pop(future), future.result()

        for key, item in items:
            future = submit(item)
            keys[future], weights[future] = key, weight(item)
            del item, future  # or they would hold its memory while the next is read
            while is_full():
                yield from finish_some()
        while keys:
            yield from finish_some()


@contextmanager
def _cores(task: Callable[[Any], Any], jobs: int | None) -> Iterator[tuple[Submit, int]]:
    size, others = jobs or _core_count(), set(multiprocessing.active_children())
    context = multiprocessing.get_context("fork" if can_fork() else "spawn")
    with ProcessPoolExecutor(size, context, _begin, (task,)) as pool:
        try:
            yield (lambda item: pool.submit(_do, item)), size
        except BrokenExecutor:
            raise UserError("A grading process was killed. Run the command again.") from None
        except BaseException:  # on Ctrl-C, do not wait for a slow submission
            for process in set(multiprocessing.active_children()) - others:
                process.kill()
            raise


def _core_count() -> int:
    if not can_fork():
        return os.cpu_count() or 1
    import joblib  # it knows a container's quota

    return joblib.cpu_count()


def _begin(task: Callable[[Any], Any]) -> None:
    global _task
    _task = task
    work_in_background(NICENESS)


def work_in_background(niceness: int) -> None:
    """For a pool's process. It ends with its parent, which alone answers Ctrl-C."""
    die_with_parent()
    if can_fork():
        os.nice(niceness)
    signal.signal(signal.SIGINT, signal.SIG_IGN)


def _do(item: Any) -> Any:
    return _task(item)


@contextmanager
def _cluster(task: Callable[[Any], Any], scheduler: str) -> Iterator[tuple[Submit, int]]:
    try:
        from distributed import Client

        client = Client(scheduler, timeout=10)
        client.wait_for_workers(1, timeout=60)
    except ImportError:
        command = install_command("cluster")
        raise UserError(f"--scheduler needs Dask. To install it, run:\n{command}") from None
    except (OSError, ValueError) as error:
        raise UserError(f"No Dask cluster answers at {scheduler}: {error}") from error
    with client, client.get_executor(pure=False) as pool:
        shared = client.submit(lambda: task)  # unlike scattered data, this outlives any worker
        size = sum(client.nthreads().values())
        yield (lambda item: pool.submit(lambda do, x: do(x), shared, item)), size
