"""All that waits for a person, a pile for each question, with similar answers side by side."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from autograder.digests import digest
from autograder.engine.prompts import Prompt
from autograder.marking.decide import version_of
from autograder.marking.submission import has_doubt, submission_version
from autograder.model import Key, Question, Standing
from autograder.policy.groups import once_each
from autograder.policy.status import NOT_RUN
from autograder.store.answers import graded_cells
from autograder.store.book import Book
from course.matching.cells import Cell, Role

SUBMISSIONS = "submissions"  # in place of a question's key: the doubts on files and lateness
COMPARED = 5000  # characters of each answer


@dataclass(frozen=True)
class Waiting:
    student: str
    version: str
    text: str = ""
    doubt: str | None = None
    same: str | None = None  # is shared by identical answers


@dataclass
class Pile:
    waiting: dict[str, Waiting] = field(default_factory=dict)  # by student, in marking order

    def identical_to(self, student: str) -> list[Waiting]:
        own = self.waiting.get(student)
        if own is None or own.same is None:
            return []
        return [other for other in self._others(student) if other.same == own.same]

    def same_cause_as(self, student: str) -> list[Waiting]:
        own = self.waiting.get(student)
        if own is None or own.doubt is None:
            return []
        return [other for other in self._others(student) if other.doubt == own.doubt]

    def _others(self, student: str) -> list[Waiting]:
        return [other for other in self.waiting.values() if other.student != student]


def waits(standing: Standing, key: Key) -> bool:
    if key == SUBMISSIONS:
        return has_doubt(standing)
    return any(question.key == key and needs_marker(question) for question in standing.questions)


def needs_marker(question: Question) -> bool:
    """A test that has not been run waits for `mlcourse grade` instead."""
    return question.waiting and question.doubt != NOT_RUN


def make_piles(book: Book, prompts: Mapping[Key, Prompt]) -> dict[Key, Pile]:
    """In the order of the questions. The doubts on whole submissions come first."""
    found: dict[Key, list[Waiting]] = defaultdict(list)
    for standing in once_each(book.standings()):
        student = standing.student_id
        if has_doubt(standing):
            found[SUBMISSIONS].append(Waiting(student, submission_version(standing)))
        notebooks: dict[str, dict[str, Cell]] = {}
        for question in standing.questions:
            if question.key not in prompts or not needs_marker(question):
                continue
            if question.notebook not in notebooks:
                cells = graded_cells(book.course, book.name, student, question.notebook)
                notebooks[question.notebook] = {cell.grade_id: cell for cell in cells}
            cells_by_id = notebooks[question.notebook]
            waiting = _waiting(standing, question, prompts[question.key], cells_by_id)
            found[question.key].append(waiting)
    keys = [SUBMISSIONS, *(question.key for question in book.questions)]
    return {key: Pile({each.student: each for each in _in_order(found[key])}) for key in keys}


def _waiting(
    standing: Standing, question: Question, prompt: Prompt, cells: Mapping[str, Cell]
) -> Waiting:
    version = version_of(standing, question.key, prompt.comment_key)
    answer = cells.get(prompt.comment_key.partition("/")[2]) if prompt.comment_key else None
    if answer is None or prompt.role is Role.TASK:
        return Waiting(standing.student_id, version, doubt=question.doubt)
    same = None
    # Only our grader's digest covers the cells in which an answer goes on. A link may lead to a
    # file of the student's own.
    if question.mark.answer and not question.doubt and "src=" not in answer.source:
        same = digest([question.mark.answer, answer.layout, answer.outputs])
    return Waiting(standing.student_id, version, answer.source[:COMPARED], question.doubt, same)


def _in_order(waiting: Sequence[Waiting]) -> list[Waiting]:
    """Plain answers first, and then those with a doubt, cause by cause."""
    by_cause = defaultdict(list)
    for each in waiting:
        by_cause[each.doubt or ""].append(each)
    ordered = []
    for cause in sorted(by_cause):
        # Shuffled, so that the order tells nothing of the names.
        group = sorted(by_cause[cause], key=lambda each: digest(each.student))
        ordered += [group[at] for at in similar_order([each.text for each in group])]
    return ordered


def similar_order(texts: Sequence[str]) -> list[int]:
    """Start at the most typical text, and always go on to the nearest that is left."""
    if len(set(texts)) < 3:
        return sorted(range(len(texts)), key=lambda at: texts[at])
    from sklearn.feature_extraction.text import TfidfVectorizer

    words = TfidfVectorizer(token_pattern=r"[A-Za-z0-9_]+|\S", sublinear_tf=True, dtype=np.float32)
    vectors = words.fit_transform([f"{text} ." for text in texts])
    likeness = vectors @ vectors.sum(axis=0).A1
    left, order = np.ones(len(texts), dtype=bool), []
    while left.any():
        nearest = int(np.where(left, likeness, -1).argmax())
        order.append(nearest)
        left[nearest] = False
        likeness = vectors @ vectors[nearest].toarray().ravel()
    return order
