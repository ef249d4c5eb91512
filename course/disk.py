"""Write files and folders so that a failure, or a kill, leaves the old state or the new one."""

import ctypes
import io
import os
import secrets
import shutil
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from zipfile import ZIP_DEFLATED, ZipFile

UNFINISHED = ".mlcourse-unfinished"  # ends the name of all that is still being written


def read_folder(folder: Path) -> dict[str, bytes]:
    paths = [p for p in sorted(folder.rglob("*")) if p.is_file() and "__pycache__" not in p.parts]
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def zipped(files: Mapping[str, bytes]) -> bytes:
    content = io.BytesIO()
    with ZipFile(content, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        for name, file in files.items():
            archive.writestr(name, file)
    return content.getvalue()


def replace_file(path: Path, content: bytes) -> None:
    """Write a file whole or not at all. Its folder must exist; its permissions stay."""
    with staged_file(path, content):
        pass


def replace_folder(folder: Path, files: Mapping[str, bytes]) -> None:
    """Make `folder` hold just `files`, or leave it as it was. Hold the course's lock."""
    with staged_folder(folder, files):
        pass


def write_files(folder: Path, files: Mapping[str, bytes]) -> list[str]:
    """Write `files` into `folder`, and return the names that had to give way to later ones.

    `data` and `data/a.csv` can't both exist. As in `theirs | ours`, the later one wins.
    """
    displaced = _displaced(list(files))
    for name, content in files.items():
        if name not in displaced:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content)
    return sorted(displaced)


@contextmanager
def staged_file(path: Path, content: bytes) -> Iterator[None]:
    """Write the file out of sight now, and put it in place if the block succeeds."""
    if path.exists() and not path.is_file():  # such as /dev/stdout, which can't be replaced
        yield
        path.write_bytes(content)
        return
    path = path.resolve()
    new = path.with_name(f".{secrets.token_hex(4)}{UNFINISHED}")
    try:
        try:
            with new.open("xb") as file:
                if path.exists():
                    shutil.copymode(path, new)
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
        except OSError as error:
            raise OSError(error.errno, error.strerror, str(path)) from error
        yield
        new.replace(path)
    finally:
        new.unlink(missing_ok=True)


@contextmanager
def staged_folder(folder: Path, files: Mapping[str, bytes]) -> Iterator[None]:
    """Write the folder out of sight now, and put it in place if the block succeeds."""
    folder = folder.resolve()
    new = folder.with_name(f".{folder.name}.new{UNFINISHED}")
    old = folder.with_name(f".{folder.name}.old{UNFINISHED}")
    if old.exists() and not folder.exists():  # a run was killed between the two renames below
        old.rename(folder)
    shutil.rmtree(new, ignore_errors=True)
    shutil.rmtree(old, ignore_errors=True)
    try:
        new.mkdir(parents=True)
        write_files(new, files)
        yield
        if not folder.exists():
            new.rename(folder)
        elif not _exchange(new, folder):
            folder.rename(old)
            new.rename(folder)
            shutil.rmtree(old, ignore_errors=True)
    finally:
        shutil.rmtree(new, ignore_errors=True)


def _exchange(first: Path, second: Path) -> bool:
    """Swap two folders in one step, if the system can. Linux can, but not over NFS."""
    if sys.platform != "linux":
        return False
    renameat2 = getattr(ctypes.CDLL(None), "renameat2", None)
    if renameat2 is None:
        return False
    at_fdcwd, rename_exchange = -100, 2
    return bool(renameat2(at_fdcwd, bytes(first), at_fdcwd, bytes(second), rename_exchange) == 0)


def _displaced(names: list[str]) -> set[str]:
    """The names that need a file where a later one needs a folder, or the other way round."""
    files: set[str] = set()
    folders: set[str] = set()
    displaced = set()
    for name in reversed(names):
        parents = {str(parent) for parent in PurePosixPath(name).parents}
        if name in folders or parents & files:
            displaced.add(name)
        else:
            files.add(name)
            folders |= parents
    return displaced
