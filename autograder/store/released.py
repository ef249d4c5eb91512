"""Read back what students were given. Someone may have edited or damaged it since."""

import zlib
from pathlib import Path
from zipfile import BadZipFile, ZipFile

import nbformat

from autograder.errors import UserError


def released_cells(path: str, content: bytes) -> list[nbformat.NotebookNode]:
    """`path` is the notebook's place in the kit, such as hw1/hw1.ipynb."""
    try:
        return nbformat.reads(content.decode("utf-8-sig"), as_version=4).cells
    except (ValueError, LookupError, TypeError, AttributeError, nbformat.ValidationError):
        assignment = path.partition("/")[0]
        raise UserError(
            f"The released {path} is not a notebook. Run `mlcourse release {assignment}`."
        ) from None


def unzipped_kit(path: Path) -> dict[str, bytes]:
    """The files of kit.zip, by their places in the kit. Nothing, if it is missing or damaged."""
    try:
        with ZipFile(path) as archive:
            return {name.removeprefix("kit/"): archive.read(name) for name in archive.namelist()}
    except (FileNotFoundError, BadZipFile, zlib.error, EOFError):
        return {}
