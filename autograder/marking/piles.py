"""All that waits for a person, a pile for each question, with similar answers side by side."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import groupby

from autograder.digests import digest
from autograder.engine.prompts import Prompt
from autograder.marking.decide import version_of
from autograder.marking.submission import has_doubt, submission_version
from autograder.model import Key, Question, Standing
from autograder.policy.groups import once_each
from autograder.policy.status import NOT_RUN
from autograder.store.answers import graded_cells
from autograder.store.book import Book
from autograder.store.folder import Course
from course.matching.cells import Role

SUBMISSIONS = "submissions"  # in place of a question's key: the doubts on files and lateness
COMPARED = 5000  # characters of each answer
BATCH = 200  # answers are read and put in order so many at a time, so that no marker waits long
TOP = 20  # the next batch is due when one of its answers is this near the top
WORD = re.compile(r"[a-z0-9_]+|\S")  # scripts without spaces go by the character


@dataclass(frozen=True)
class Waiting:
    student: str
    version: str
    doubt: str | None = None
    answer: str = ""  # the grader's digest of it; stock nbgrader leaves none


@dataclass(frozen=True)
class Written:
    """What is kept of an answer once its notebook has been read."""

    text: str = ""
    looks: str | None = None  # a digest of its layout and outputs; None if it can't be compared


@dataclass
class Pile:
    read: Callable[[str], Written] = lambda student: Written()
    waiting: dict[str, Waiting] = field(default_factory=dict)  # by student, in marking order
    # The whole class, marked or not, by the answer's digest and by the grader's doubt.
    by_answer: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    by_cause: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    _written: dict[str, Written] = field(default_factory=dict)
    _ordered: set[str] = field(default_factory=set)

    def identical_to(self, student: str) -> list[Waiting]:
        own = self.waiting.get(student)
        if own is None or own.doubt or not own.answer:
            return []
        looks = self._written_by(student).looks
        if looks is None:
            return []
        alike = [o for o in self._others(student) if o.answer == own.answer and not o.doubt]
        return [other for other in alike if self._written_by(other.student).looks == looks]

    def same_cause_as(self, student: str) -> list[Waiting]:
        own = self.waiting.get(student)
        if own is None or own.doubt is None:
            return []
        return [other for other in self._others(student) if other.doubt == own.doubt]

    def order_the_top(self) -> None:
        """Put similar answers side by side in the next batch, if the markers have come to it."""
        students = list(self.waiting)
        if self._ordered.issuperset(students[:TOP]):
            return
        places = [at for at, student in enumerate(students) if student not in self._ordered][:BATCH]
        batch = [students[at] for at in places]
        ordered = []
        for _, with_one_cause in groupby(batch, key=lambda student: self.waiting[student].doubt):
            group = list(with_one_cause)
            texts = [self._written_by(student).text for student in group]
            ordered += [group[at] for at in similar_order(texts)]
        for at, student in zip(places, ordered, strict=True):
            students[at] = student
        self.waiting = {student: self.waiting[student] for student in students}
        self._ordered.update(batch)

    def put_on_top(self, waiting: Waiting) -> None:
        self.waiting.pop(waiting.student, None)
        self._written.pop(waiting.student, None)
        self.waiting = {waiting.student: waiting} | self.waiting
        self._ordered.add(waiting.student)

    def _others(self, student: str) -> list[Waiting]:
        return [other for other in self.waiting.values() if other.student != student]

    def _written_by(self, student: str) -> Written:
        if student not in self._written:
            self._written[student] = self.read(student)
        return self._written[student]


def waits(standing: Standing, key: Key) -> bool:
    if key == SUBMISSIONS:
        return has_doubt(standing)
    return any(question.key == key and needs_marker(question) for question in standing.questions)


def needs_marker(question: Question) -> bool:
    """A test that has not been run waits for `mlcourse grade` instead."""
    return question.waiting and question.doubt != NOT_RUN


def as_waiting(standing: Standing, question: Question, prompt: Prompt) -> Waiting:
    version = version_of(standing, question.key, prompt.comment_key)
    return Waiting(standing.student_id, version, question.doubt, question.mark.answer)


def make_piles(
    book: Book, prompts: Mapping[Key, Prompt], everyone: Sequence[Standing]
) -> dict[Key, Pile]:
    """In the order of the questions. The doubts on whole submissions come first."""
    piles = {SUBMISSIONS: Pile()}
    for question in book.questions:
        if prompt := prompts.get(question.key):
            read = partial(_read, book.course, book.name, question.notebook, prompt)
            piles[question.key] = Pile(read)
    # Shuffled, so that the order tells nothing of the names.
    for standing in sorted(once_each(everyone), key=lambda each: digest(each.student_id)):
        student = standing.student_id
        if has_doubt(standing):
            piles[SUBMISSIONS].waiting[student] = Waiting(student, submission_version(standing))
        for question in standing.questions:
            if question.key not in piles:
                continue
            pile = piles[question.key]
            if question.mark.answer:
                pile.by_answer[question.mark.answer].append(student)
            if question.mark.doubt:
                pile.by_cause[question.mark.doubt].append(student)
            if needs_marker(question):
                pile.waiting[student] = as_waiting(standing, question, prompts[question.key])
    for pile in piles.values():  # plain answers first, then those with a doubt, cause by cause
        in_order = sorted(pile.waiting.values(), key=lambda each: each.doubt or "")
        pile.waiting = {each.student: each for each in in_order}
    return piles


def _read(course: Course, name: str, notebook: str, prompt: Prompt, student: str) -> Written:
    if prompt.comment_key is None or prompt.role is Role.TASK:
        return Written()
    cells = {cell.grade_id: cell for cell in graded_cells(course, name, student, notebook)}
    answer = cells.get(prompt.comment_key.partition("/")[2])
    if answer is None:
        return Written()
    if "src=" in answer.source:  # a link may lead to a file of the student's own
        return Written(answer.source[:COMPARED])
    return Written(answer.source[:COMPARED], digest([answer.layout, answer.outputs]))


def similar_order(texts: Sequence[str]) -> list[int]:
    """Start at the most typical text, and always go on to the nearest that is left."""
    if not texts:
        return []
    words = [set(WORD.findall(text.lower())) for text in texts]
    uses = Counter(word for each in words for word in each)
    everyday = {word for word, count in uses.items() if count > 0.9 * len(texts)}
    words = [each - everyday for each in words]

    def typicality(at: int) -> float:
        return sum(uses[word] for word in words[at]) / (len(words[at]) or 1)

    def likeness_to_the_last(at: int) -> float:
        """The share of their words that both have."""
        last = words[order[-1]]
        shared = len(last & words[at])
        return (shared + 1) / (len(last) + len(words[at]) - shared + 1)

    left = list(range(len(texts)))
    order = [max(left, key=typicality)]
    left.remove(order[-1])
    while left:
        order.append(max(left, key=likeness_to_the_last))
        left.remove(order[-1])
    return order
