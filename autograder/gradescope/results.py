"""What goes in results.json. See https://gradescope-autograders.readthedocs.io/en/latest/specs/.

Gradescope hides the total while any test is hidden, and staff always see every test. So all that
comes of the hidden run is in tests that wait for publication, and no other test has a score.
"""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from autograder.engine.assignment import Assignment
from autograder.engine.prompts import prompts_of
from autograder.model import Mark, Receipt, ReceiptLine, Result, key_of
from course.matching.cells import Role

Results = dict[str, Any]
Test = dict[str, Any]
AT_ONCE, LATER = "visible", "after_published"
REVIEW = "NEEDS REVIEW"
OUR_FAULT = (
    "The autograder did not finish, so this work is not graded yet. Its score of 0 is not a grade."
)


@dataclass(frozen=True)
class Question:
    """A question that is worth points."""

    notebook: str
    name: str
    title: str
    points: float
    by_hand: bool

    def mark_in(self, result: Result) -> Mark:
        return result.marks[self.notebook][self.name]


def questions_of(assignment: Assignment) -> list[Question]:
    prompts, questions = prompts_of(assignment.notebooks), []
    for notebook, master in assignment.notebooks.items():
        for cell in master.cells:
            if cell.points:
                title = _plain(prompts[key_of(notebook, cell.name)].title)
                by_hand = cell.role is not Role.TEST
                questions.append(Question(notebook, cell.name, title, cell.points, by_hand))
    return questions


def as_bytes(results: Results) -> bytes:
    """Students' words are in it, and the default format of the top-level output is HTML."""
    formats = dict.fromkeys(["output_format", "test_output_format", "test_name_format"], "text")
    whole = results | formats | {"stdout_visibility": "hidden"}
    text = json.dumps(whole, indent=1, ensure_ascii=False, allow_nan=False)
    return text.encode(errors="replace")


def broken_off() -> Results:
    output = f"{OUR_FAULT} Your files did arrive. Please tell the course staff."
    return {"score": 0, "output": output, "tests": [_for_staff([OUR_FAULT])]}


def refused(reasons: Sequence[str]) -> Results:
    output = f"Not graded: {'; '.join(reasons)}.\nHand in your notebook again, as an .ipynb file."
    return {"score": 0, "output": output, "tests": [_for_staff(reasons)]}


def unfinished(receipt: Receipt, doubts: Sequence[str]) -> Results:
    """It looks like any other until publication, or a crash could tell of the hidden cases."""
    output, tests = _at_once(receipt, doubts)
    return {"score": 0, "output": output, "tests": [_for_staff([OUR_FAULT, *doubts]), *tests]}


def graded(
    assignment: Assignment, receipt: Receipt, result: Result, doubts: Sequence[str]
) -> Results:
    output, visible = _at_once(receipt, doubts)
    final = [_final(q, q.mark_in(result)) for q in questions_of(assignment)]
    staff = _for_staff(doubts_of(assignment, result, doubts), result.repairs)
    score = round(sum(test.get("score", 0) for test in final), 4)
    return {"score": score, "output": output, "tests": [staff, *final, *visible]}


def has_lost_points(assignment: Assignment, result: Result) -> bool:
    tested = [question for question in questions_of(assignment) if not question.by_hand]
    return any(q.mark_in(result).score != q.points for q in tested)


def doubts_of(assignment: Assignment, result: Result, on_files: Sequence[str]) -> list[str]:
    doubts = list(on_files)
    for question in questions_of(assignment):
        if doubt := question.mark_in(result).doubt:
            doubts.append(f"{question.title}: {doubt}")
    return doubts


def _for_staff(doubts: Sequence[str], repairs: Sequence[str] = ()) -> Test:
    """Always there, so that the total is always hidden."""
    name, status = (REVIEW, "failed") if doubts else ("Graded with no doubts", "passed")
    output = "\n".join([*doubts, *(f"Repair: {repair}" for repair in repairs)])
    return {"name": name, "status": status, "output": output, "visibility": LATER}


def _final(question: Question, mark: Mark) -> Test:
    lines = [mark.report]
    if mark.fault:
        lines.append(f"Line {mark.fault.line} of {mark.fault.cell}: {mark.fault.code}")
    if mark.doubt:
        lines.append(f"{REVIEW}: {mark.doubt}")
    test = {"output": "\n".join(filter(None, lines)), "visibility": LATER}
    if not question.by_hand:
        return test | {
            "name": question.title,
            "score": mark.score or 0,
            "max_score": question.points,
        }
    if mark.score is None or mark.doubt:
        name = f"{question.title}: to be marked by hand, out of {question.points:g}"
        return test | {"name": name, "status": "failed" if mark.doubt else "passed"}
    return test | {"name": f"{question.title}: blank", "status": "failed"}


def _at_once(receipt: Receipt, doubts: Sequence[str]) -> tuple[str, list[Test]]:
    """The top-level output, and a test for each visible check."""
    checked = receipt.points_of("passes", "fails")
    lines = [
        f"Your notebook arrived and ran. It passes visible checks worth {receipt.likely:g} of "
        f"{checked:g} points. Your score also rests on hidden cases, and comes with the grades."
    ]
    if receipt.cut_short:
        lines.append("Some of your code was stopped at a limit.")
    headings = {"untold": "No visible check", "for a person": "To be marked", "blank": "Blank"}
    for state, heading in headings.items():
        if titles := [_plain(line.title) for line in receipt.lines if line.state == state]:
            lines.append(f"{heading}: {'; '.join(titles)}")
    lines += [f"Repair: {repair}" for repair in receipt.repairs]
    lines += [f"Files {doubt}" for doubt in doubts]
    tests = [_likely(line) for line in receipt.lines if line.state in ("passes", "fails")]
    return "\n".join(lines), tests


def _likely(line: ReceiptLine) -> Test:
    return {
        "name": f"Visible check of {_plain(line.title)}: {line.likely:g} of {line.points:g}",
        "status": "passed" if line.state == "passes" else "failed",
        "output": "\n".join(filter(None, [line.report, line.doubt])),
        "visibility": AT_ONCE,
    }


def _plain(title: str) -> str:
    return title.replace("`", "").replace("$", "")
