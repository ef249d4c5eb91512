"""A student's own work, in sections that can be laid beside another student's."""

import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from autograder.display import without_given_docstrings
from autograder.engine.assignment import Master
from autograder.engine.copy import Copy
from autograder.engine.prompts import prompts_of
from autograder.engine.repair.find import find
from autograder.model import key_of
from autograder.similarity.pieces import Piece, code_pieces, comment_pieces, prose_pieces
from course.matching.cells import Cell, Role

Aspect = Literal["code", "comments", "text"]
CUTTERS: dict[Aspect, Callable[[str], Iterator[Piece]]] = {
    "code": code_pieces,
    "comments": comment_pieces,
    "text": prose_pieces,
}
ASPECTS: dict[str, list[Aspect]] = {"code": ["code", "comments"], "markdown": ["text"]}
MAX_SECTION = 200_000  # characters that are compared
OWN_FILES = "Python files that they added"


class Topic(NamedTuple):
    """What is compared across the class, such as the comments in one answer."""

    title: str  # Markdown
    aspect: Aspect


@dataclass(frozen=True)
class Section:
    source: str
    pieces: np.ndarray  # the numbers of those that were not given


def number_of(piece: str) -> int:
    """Unlike `hash`, it is the same in every process."""
    return zlib.crc32(piece.encode(errors="replace"))


class Reader:
    """It knows the assignment, and so what students were given."""

    def __init__(self, masters: Mapping[str, Master], modules: Mapping[str, bytes]) -> None:
        self.masters = masters
        self.module_names = {path.rpartition("/")[2] for path in modules}
        self.titles = {p.comment_key: p.title for p in prompts_of(masters).values()}
        given = [cell.released for master in masters.values() for cell in master.cells]
        given += [_as_cell(content) for content in modules.values()]
        self.given: dict[Aspect, set[str]] = {aspect: set() for aspect in CUTTERS}
        for cell in given:
            for aspect in ASPECTS.get(cell.kind, []):
                self.given[aspect] |= {piece for piece, _, _ in CUTTERS[aspect](cell.source)}

    def read(self, files: Mapping[str, bytes]) -> tuple[dict[Topic, Section], str | None]:
        """One student's sections, and why there are none from a notebook if that is so."""
        copies, faults = find(files, self.masters)
        cells = [cell for name, copy in copies.items() for cell in self._own_cells(name, copy)]
        for path in sorted(path for path in files if path.endswith(".py")):
            name = path.rpartition("/")[2]
            title = f"`{name}`" if name in self.module_names else OWN_FILES
            cells.append((title, _as_cell(files[path])))

        sources = defaultdict(list)
        for title, cell in cells:
            for aspect in ASPECTS.get(cell.kind, []):
                sources[Topic(title, aspect)].append("\n".join(cell.source.splitlines()))
        sections = {}
        for topic, texts in sources.items():
            source = "\n\n".join(texts)[:MAX_SECTION]
            pieces = {piece for piece, _, _ in CUTTERS[topic.aspect](source)}
            if own := pieces - self.given[topic.aspect]:
                sections[topic] = Section(source, np.fromiter(set(map(number_of, own)), np.uint32))
        return sections, None if copies else "; ".join(faults)

    def _own_cells(self, notebook: str, copy: Copy) -> Iterator[tuple[str, Cell]]:
        """With their titles. A cell that was added or changed goes with the nearest answer."""
        answers = {}
        place, places = 0, []  # counted in the master's cells, so that added ones move nothing
        for cell in copy.cells:
            place += not cell.added
            places.append(place + 0.4 if cell.added else place)
            if cell.role in (Role.ANSWER, Role.TASK):
                name = f"{notebook}/{cell.name}" if len(self.masters) > 1 else cell.name
                answers[place] = self.titles.get(key_of(notebook, cell.name), f"`{name}`")
        for at, cell in zip(places, copy.cells, strict=True):
            if not cell.untouched:
                nearest = min(answers, key=lambda answer: abs(answer - at), default=0)
                content = cell.content
                if cell.master_cell:
                    content = without_given_docstrings(content, cell.master_cell.released)
                yield answers.get(nearest, f"`{notebook}`"), content


def _as_cell(module: bytes) -> Cell:
    return Cell("code", module.decode("utf-8-sig", errors="replace"))
