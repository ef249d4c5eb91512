"""What the pages around the marking screen show: an assignment, a question, a whole notebook."""

from collections import Counter
from dataclasses import replace
from functools import partial

from autograder.marking.decide import question_in
from autograder.marking.desk import Desk, alias_of
from autograder.marking.piles import SUBMISSIONS, needs_marker, waits
from autograder.model import Key, Standing, Status
from autograder.policy.groups import once_each
from autograder.policy.review import comment_on
from autograder.policy.rubrics import in_use
from autograder.policy.status import NOT_RUN
from autograder.store.answers import graded_copy, with_pictures
from autograder.store.book import Book
from autograder.store.rubrics import load_rubrics

Values = dict[str, object]


def graded_assignments(desk: Desk) -> list[str]:
    """A course may keep its graded notebooks and clear out what was handed in."""
    course = desk.course
    return [
        name
        for name in course.assignments()
        if course.submitters(name) or course.submitters(name, "autograded")
    ]


def of_assignment(desk: Desk, book: Book, standings: list[Standing]) -> Values:
    everyone = once_each(standings)
    scored = [standing for standing in everyone if standing.score is not None]
    questions = [question for standing in scored for question in standing.questions]
    waiting = [question for question in questions if needs_marker(question)]
    prompts = desk.papers(book).prompts
    return {
        "name": book.name,
        "questions": [question for question in book.questions if question.key in prompts],
        "prompts": prompts,
        "scored": len(scored),
        "to_mark": Counter(question.key for question in waiting if not question.doubt),
        "to_review": Counter(question.key for question in waiting if question.doubt),
        "submissions": sum(waits(standing, SUBMISSIONS) for standing in scored),
        "not_graded": [standing for standing in everyone if standing.status is Status.NOT_GRADED],
        "not_run": sum(question.doubt == NOT_RUN for question in questions),
        "alias_of": partial(alias_of, book.name),
    }


def of_question(desk: Desk, book: Book, key: Key, item: int | None) -> Values:
    """With an `item`, only the answers that have it."""
    prompt = desk.prompt(book, key)
    rows, uses = [], Counter[int]()
    for standing in once_each(book.standings()):
        if standing.score is None:
            continue
        question = question_in(standing, key)
        items = question.decision.items if question.decision else ()
        uses.update(items)
        if item is None or item in items:
            comment = comment_on(standing, question, prompt.comment_key)
            rows.append((alias_of(book.name, standing.student_id), standing, question, comment))
    return {
        "name": book.name,
        "key": key,
        "prompt": prompt,
        "rubric": in_use(load_rubrics(book).get(key, [])),
        "uses": uses,
        "chosen": item,
        "rows": rows,
    }


def of_notebooks(desk: Desk, book: Book, student: str) -> Values:
    standing = book.standing(book.read(student))
    notebooks = {}
    for notebook, master in desk.papers(book).masters.items():
        cells = graded_copy(book.course, book.name, student, notebook, master).cells
        notebooks[notebook] = [
            replace(cell, content=with_pictures(book.course, book.name, student, cell.content))
            for cell in cells
        ]
    return {
        "name": book.name,
        "alias": alias_of(book.name, student),
        "standing": standing,
        "questions": {question.key: question for question in standing.questions},
        "notebooks": notebooks,
        "files": list(book.submitted.own_files(student)),
    }
