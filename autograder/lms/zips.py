"""The files in a zip or a folder. Nothing here writes to disk."""

import io
import os
import posixpath
import re
import stat
import unicodedata
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from fnmatch import translate
from functools import partial
from itertools import islice
from pathlib import Path, PurePosixPath, PureWindowsPath
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from autograder.errors import UserError
from autograder.store.files import LITTER

MAX_DOWNLOAD_BYTES, MAX_DOWNLOAD_FILES = 20 * 10**9, 200_000
MAX_STUDENT_BYTES, MAX_STUDENT_FILES = 200 * 10**6, 1_000
MAX_NAME_BYTES, MAX_PATH_BYTES = 255, 700  # what Linux and macOS take, in a course's folder
MAX_NESTING = 2  # zips inside the download
SYSTEM_FILES = [*LITTER, ".ipynb_checkpoints", "__pycache__", "Thumbs.db", "desktop.ini"]
IS_LITTER = re.compile("|".join(map(translate, SYSTEM_FILES))).match
BACKUP = re.compile(r"(^|/)backups/[\d-]+\.zip$")  # made by `python -m course update`
DAMAGE = (BadZipFile, zlib.error, EOFError, OSError, ValueError, NotImplementedError)
Files = dict[PurePosixPath, bytes]


@dataclass(frozen=True)
class SentFile:
    """One in a download. It is read only when it is wanted."""

    path: PurePosixPath
    size: int
    read: Callable[[], bytes]
    refusal: str | None = None


@contextmanager
def open_download(path: Path) -> Iterator[list[SentFile]]:
    if path.is_dir():
        yield _within_limits(path, _in_folder(path))
    elif path.suffix.lower() == ".ipynb":
        yield [SentFile(PurePosixPath(path.name), path.stat().st_size, path.read_bytes)]
    elif path.suffix.lower() == ".csv":
        raise UserError(f"{path} is a sheet. Give the zip of students' work, and this as --sheet.")
    else:
        with path.open("rb") as file:
            try:
                # Not every zipper says that its names are UTF-8.
                archive = ZipFile(file, metadata_encoding="utf-8")
            except UnicodeDecodeError:
                message = f"{path} has names that are not UTF-8. Unzip it and collect the folder."
                raise UserError(message) from None
            except DAMAGE:
                raise UserError(f"{path} is not a whole zip file. Download it again.") from None
            yield _within_limits(path, _in_zip(archive))


def unpack(sent: list[SentFile]) -> tuple[Files, dict[str, list[str]]]:
    """One student's files, with zipped notebooks opened; and the names left out, by cause."""
    files: Files = {}
    left_out: dict[str, list[str]] = defaultdict(list)
    places = _Places()
    room, count = MAX_STUDENT_BYTES, MAX_STUDENT_FILES

    def add(sent: list[SentFile], depth: int) -> None:
        nonlocal room, count
        # Notebooks and small files go first, so that a huge data set does not crowd them out.
        wanted = unwrapped(_without_backups(sent))
        for file in sorted(wanted, key=lambda f: (not is_notebook(f.path), f.size)):
            if file.refusal or file.size > room or not count:
                limit = f"past {MAX_STUDENT_BYTES // 10**6} MB or {MAX_STUDENT_FILES:,} files"
                left_out[file.refusal or limit].append(str(file.path))
                continue
            room, count = room - file.size, count - 1
            try:
                data = file.read()
                inner = _zipped_work(file.path, data) if depth < MAX_NESTING else []
            except DAMAGE:
                left_out["damaged"].append(str(file.path))
                continue
            if inner:
                add(inner, depth + 1)
            elif files.get(file.path) != data:
                path = places.free_name(file.path)
                if refusal := places.refusal(path):
                    left_out[refusal].append(str(file.path))
                else:
                    places.take(path)
                    files[path] = data

    add(sent, 0)
    return files, left_out


def _without_backups(sent: list[SentFile]) -> list[SentFile]:
    """Those of a whole kit hold its notebooks as they used to be."""
    if not any(is_notebook(file.path) for file in sent):
        return sent
    return [file for file in sent if not BACKUP.search(str(file.path))]


def unopened(sent: list[SentFile], left_out: Mapping[str, list[str]]) -> Files:
    """For work that gave no notebook: its zip as it came, under a name that says what is wrong.

    The student and the TA are shown that name, and the TA may be able to rescue the notebook.
    """
    causes = [
        cause
        for cause, names in left_out.items()
        if any(is_work(PurePosixPath(name)) for name in names)
    ]
    zips = [file for file in sent if file.path.suffix.lower() == ".zip" and not file.refusal]
    if causes and len(zips) == 1 and zips[0].size <= MAX_STUDENT_BYTES:
        with suppress(*DAMAGE):  # the download itself is damaged there
            return {PurePosixPath(f"{zips[0].path.stem[:40]} ({causes[0]}).zip"): zips[0].read()}
    return {}


class _Places:
    """The names that one student's files have taken. Case is ignored, as some disks do."""

    def __init__(self) -> None:
        self.files: set[str] = set()
        self.folders: set[str] = set()

    def free_name(self, path: PurePosixPath) -> PurePosixPath:
        if is_notebook(path) and self.refusal(path):  # it is found by what it holds, not by name
            path = PurePosixPath(f"{path.stem[:40]}.ipynb")
        while str(path).casefold() in self.files:
            path = path.with_stem(f"{path.stem} copy")
        return path

    def refusal(self, path: PurePosixPath) -> str | None:
        sizes = [len(part.encode()) for part in path.parts]
        if max(sizes) > MAX_NAME_BYTES or len(str(path).encode()) > MAX_PATH_BYTES:
            return "a name too long for the disk"
        if str(path).casefold() in self.folders or self.files & _folders_of(path):
            return "a file and a folder with one name"
        return None

    def take(self, path: PurePosixPath) -> None:
        self.files.add(str(path).casefold())
        self.folders |= _folders_of(path)


def _folders_of(path: PurePosixPath) -> set[str]:
    return {str(folder).casefold() for folder in path.parents}


def is_work(path: PurePosixPath) -> bool:
    return is_notebook(path) or path.suffix.lower() == ".zip"


def is_notebook(path: PurePosixPath) -> bool:
    return ".ipynb" in path.name.lower()  # browsers add .txt or .json


def shared_folders(paths: Iterable[PurePosixPath]) -> tuple[str, ...]:
    folders = [str(path.parent) for path in paths]
    return PurePosixPath(posixpath.commonpath(folders or [""])).parts


def unwrapped(sent: list[SentFile]) -> list[SentFile]:
    """Without the folders that hold everything."""
    depth = len(shared_folders(file.path for file in sent if not file.refusal))
    return [f if f.refusal else replace(f, path=PurePosixPath(*f.path.parts[depth:])) for f in sent]


def _zipped_work(path: PurePosixPath, data: bytes) -> list[SentFile]:
    """Empty for a zip with no notebook in it, which the notebook may open as data."""
    sent = list(_in_zip(ZipFile(io.BytesIO(data)))) if path.suffix.lower() == ".zip" else []
    return sent if any(is_work(file.path) for file in sent) else []


def _within_limits(path: Path, found: Iterable[SentFile]) -> list[SentFile]:
    sent = list(islice(found, MAX_DOWNLOAD_FILES + 1))
    if len(sent) > MAX_DOWNLOAD_FILES or sum(file.size for file in sent) > MAX_DOWNLOAD_BYTES:
        raise UserError(
            f"{path} holds more than {MAX_DOWNLOAD_BYTES // 10**9} GB or {MAX_DOWNLOAD_FILES:,} "
            "files. Download the class in parts and collect each."
        )
    return sent


def _in_zip(archive: ZipFile) -> Iterator[SentFile]:
    for info in archive.infolist():
        path, refusal = _tidy(info.filename.replace("\\", "/")), None
        if not path.name or info.filename[-1] in "/\\" or any(map(IS_LITTER, path.parts)):
            continue
        if path.is_absolute() or ".." in path.parts or any(map(_is_drive, path.parts)):
            refusal = "a path that leaves the folder"
        elif stat.S_ISLNK(info.external_attr >> 16):
            refusal = "a link"
        elif info.flag_bits & 1 or info.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
            refusal = "zipped with a password or an unusual method"
        yield SentFile(path, info.file_size, partial(_read, archive, info), refusal)


def _is_drive(part: str) -> bool:
    return bool(PureWindowsPath(part).drive)


def _read(archive: ZipFile, info: ZipInfo) -> bytes:
    with archive.open(info) as file:
        return file.read(info.file_size + 1)  # a size bounds what a lying header can inflate to


def _in_folder(root: Path) -> Iterator[SentFile]:
    def stop(error: OSError) -> None:  # or a folder that can't be read would be passed over
        raise error

    for folder, subfolders, names in os.walk(root, onerror=stop):
        subfolders[:] = sorted(name for name in subfolders if not IS_LITTER(name))
        for path in (Path(folder, n) for n in [*sorted(names), *subfolders] if not IS_LITTER(n)):
            status = path.lstat()
            if not stat.S_ISDIR(status.st_mode):
                refusal = None if stat.S_ISREG(status.st_mode) else "a link"
                name = _tidy(path.relative_to(root).as_posix())
                yield SentFile(name, status.st_size, path.read_bytes, refusal)


def _tidy(name: str) -> PurePosixPath:
    """macOS splits accents from their letters. Control characters would garble a terminal."""
    name = re.sub(r"[\x00-\x1f\x7f\ud800-\udfff]", "_", name)
    return PurePosixPath(unicodedata.normalize("NFC", name))
