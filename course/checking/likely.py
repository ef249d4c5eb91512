"""The score that a notebook is likely to get, from the outputs of its checks."""

import re
from typing import Any

from course.matching.cells import Cell
from course.questions import Question


def likely_score(
    questions: list[Question], unchecked: dict[str, float], secret: set[str]
) -> tuple[str, list[str]]:
    """The likely score in words, and a line for each question that is not done."""
    earned, automatic, by_person, untold, left = 0.0, 0.0, 0.0, 0.0, []
    for question in questions:
        if question.by_person:
            by_person += question.points
            if _is_blank(question.cell):
                left.append(f"  ○ {question.title}: not answered, {question.points:g} to gain")
            continue
        points = 0 if question.name in unchecked else _earned(question)
        if points and question.name in secret:  # it has the right form, and no more is known
            untold += question.points
            continue
        earned, automatic = earned + points, automatic + question.points
        if points < question.points:
            error = error_in(question.cell)
            mark = "○" if error and error.evalue.startswith("○") else "✗"
            left.append(f"  {mark} {question.title}: {question.points - points:g} to gain")
    for name in unchecked.keys() - {question.name for question in questions}:
        automatic += unchecked[name]
        left.append(f"  ✗ {name}: not counted, since its check is missing")
    if not questions:
        return "", left
    score = f"Likely score: {earned:g} of {automatic:g} automatic points"
    if untold:
        score += f"; {untold:g} more are for answers that only grading checks"
    if by_person:
        score += f"; {by_person:g} more are marked by a person"
    return f"{score}.", left


def _earned(test: Question) -> float:
    error = error_in(test.cell)
    if error is None:  # but all of an instructor's own test may be hidden
        is_unsolved = "raise NotImplementedError()" in test.answer
        return 0 if is_unsolved and not has_check(test.cell.source, test.name) else test.points
    part = re.match(r"✗ \w+: .*\(([\d.]+) of [\d.]+ points?\)", error.evalue)
    return float(part[1]) if part else 0


def _is_blank(cell: Any) -> bool:
    if cell.cell_type == "code":
        lines = {line.strip() for line in cell.source.splitlines()}
        return lines <= {"", "# YOUR CODE HERE", "raise NotImplementedError()"}
    return not Cell("markdown", cell.source).writing


def error_in(cell: Any) -> Any:
    errors = (output for output in cell.get("outputs", []) if output.output_type == "error")
    return next(errors, None)


def has_check(source: str, name: str) -> bool:
    return re.search(rf"(?m)^[^#\n]*check\(\s*['\"]?{name}\b", source) is not None
