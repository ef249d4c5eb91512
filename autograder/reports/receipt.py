"""A receipt in words, for its page and for a notebook alike."""

import re
import textwrap
from collections.abc import Sequence

from autograder.model import Receipt, ReceiptLine

ONLY_VISIBLE = "Only the visible checks were run. Your points come from other cases too."
LATER = "The assignment's page will show its receipt."
SIGNS = {"passes": "✓", "fails": "✗", "blank": "○"}
NO_POINTS = {"blank": "not answered", "untold": "checked later", "for a person": "answered"}


def verdict(receipt: Receipt | None) -> str:
    if receipt is None:
        return f"It has not been run yet. {LATER}"
    if receipt.refusal:
        return f"{refusal(receipt)} Hand in the right file. This one replaces no earlier work."
    if receipt.not_run:
        return f"It was not run: {receipt.not_run}."
    if receipt.provisional:
        return f"It is still running, or has an endless loop. {LATER}"
    automatic = receipt.points_of("passes", "fails")
    parts = [f"Likely score: {receipt.likely:g} of {automatic:g} automatic points"]
    if untold := receipt.points_of("untold"):
        parts.append(f"{untold:g} more are checked only when it is graded")
    if by_a_person := receipt.points_of("for a person", "blank"):
        parts.append(f"{by_a_person:g} more are marked by a person")
    return "; ".join(parts) + "."


def refusal(receipt: Receipt) -> str:
    """An upload's own name is not kept, so the name in the grader's words would puzzle."""
    why = re.sub(r"^[^\s/]+\.ipynb (?=is |has )(?!.*;)", "what you sent ", receipt.refusal or "")
    why = re.sub(
        r"^there is no notebook, only upload (\(.*\))\.zip$", r"the zip won't open \1", why
    )
    return f"It can't be graded: {why}."


def lower_than_before(receipts: Sequence[Receipt | None]) -> str | None:
    """A warning if the last of these did worse than an earlier one, as an old copy would."""
    scores = [receipt.likely for receipt in receipts if receipt and receipt.is_result]
    if not scores or not receipts[-1] or not receipts[-1].is_result or scores[-1] == max(scores):
        return None
    return (
        f"An earlier attempt had a likely score of {max(scores):g}, but the latest counts. "
        "Check that you sent the right copy."
    )


def doubt(line: ReceiptLine) -> str:
    """The grader words its doubts for staff."""
    return f"On our side {line.doubt}.".replace("the student's", "your").replace(
        "the student", "you"
    )


def is_unsolved(line: ReceiptLine) -> bool:
    return re.fullmatch(r"○ \w+: not solved yet\.", line.report) is not None


def sign(line: ReceiptLine) -> str:
    if is_unsolved(line):
        return "○"
    return SIGNS.get(line.state, "·")


def report(line: ReceiptLine) -> str:
    return "" if is_unsolved(line) else line.report


def outcome(line: ReceiptLine) -> str:
    if is_unsolved(line):
        return f"not solved, 0 / {line.points:g}"
    return NO_POINTS.get(line.state) or f"{line.likely:g} / {line.points:g}"


def as_text(receipt: Receipt | None) -> str:
    """What is left to do, and then the verdict."""
    if receipt is None or not receipt.is_result:
        return verdict(receipt)
    said = [f"Note: {repair}" for repair in receipt.repairs]
    for line in receipt.lines:
        if line.state in ("fails", "blank") or line.doubt:
            said.append(f"{sign(line)} {re.sub('[$`]', '', line.title)}: {outcome(line)}")
            details = [line.doubt and doubt(line), report(line)]
            said += [textwrap.indent(detail, "    ") for detail in details if detail]
    return "\n".join([*said, ONLY_VISIBLE, verdict(receipt)])
