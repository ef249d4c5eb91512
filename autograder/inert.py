"""Keep what students typed from acting as anything but text, in a spreadsheet or a terminal."""

import csv
import io
import re
from collections.abc import Iterable, Sequence

# Control codes, halves of characters that can't be printed, and marks that reverse the text.
ACTIVE = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff\u202a-\u202e\u2066-\u2069]")


def for_spreadsheet(text: str) -> str:
    """With an apostrophe in front, if it would run as a formula."""
    return f"'{text}" if re.match(r"\s*[=+@-].", text) else text


def for_terminal(text: str) -> str:
    """As one line, in which control codes are spelt out."""
    return ACTIVE.sub(lambda found: ascii(found[0])[1:-1], text)


def as_csv(rows: Iterable[Sequence[object]], dialect: type[csv.Dialect] = csv.excel) -> str:
    """The cells as they are. Those that a student chose need `for_spreadsheet` first."""
    text = io.StringIO()
    csv.writer(text, dialect, lineterminator="\n").writerows(rows)
    return text.getvalue()


def csv_for_terminal(rows: Iterable[Sequence[object]]) -> str:
    """Safe both to print and to open in a spreadsheet."""

    def inert(cell: object) -> object:
        return for_spreadsheet(for_terminal(cell)) if isinstance(cell, str) else cell

    return as_csv([inert(cell) for cell in row] for row in rows)
