"""Reads CSV files as people, spreadsheets and scripts really save them."""

import csv
import io
import re
import unicodedata
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, pairwise
from pathlib import Path

import numpy as np
from bs4.dammit import UnicodeDammit

from autograder.errors import UserError
from course.arrays import Vector

MAX_BYTES = 100_000_000
HEADER_WITHIN = 30  # rows
ENCODINGS = ["utf-8", "windows-1252", "latin-1"]  # the last fits any bytes, so bs4 never warns
DELIMITERS = ",;\t| "

csv.field_size_limit(MAX_BYTES)  # one cell may hold an essay with its pictures


@dataclass(frozen=True)
class Table:
    """Cells as they were typed. Every row is as wide as the header, and none is empty."""

    name: str  # for messages
    header: list[str]
    rows: Sequence[Sequence[str]]
    lines: list[int]  # where each row starts in the file, from 1
    delimiter: str

    def find(self, *names: str) -> int | None:
        """The column with the first of these names, ignoring case, spaces and punctuation."""
        for name in names:
            found = [i for i, title in enumerate(self.header) if fold(title) == fold(name)]
            if len(found) > 1:
                raise UserError(f"{self.name} has {len(found)} columns called {name}. Keep one.")
            if found:
                return found[0]
        return None

    def index(self, *names: str) -> int:
        """Like `find`, for a column that has to be there."""
        if (column := self.find(*names)) is None:
            titles = shown(", ".join(self.header), 200)
            raise UserError(f"{self.name} has no column {names[0]}. Its header is {titles}.")
        return column

    def texts(self, column: int) -> list[str]:
        return [row[column].strip() for row in self.rows]

    def numbers(self, column: int) -> Vector:
        """Floats, with NaN for an empty cell. The whole column decides what a comma means."""
        texts = [text or "nan" for text in self.texts(column)]
        readings = [_read_numbers(texts, *marks) for marks in (".,", ",.")]
        whole = [np.array(reading) for reading in readings if len(reading) == len(texts)]
        if not whole:
            stop = max(map(len, readings))
            raise self.error(stop, f"{self.header[column]} is {shown(texts[stop])}, not a number.")
        point, comma = whole[0], whole[-1]
        is_unclear = (point != comma) & ~np.isnan(point)
        if is_unclear.any() and self.delimiter != ";":  # only there might 1.234 be a thousand
            is_unclear &= ["," in text for text in texts]
        if (row := first_row(is_unclear)) is not None:
            raise self.error(
                row,
                f"{shown(texts[row])} could mean {point[row]:g} or {comma[row]:g}. Save the "
                "file with commas between cells, decimal points, and no thousands separators.",
            )
        return point

    def error(self, row: int, problem: str) -> UserError:
        return UserError(f"{self.name}, line {self.lines[row]}: {problem}")


def read_table(
    path: Path,
    expect: Collection[str],
    headerless: Sequence[str] = (),
    first_cell: re.Pattern[str] | None = None,
) -> Table:
    """Read a file whose header is the row, near the top, with the most names from `expect`.

    If `headerless` names columns, a file may also be just rows of that many cells. With
    `first_cell`, a header in any language is found by the row below it, which starts so.
    """
    with path.open("rb") as file:
        return parse_table(file.read(MAX_BYTES + 1), path.name, expect, headerless, first_cell)


def parse_table(
    data: bytes,
    name: str,
    expect: Collection[str],
    headerless: Sequence[str] = (),
    first_cell: re.Pattern[str] | None = None,
) -> Table:
    """`read_table` for a file that is already in memory."""
    if len(data) > MAX_BYTES:
        raise UserError(f"{name} is larger than the limit of {MAX_BYTES // 10**6} MB.")
    text = UnicodeDammit(data, user_encodings=ENCODINGS).unicode_markup or ""
    if "\0" in text:
        raise UserError(f"{name} is not a text file. If it is a workbook, save it as CSV.")
    if not text.strip():
        raise UserError(f"{name} is empty.")
    delimiter, start, has_header = _layout(text, name, expect, len(headerless), first_cell)
    records = islice(_records(text, name, delimiter, strict=True), start, None)
    header = next(records)[1] if has_header else list(headerless)
    if delimiter == " " and header[0] == "#":  # np.savetxt puts "# " before its header
        del header[0]
    rows, lines, width = [], [], len(header)
    for line, row in records:
        if not "".join(row).strip():
            continue
        if len(row) != width:
            if "".join(row[width:]).strip():
                raise UserError(
                    f"{name}, line {line}: {len(row)} cells under a header of {width}. "
                    f"A value that contains {delimiter!r} needs quotes around it."
                )
            row = (row + [""] * width)[:width]
        rows.append(tuple(row))  # the garbage collector passes over tuples of text, but not lists
        lines.append(line)
    return Table(name, header, rows, lines, delimiter)


def first_row(is_wrong: Vector) -> int | None:
    """The first for which it is true, if any."""
    return int(is_wrong.argmax()) if is_wrong.any() else None


def caseless(text: str) -> str:
    """The same for texts that differ only in case, or in how a keyboard encodes an accent."""
    return unicodedata.normalize("NFKC", text).casefold()


def fold(title: str) -> str:
    """What is left of a column's name when spelling is ignored: `# Student_ID` is `studentid`."""
    return re.sub(r"[\W_]", "", caseless(title))


def shown(text: str, limit: int = 40) -> str:
    """A user's text, quoted and cut to fit in a message."""
    return repr(text if len(text) <= limit else text[:limit] + "…")


def first_few(names: Sequence[str], most: int) -> str:
    """A list that is cut to fit in a message: `a, b and 7 more`."""
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if names[most:] else "")


def _layout(
    text: str, name: str, expect: Collection[str], width: int, first_cell: re.Pattern[str] | None
) -> tuple[str, int, bool]:
    """The delimiter, the number of rows above the table, and whether it has a header."""
    top, wanted = text[:100_000], set(map(fold, expect))
    candidates = [
        (delimiter, start, row)
        for delimiter in DELIMITERS
        for start, (_, row) in enumerate(islice(_records(top, name, delimiter), HEADER_WITHIN))
        if delimiter != " " or set("".join(row)).isdisjoint(DELIMITERS)
    ]
    matches = [len(wanted.intersection(map(fold, row))) for _, _, row in candidates]
    if any(matches):
        return *candidates[matches.index(max(matches))][:2], True
    if first_cell:
        for (delimiter, start, row), (_, below, cells) in pairwise(candidates):
            if below == start + 1 and len(row) >= len(cells) > 2 and first_cell.fullmatch(cells[0]):
                return delimiter, start, True
    bare = [
        (delimiter, start, False)
        for delimiter, start, row in candidates
        if len(row) == width and _read_numbers(row[:1], ".", ",")
    ]
    if bare:
        return min(bare, key=lambda layout: (layout[1], layout[0] == ","))
    raise UserError(
        f"{name} has no header that names {' or '.join(expect)}. "
        f"It starts with {shown(top.strip().splitlines()[0] if top.strip() else '', 80)}."
    )


def _records(
    text: str, name: str, delimiter: str, strict: bool = False
) -> Iterator[tuple[int, list[str]]]:
    """Each row with the line it starts on. Unless `strict`, a stray quote may swallow rows."""
    file = io.StringIO(text, newline="")
    reader, line = csv.reader(file, delimiter=delimiter, skipinitialspace=True, strict=strict), 1
    try:
        for row in reader:
            yield line, row
            line = reader.line_num + 1
    except csv.Error as error:
        raise UserError(f"{name}, line {line}: {error}. Is a quote left open?") from error


def _read_numbers(texts: list[str], decimal: str, thousands: str) -> list[float]:
    """The numbers before the first text that is none, in this spelling."""
    grouped = re.compile(rf"[+-]?[1-9]\d{{0,2}}([{thousands}\s'’]\d{{3}})+([{decimal}]\d*)?")
    numbers = []
    for text in texts:
        try:
            numbers.append(float(text.replace(thousands, "?").replace(decimal, ".")))
        except ValueError:
            if not grouped.fullmatch(text):
                break
            numbers.append(float(re.sub(rf"[{thousands}\s'’]", "", text).replace(decimal, ".")))
    return numbers
