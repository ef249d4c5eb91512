"""A written answer is blank for certain only if the student wrote nothing that could be it."""

import ast
import re
from collections.abc import Collection, Sequence

from autograder.digests import digest
from autograder.engine.copy import Copy, CopyCell
from autograder.engine.scoring.overlooked import NOT_IN_COPY
from autograder.sandbox.run import parse_cell
from course.matching.cells import Role

IS_BLANK = "the answer cell is blank"
# A comment, a docstring, or what is printed: the places in code where one can write a sentence.
WORDS_IN_CODE = re.compile(
    r"""#(.*)|\"\"\"([\s\S]*?)\"\"\"|'''([\s\S]*?)'''|\bprint\(f?["'](.*)["']\)"""
)
# In bytes, so that scripts with no spaces between words are measured fairly.
SENTENCE = 30  # beside the question, outside any function
EXPLANATION = 80  # the same inside a function, where short comments are about the code


def doubt_blank(copy: Copy, at: int, superseded: Collection[str]) -> str | None:
    blank, near = copy.cells[at], _same_question(copy.cells, at)
    written = [cell for cell in copy.cells if _is_own_writing(cell)]
    if blank.content.kind == "code":
        elsewhere = bool(written) or any(_draws(cell) for cell in near)
    else:
        elsewhere = any(_is_prose(cell) or _is_next_to(copy.cells, cell, at) for cell in written)
    beside = any(_holds_a_sentence(cell) for cell in near)
    in_locked = any(digest(cell.layout) not in superseded for cell in copy.overwritten)
    if elsewhere or beside or in_locked:
        return f"{IS_BLANK}, but the student wrote in another cell"
    if copy.documents:
        return f"{IS_BLANK}, but the student handed in a document or a picture"
    if blank.absent and any(cell.restored for cell in near if cell is not blank):
        return NOT_IN_COPY
    return None


def _same_question(cells: Sequence[CopyCell], at: int) -> Sequence[CopyCell]:
    """From the answer above this one, up to the answer below it."""
    answers = [index for index, cell in enumerate(cells) if cell.role is Role.ANSWER]
    first = max((index for index in answers if index < at), default=0)
    last = min((index for index in answers if index > at), default=len(cells))
    return cells[first:last]


def _is_own_writing(cell: CopyCell) -> bool:
    """Did the student add or change it, though it is no answer cell?"""
    if cell.role not in (None, Role.GIVEN) or cell.untouched:
        return False
    return bool(cell.content.text or cell.content.attachments)


def _is_next_to(cells: Sequence[CopyCell], cell: CopyCell, at: int) -> bool:
    """Is there nothing but the student's own cells between this one and the cell at `at`?"""
    first, last = sorted((cells.index(cell), at))
    return all(between.added for between in cells[first + 1 : last])


def _is_prose(cell: CopyCell) -> bool:
    """Markdown, or a code cell with words and no code. Code that is commented out is code."""
    source = cell.own_part.source
    if cell.content.kind == "markdown":
        return True
    if parse_cell(cell.content.source) is None:  # as when a sentence is typed with no #
        return not re.search(r"[=(\[]", source)
    return not WORDS_IN_CODE.sub("", source).strip() and bool(_words(source))


def _holds_a_sentence(cell: CopyCell) -> bool:
    if cell.content.kind != "code":
        return False
    # What the instructor wrote is no answer, though the student may have typed it too.
    solved = cell.master_cell.solved.source.splitlines() if cell.master_cell else []
    lines = [line for line in cell.own_part.source.splitlines() if line not in solved]
    outside = [line for line in lines if not line.startswith((" ", "\t"))]
    if len(_words("\n".join(outside)).encode()) >= SENTENCE:
        return True
    return len(_words("\n".join(lines)).encode()) >= EXPLANATION


def _words(source: str) -> str:
    found = ["".join(groups).strip() for groups in WORDS_IN_CODE.findall(source)]
    return " ".join(text for text in found if text and not _is_code(text))


def _is_code(text: str) -> bool:
    """A word or a number alone is valid Python too, but may well be an answer."""
    if text.endswith(":"):
        text += " pass"
    parts = [part for statement in parse_cell(text) or [] for part in ast.walk(statement)]
    doing = ast.Call | ast.Assign | ast.AugAssign | ast.Return | ast.alias | ast.Pass
    return any(isinstance(part, doing) for part in parts)


def _draws(cell: CopyCell) -> bool:
    """A plot that was asked for may be drawn by the answer above."""
    if cell.untouched:
        return False
    outputs = cell.content.outputs + (cell.reply.outputs if cell.reply else [])
    return any(mime.startswith("image/") for output in outputs for mime in output.get("data", {}))
