"""What one student's feedback says. The template is given nothing that they may not see."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Annotated

from markupsafe import Markup

from autograder.display import cell_html, line_html
from autograder.engine.copy import Copy, CopyCell
from autograder.errors import UserError
from autograder.model import Fault, Key, Question, RubricItem, Standing, Work
from autograder.pages import render
from autograder.policy.review import comment_on
from autograder.policy.rubrics import deducts, in_use
from autograder.reports.answers import OwnCells
from autograder.reports.explain import Summary
from autograder.sandbox.job import Limits
from autograder.settings.support import unhonoured
from autograder.store.answers import with_pictures
from autograder.store.book import Book
from autograder.store.folder import CONFIG, Course
from autograder.store.outline import load_outline
from autograder.store.rubrics import load_rubrics
from course.matching.cells import Cell, Role


@dataclass(frozen=True)
class ModelAnswers:
    """Set in `nbgrader_config.py` as `c.ModelAnswers.shown = ["hw1"]`.

    `c.Feedback` is taken: nbgrader reads it as the old name of `c.GenerateFeedback`.
    """

    shown: Annotated[Sequence[str], 'a list of assignments, such as ["hw1"]'] = ()


@dataclass(frozen=True)
class Printed:
    """The parts of a question that are the same on every page."""

    title: Markup
    wording: Markup
    model_answer: Markup  # empty unless the instructor shows it


@dataclass(frozen=True)
class Section:
    """One question on one student's page."""

    question: Question
    printed: Printed
    score: float | None  # without extra credit
    overridden: float | None  # the grader's score, if a person gave another
    is_test: bool
    answer: list[CopyCell]
    fault: Fault | None
    applied: list[RubricItem]
    others: list[RubricItem]  # these spell out the model answer, and are shown only with it
    deducts: bool
    adjustment: float
    comment: str
    repeats: bool = False  # its answer is that of the section above

    @property
    def lost(self) -> float:
        return round(self.question.max_score - (self.score or 0), 4)


class FeedbackPages:
    """All that the class's pages share. It keeps no gradebook open, so any process can use it."""

    def __init__(self, book: Book) -> None:
        course, self.name = book.course, book.name
        self.shows_model_answers = book.name in _with_model_answers(course)
        self.outline, self.rubrics = load_outline(course, book.name), load_rubrics(book)
        self.own = OwnCells(book.submitted, self.outline.masters, course.settings(Limits))
        self.printed = {q.key: self._print(course, q) for q in book.questions}

    def page(
        self,
        work: Work,
        standing: Standing,
        summary: Summary,
        template: str = "feedback.html",
        **more: object,
    ) -> str:
        sections = [] if standing.score is None else self._sections(work, standing)
        placed = {self._comment_key(section.question) for section in sections}
        extra_credit = sum(question.extra_credit for question in standing.questions)
        return render(
            template,
            name=self.name,
            standing=standing,
            summary=summary,
            earned=sum(question.score or 0 for question in standing.questions) - extra_credit,
            extra_credit=round(extra_credit - sum(summary.bonuses.values()), 4),
            sections=sections,
            comments={key: text for key, text in standing.comments.items() if key not in placed},
            **more,
        )

    def _sections(self, work: Work, standing: Standing) -> list[Section]:
        copies = self.own.copies(work.student)
        sections = [
            self._section(work, standing, question, copies.get(question.notebook))
            for question in standing.questions
        ]
        sections = [s for s in sections if s.question.max_score or s.score or s.comment]
        for at in range(len(sections) - 1, 0, -1):  # several tests may judge one answer
            key = self._comment_key(sections[at].question)
            if key and key == self._comment_key(sections[at - 1].question):
                sections[at] = replace(sections[at], repeats=True, comment="")
        return sections

    def _section(
        self, work: Work, standing: Standing, question: Question, copy: Copy | None
    ) -> Section:
        prompt, decision = self.outline.prompts.get(question.key), question.decision
        is_test = prompt is not None and prompt.role is Role.TEST
        answer = []
        if copy and prompt and question.max_score:
            answer = self.own.answer(work.student, copy, question.name, prompt.role)
        score = None if question.score is None else round(question.score - question.extra_credit, 4)
        by_rubric = decision is not None and decision.by_rubric
        chosen = decision.items if decision and by_rubric else ()
        rubric = self.rubrics.get(question.key, [])
        others = [item for item in in_use(rubric) if item.id not in chosen]
        return Section(
            question,
            self.printed[question.key],
            score,
            overridden=_overridden(work, question, score),
            is_test=is_test,
            answer=answer,
            fault=_fault_in(answer, question.mark.fault),
            applied=[item for item in rubric if item.id in chosen],
            others=others if by_rubric and self.shows_model_answers else [],
            deducts=deducts(rubric),
            adjustment=decision.adjustment if decision and by_rubric else 0,
            comment=comment_on(standing, question, self._comment_key(question)),
        )

    def _comment_key(self, question: Question) -> Key | None:
        prompt = self.outline.prompts.get(question.key)
        return prompt.comment_key if prompt else question.key

    def _print(self, course: Course, question: Question) -> Printed:
        wording, model_answer = [], []
        if prompt := self.outline.prompts.get(question.key):
            # With settings that we don't follow, nbgrader may have released less of the text.
            if not unhonoured(course.config)[0]:
                wording = prompt.wording
            if self.shows_model_answers:
                model_answer = prompt.model_answer
        title = line_html(self.outline.title(question))
        return Printed(title, self._html(course, wording), self._html(course, model_answer))

    def _html(self, course: Course, cells: Sequence[Cell]) -> Markup:
        shown = [with_pictures(course, self.name, None, cell) for cell in cells if cell.source]
        return Markup("").join(map(cell_html, shown))


def _overridden(work: Work, question: Question, score: float | None) -> float | None:
    if not question.by_hand:
        return None
    answer = work.grading.answers.get(question.key)
    automatic = (
        answer.mark.score if answer and answer.mark else work.entries[question.key].auto_score
    )
    return None if automatic is None or round(automatic, 4) == score else automatic


def _fault_in(answer: Sequence[CopyCell], fault: Fault | None) -> Fault | None:
    """Only if the page shows that very line."""
    for cell in answer:
        lines = cell.content.source.split("\n")
        if fault and cell.name == fault.cell and lines[fault.line - 1 : fault.line] == [fault.code]:
            return fault
    return None


def _with_model_answers(course: Course) -> Sequence[str]:
    shown, known = course.settings(ModelAnswers).shown, course.assignments()
    if unknown := set(shown) - set(known):
        raise UserError(
            f"{CONFIG}: c.ModelAnswers.shown names {min(unknown)!r}, which is no assignment. "
            f"This course has: {', '.join(known)}."
        )
    return shown
