"""All that is on the screen while one answer is marked."""

from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from itertools import takewhile
from urllib.parse import urlencode

from autograder.display import without_given_docstrings
from autograder.engine.assignment import Master
from autograder.engine.copy import Copy, CopyCell
from autograder.engine.prompts import Prompt
from autograder.marking.decide import NONE_APPLY, last_save, question_in, version_of
from autograder.marking.desk import Desk, Marker, alias_of
from autograder.marking.piles import SUBMISSIONS, Pile, Waiting, as_waiting
from autograder.marking.rubric import rubric_version
from autograder.marking.submission import submission_version
from autograder.model import Answer, LookAgain, Question, RubricItem, Standing, Work
from autograder.policy.review import comment_on, open_request
from autograder.policy.rubrics import deducts, in_use
from autograder.store.answers import answer_to, graded_copy, with_pictures
from autograder.store.book import Book
from autograder.store.claims import claims_on
from autograder.store.rubrics import load_rubrics
from autograder.times import course_zone, spelled
from course.matching.cells import Cell, Role

OFFERED = 200  # earlier comments


@dataclass
class Screen:
    desk: Desk
    book: Book
    key: str  # a question's, or SUBMISSIONS
    student: str

    def address(self, page: str, **more: str) -> str:
        where = {"assignment": self.book.name, "question": self.key, "work": self.alias}
        return f"{page}?{urlencode(where | more, errors='replace')}"

    def is_held_by(self, marker: Marker) -> bool:
        return claims_on(self.book, self.key).get(marker.holder) == self.student

    def spelled(self, time: datetime) -> str:
        return spelled(time, course_zone(self.book.course.config))

    @property
    def alias(self) -> str:
        return alias_of(self.book.name, self.student)

    @cached_property
    def work(self) -> Work:
        return self.book.read(self.student)

    @cached_property
    def standing(self) -> Standing:
        return self.book.standing(self.work)

    @property
    def version(self) -> str:
        if self.key == SUBMISSIONS:
            return submission_version(self.standing)
        return version_of(self.standing, self.key, self.prompt.comment_key)

    @property
    def pile(self) -> Pile:
        return self.desk.pile(self.book, self.key)

    @property
    def files(self) -> list[str]:
        return list(self.book.submitted.own_files(self.student))

    # The question.

    @cached_property
    def question(self) -> Question:
        return question_in(self.standing, self.key)

    @cached_property
    def prompt(self) -> Prompt:
        return self.desk.prompt(self.book, self.key)

    @property
    def wording(self) -> list[Cell]:
        return [self._with_pictures(cell, None) for cell in self.prompt.wording]

    @property
    def model_answer(self) -> list[Cell]:
        return [self._with_pictures(cell, None) for cell in self.prompt.model_answer if cell.source]

    @cached_property
    def rubric(self) -> list[RubricItem]:
        return in_use(load_rubrics(self.book).get(self.key, []))

    @property
    def rubric_version(self) -> str:
        return rubric_version(self.rubric)

    @property
    def starts_from(self) -> float:
        return self.question.max_score if deducts(self.rubric) else 0

    @cached_property
    def offered_comments(self) -> list[str]:
        key = self.prompt.comment_key
        return self.book.comments_on(key)[:OFFERED] if key else []

    # The student's answer.

    @property
    def _master(self) -> Master:
        return self.desk.papers(self.book).masters[self.question.notebook]

    @cached_property
    def copy(self) -> Copy:
        course, notebook = self.book.course, self.question.notebook
        return graded_copy(course, self.book.name, self.student, notebook, self._master)

    @cached_property
    def _own(self) -> list[CopyCell]:
        return answer_to(self.copy, self.question.name)

    @property
    def is_gone(self) -> bool:
        return all(cell.restored for cell in self.copy.cells)

    @property
    def cells(self) -> list[Cell]:
        return [self._shown(cell) for cell in self._own if cell not in self._above_task]

    @property
    def above_task(self) -> list[Cell]:
        return [self._shown(cell) for cell in self._above_task]

    @cached_property
    def _above_task(self) -> list[CopyCell]:
        """Any of their work may count for a task, but the answer is mostly below it."""
        if self.prompt.role is not Role.TASK:
            return []
        above = takewhile(lambda cell: cell.name != self.question.name, self.copy.cells)
        return [cell for cell in above if cell in self._own]

    @property
    def test(self) -> Cell | None:
        """With its hidden part, and what came of running it."""
        cell = next(cell for cell in self.copy.cells if cell.name == self.question.name)
        if cell.role is not Role.TEST:
            return None
        source = self._master.added_tests.get(cell.name, cell.code)
        return replace(cell.content, source=source.strip())

    @property
    def first_error(self) -> Cell | None:
        """The first cell above the question to fail, unless it is on the screen anyway."""
        if not self.question.doubt:
            return None
        for cell in self.copy.cells:
            if cell.name == self.question.name or cell in self._own:
                break
            failed = any(output["output_type"] == "error" for output in cell.content.outputs)
            if failed and cell.role is not Role.TEST and not cell.untouched:
                return cell.content
        return None

    @property
    def elsewhere(self) -> list[Cell]:
        """Where a blank answer may have been written, the nearest cell first."""
        cells = self.copy.cells
        at = next(at for at, cell in enumerate(cells) if cell.name == self.question.name)
        if not (self.question.doubt and cells[at].role is Role.ANSWER and cells[at].untouched):
            return []
        above = [cell for cell in cells[:at] if cell.role is Role.ANSWER][-1:]
        own = [cell for cell in cells if cell.role in (None, Role.GIVEN)]
        written = [c for c in own + above if not c.untouched and c not in self._own]
        written.sort(key=lambda cell: abs(cells.index(cell) - at))
        return [self._shown(cell) for cell in written if cell.content.text]

    def _shown(self, cell: CopyCell) -> Cell:
        content = cell.content
        if cell.master_cell:
            content = without_given_docstrings(content, cell.master_cell.released)
        return self._with_pictures(content, self.student)

    def _with_pictures(self, cell: Cell, student: str | None) -> Cell:
        return with_pictures(self.book.course, self.book.name, student, cell)

    # What has been decided so far.

    @property
    def record(self) -> Answer:
        return self.work.grading.answers.get(self.key, Answer())

    @property
    def request(self) -> LookAgain | None:
        return open_request(self.record)

    @property
    def earlier_cell(self) -> Cell | None:
        """The answer that the present mark was given for, if it is no longer this one."""
        basis = self.record.basis
        if not (self.question.doubt and basis and basis.text):
            return None
        return Cell(self.cells[0].kind if self.cells else "markdown", basis.text)

    @property
    def score(self) -> float | None:
        """Without extra credit."""
        score = self.question.score
        return None if score is None else round(score - self.question.extra_credit, 4)

    @property
    def form(self) -> dict[str, object]:
        """The fields as the present mark fills them."""
        decision, extra = self.question.decision, self.work.entries[self.key].extra_credit
        items: tuple[int, ...] = ()
        is_typed = self.question.by_hand
        if decision and decision.by_rubric:
            items, is_typed = decision.items or (NONE_APPLY,), bool(decision.adjustment)
        return {
            "item": items,
            "score": f"{self.score:g}" if is_typed else "",
            "comment": comment_on(self.standing, self.question, self.prompt.comment_key),
            "extra_credit": f"{extra:g}" if extra else "",
            "together": self._is_one_answer,
        }

    # Others that can be settled with it.

    @cached_property
    def identical(self) -> list[Waiting]:
        return self.pile.identical_to(self.student) if self._is_as_piled else []

    @cached_property
    def same_cause(self) -> list[Waiting]:
        """Only for a test: each written answer has to be read."""
        is_graders = self.prompt.role is Role.TEST and not self.question.by_hand
        if not is_graders or self.request or not self._is_as_piled:
            return []
        return self.pile.same_cause_as(self.student)

    @cached_property
    def marked_with_it(self) -> list[Waiting]:
        """Those that still have the mark which was saved with this one. A slip hit them too."""
        save, mark = last_save(self.work, self.key), self.question.mark
        if save is None or self.question.waiting:
            return []
        alike = {
            *self.pile.by_answer.get(mark.answer, []),
            *self.pile.by_cause.get(mark.doubt or "", []),
        }
        found = []
        for work in self.book.read_many(sorted(alike - {self.student})).values():
            standing = self.book.standing(work)
            if standing.score is None or last_save(work, self.key) != save:
                continue
            question = question_in(standing, self.key)
            if not question.waiting:
                found.append(as_waiting(standing, question, self.prompt))
        return found

    @property
    def _is_as_piled(self) -> bool:
        piled = self.pile.waiting.get(self.student)
        return piled is not None and piled.version == self.version

    @property
    def group(self) -> list[Waiting]:
        return self.identical or self.same_cause or self.marked_with_it

    @property
    def _is_one_answer(self) -> bool:
        """Those who share only a cause are not marked together unless the marker asks for it."""
        if self.question.mark.doubt or self.same_cause or not self.group:
            return False
        return all(other.answer == self.question.mark.answer for other in self.group)

    @property
    def others(self) -> str:
        return " ".join(f"{alias_of(self.book.name, o.student)}:{o.version}" for o in self.group)
