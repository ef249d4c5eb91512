"""What a kit says of itself: whose it is, how new, and all that it and earlier kits held.

With that, an update can tell an old version of a cell or a file from a student's edit.
"""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from typing import Any, Self

from course.matching.cells import Cell

RECORD = "course/kit.json"


@dataclass(frozen=True)
class Record:
    course: str = ""  # a name for the course that tells nothing about it
    made: int = 0  # in seconds since 1970, and always later than the kit before
    requirements: list[str] = field(default_factory=list)
    files: dict[str, str] = field(default_factory=dict)  # the digest of each, by path
    # By path, in this kit and all before it:
    versions: dict[str, list[str]] = field(default_factory=dict)  # the file's digests
    cells: dict[str, list[list[str]]] = field(default_factory=dict)  # each cell's id and digest

    @classmethod
    def read(cls, content: bytes) -> Self:
        """Fields that a later version added are left out."""
        saved = json.loads(content)
        return cls(**{name: saved[name] for name in cls.__dataclass_fields__})

    @classmethod
    def of(cls, files: Mapping[str, bytes]) -> Self:
        """The record of these files alone."""
        digests = {path: fingerprint(content) for path, content in files.items()}
        cells = {}
        for path in files:
            if path.endswith(".ipynb"):
                found = map(as_cell, json.loads(files[path])["cells"])
                cells[path] = [[cell.id, cell_fingerprint(cell)] for cell in found]
        return cls(files=digests, versions={p: [d] for p, d in digests.items()}, cells=cells)

    def remembering(self, earlier: "Record") -> "Record":
        versions = _joined(earlier.versions, self.versions)
        return replace(self, versions=versions, cells=_joined(earlier.cells, self.cells))

    def gave(self, path: str, content: bytes) -> bool:
        return fingerprint(content) in self.versions.get(path, [])

    def as_bytes(self) -> bytes:
        return json.dumps(asdict(self), sort_keys=True).encode()


def fingerprint(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:20]


def cell_fingerprint(cell: Cell) -> str:
    return fingerprint(ascii(cell.layout).encode())


def as_cell(saved: dict[str, Any]) -> Cell:
    """Just what it takes to recognise a cell by."""
    kind = "code" if saved["cell_type"] == "code" else "markdown"
    grade_id = saved.get("metadata", {}).get("nbgrader", {}).get("grade_id", "")
    return Cell(kind, "".join(saved["source"]), str(saved.get("id") or ""), str(grade_id))


def _joined(first: dict[str, list[Any]], second: dict[str, list[Any]]) -> dict[str, list[Any]]:
    joined = dict(first)
    for path, entries in second.items():
        known = first.get(path, [])
        joined[path] = known + [entry for entry in entries if entry not in known]
    return joined
