"""What a marking server keeps between requests, so that the next answer costs one student's work.

The gradebook has the truth. Each answer is read from it again before it is handed out or saved.
"""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from nbgrader.api import Gradebook

from autograder.digests import digest
from autograder.engine.assignment import Master
from autograder.engine.prompts import Prompt, prompts_of
from autograder.errors import UserError
from autograder.marking.decide import question_in
from autograder.marking.piles import Pile, as_waiting, make_piles, needs_marker, waits
from autograder.model import Key, Standing
from autograder.store.book import Book
from autograder.store.claims import claim, claims_on
from autograder.store.folder import Course
from autograder.store.gradebook import find_assignment, for_one_request
from autograder.store.masters import load_notebooks, saved_at
from autograder.store.rubrics import take_rubrics_from_master
from autograder.tables import shown


@dataclass(frozen=True)
class Marker:
    name: str  # is recorded with their marks
    holder: str  # tells two browsers apart, even under one name


@dataclass
class Papers:
    """Those of one assignment."""

    saved_at: object  # of the masters' files
    masters: dict[str, Master]
    prompts: dict[Key, Prompt]
    students: dict[str, str]  # by alias
    piles: dict[Key, Pile] | None = None


def alias_of(assignment: str, student: str) -> str:
    """Stands for a student in addresses and on pages, so that marking is blind."""
    return digest([assignment, student])[:12]


class Desk:
    def __init__(self, course: Course, gradebook: Gradebook) -> None:
        self.course, self.gradebook = course, gradebook
        self._papers: dict[str, Papers] = {}
        self._lock = threading.RLock()  # the papers and the piles are shared by all requests

    @contextmanager
    def opened(self, name: str) -> Iterator[Book]:
        """For one request."""
        self.course.require(name)
        with self._lock, for_one_request(self.gradebook):
            find_assignment(self.gradebook, name)
            yield Book(self.course, self.gradebook, name)

    def papers(self, book: Book) -> Papers:
        version = saved_at(self.course, book.name)
        papers = self._papers.get(book.name)
        if papers is None or papers.saved_at != version:
            masters = load_notebooks(self.course, book.name)
            papers = Papers(version, masters, prompts_of(masters), {})
            take_rubrics_from_master(book, papers.prompts)
            self._papers[book.name] = papers
        return papers

    def prompt(self, book: Book, key: Key) -> Prompt:
        prompts = self.papers(book).prompts
        if key not in prompts:
            raise UserError(f"The master has no question {shown(key)} now.")
        return prompts[key]

    def student(self, book: Book, alias: str) -> str:
        known = self.papers(book).students
        if alias not in known:
            known |= {alias_of(book.name, student): student for student in book.students()}
        if alias not in known:
            raise UserError("There is no such submission.")
        return known[alias]

    def piles(self, book: Book) -> dict[Key, Pile]:
        papers = self.papers(book)
        if papers.piles is None:
            papers.piles = make_piles(book, papers.prompts, book.standings())
        return papers.piles

    def pile(self, book: Book, key: Key) -> Pile:
        return self.piles(book).get(key, Pile())

    def sort_again(self, book: Book, everyone: Sequence[Standing]) -> None:
        """So that newly graded work joins the piles."""
        papers = self.papers(book)
        papers.piles = make_piles(book, papers.prompts, everyone)

    def file_away(self, book: Book, key: Key, saved: Sequence[Standing]) -> None:
        """Marked answers leave the pile. One whose mark was taken back returns to it."""
        pile = self.pile(book, key)
        for standing in saved:
            question = question_in(standing, key)
            if needs_marker(question):
                pile.put_on_top(as_waiting(standing, question, self.prompt(book, key)))
            else:
                pile.waiting.pop(standing.student_id, None)

    def hand_out(
        self, book: Book, marker: Marker, key: Key | None, skipped: str | None
    ) -> tuple[Key, str] | None:
        """A question and a student whom nobody else has. After this pile come the later ones."""
        keys = list(self.piles(book))
        start = keys.index(key) if key in keys else 0
        for each in keys[start:] + keys[:start]:
            if student := self._from_pile(book, marker, each, skipped if each == key else None):
                return each, student
        return None

    def _from_pile(self, book: Book, marker: Marker, key: Key, skipped: str | None) -> str | None:
        pile = self.piles(book)[key]
        if not pile.waiting:
            return None
        pile.order_the_top()
        if skipped in pile.waiting:
            pile.waiting[skipped] = pile.waiting.pop(skipped)  # to the bottom
        claims = claims_on(book, key)
        own = claims.pop(marker.holder, None)
        taken = set(claims.values())
        if skipped:
            taken.add(skipped)
        taken |= {twin.student for student in taken for twin in pile.identical_to(student)}
        for student in sorted(pile.waiting, key=lambda student: student != own):
            if student in taken:
                continue
            if not waits(book.standing(book.read(student)), key):
                del pile.waiting[student]
            elif claim(book, marker.holder, key, student):
                return student
        return None
