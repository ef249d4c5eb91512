"""Reads an entry in Kaggle's format, and scores it against the solution."""

import re
from codecs import BOM_UTF8
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from autograder.competition.columns import (
    meaning_of,
    read_values,
    repeated_id,
    titled_columns,
)
from autograder.competition.solution import Scores, Solution
from autograder.errors import UserError
from autograder.inert import for_terminal
from autograder.tables import (
    Table,
    caseless,
    first_few,
    first_row,
    parse_table,
    shown,
)
from course.arrays import Vector

ARCHIVES = (b"PK\x03\x04", b"\x1f\x8b")  # how zip and gzip files begin
QUOTED_LINE = re.compile(rb'"((?:[^"]|"")*+)"[,;]*')


def read_entry(data: bytes, name: str, solution: Solution) -> Vector:
    """An entry's predictions, in the solution's order."""
    if len(data) > solution.max_bytes:
        raise UserError(
            f"{name} is over the limit of {solution.max_bytes / 1e6:g} MB. "
            f"An entry has only the columns {' and '.join(solution.columns)}."
        )
    if data.startswith(ARCHIVES):
        raise UserError(
            f"{name} is a compressed file or a workbook. Unpack it, or save it as CSV, "
            "and enter the CSV file itself."
        )
    table = parse_table(
        _out_of_one_column(data), name, solution.columns, headerless=solution.columns
    )
    id_column, target = _entry_columns(table, *solution.columns)
    rows = _match_ids(table, id_column, solution)
    _refuse_class_names(table, target, solution.classes)
    values = read_values(table, target, solution.metric, solution.words)
    _require_labels(table, target, values, solution)
    predicted = np.empty(len(rows))
    predicted[rows] = values
    return predicted


def score_file(path: Path, solution: Solution) -> Scores:
    with path.open("rb") as file:
        data = file.read(solution.max_bytes + 1)
    try:
        return solution.scores(read_entry(data, path.name, solution))
    except UserError as error:  # it quotes the student's file, and goes to the TA's terminal
        raise UserError(for_terminal(str(error))) from error


def score_folder(
    folder: Path, solution: Solution, skip: Path
) -> tuple[dict[str, Scores], dict[str, str]]:
    """The scores of all CSV files under `folder`, best first, and why the rest were refused."""
    scores, refusals = {}, {}
    for path in sorted(folder.rglob("*.[cC][sS][vV]")):
        if path.is_file() and not path.samefile(skip):
            name = path.relative_to(folder).as_posix()
            try:
                scores[name] = score_file(path, solution)
            except UserError as error:
                refusals[name] = str(error)
    if not (scores or refusals):
        raise UserError(f"There are no .csv entries in {folder}.")
    part = "private" if len(solution.private) else "public"
    order = sorted(scores, key=lambda name: solution.metric.cost(getattr(scores[name], part)))
    return {name: scores[name] for name in order}, refusals


def _out_of_one_column(data: bytes) -> bytes:
    """A spreadsheet that holds whole lines in its column A saves each of them in quotes."""
    lines = []
    for line in data.removeprefix(BOM_UTF8).splitlines():
        if quoted := QUOTED_LINE.fullmatch(line):
            lines.append(quoted[1].replace(b'""', b'"'))
        elif line:
            return data
        else:
            lines.append(line)
    return b"\n".join(lines)


def _require_labels(table: Table, column: int, values: Vector, solution: Solution) -> None:
    wants_whole_numbers = solution.metric.predicts == "label" and not (solution.truth % 1).any()
    if wants_whole_numbers and (row := first_row(values % 1 != 0)) is not None:
        raise table.error(row, f"{values[row]:g} is not a label. Predict a class for each row.")
    count = len(solution.classes)
    if count and (row := first_row((values < 0) | (values >= count))) is not None:
        raise table.error(
            row, f"{values[row]:g} is no class. The classes are 0 to {count - 1}, as in y_train."
        )
    if solution.words and values.min() >= len(solution.words):
        raise table.error(0, f"{shown(table.rows[0][column])} is no label, nor is any below it.")


def _refuse_class_names(table: Table, column: int, classes: Sequence[str]) -> None:
    numbers = {
        caseless(name): number
        for number, name in enumerate(classes)
        if isinstance(meaning_of(name.lower()), str)
    }
    texts = table.texts(column)
    for text in dict.fromkeys(texts):
        if (number := numbers.get(caseless(text))) is not None:
            raise table.error(
                texts.index(text),
                f"{shown(text)} is the name of class {number}. Enter the numbers, as in y_train.",
            )


def _entry_columns(table: Table, id_title: str, target_title: str) -> tuple[int, int]:
    """Find both by name. One of them may be called anything, if that leaves no choice."""
    id_column, target = table.find(id_title), table.find(target_title)
    others = [i for i in range(len(table.header)) if i not in (id_column, target)]
    others = [i for i in titled_columns(table) if i in others] or others
    if len(others) == 1 and id_column is None and target is not None:
        return others[0], target
    if len(others) == 1 and target is None and id_column is not None:
        return id_column, others[0]
    return table.index(id_title), table.index(target_title)


def _match_ids(table: Table, column: int, solution: Solution) -> list[int]:
    """The solution's row for each of the entry's."""
    title, rows = solution.columns[0], []
    for line, text in enumerate(table.texts(column)):
        row = solution.ids.get(text)
        if row is None and (row := solution.respelled_ids.get(meaning_of(text))) is None:
            raise table.error(line, f"{title} {shown(text)} is not in the test data.")
        rows.append(row)
    if len(given := set(rows)) < len(rows):
        raise repeated_id(table, column, rows)
    if len(rows) < len(solution.ids):
        missing = [text for text, row in solution.ids.items() if row not in given]
        raise UserError(
            f"{table.name} has no row for {title} {first_few(missing, 1)}. "
            f"It needs one for each of the {len(solution.ids):,} test rows."
        )
    return rows
