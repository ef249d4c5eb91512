"""The columns that a solution and an entry both have: ids, and labels or numbers."""

import re

import numpy as np

from autograder.competition.metrics import Metric
from autograder.errors import UserError
from autograder.tables import (
    Table,
    caseless,
    fold,
    shown,
)
from course.arrays import Vector

ROW_NUMBERS = re.compile(r"(unnamed\d+|index)?")  # what pandas and R call their index column
BOOLEANS = {"true": "1", "false": "0"}
BLANK = ("", "nan", "<na>")


def titled_columns(table: Table) -> list[int]:
    return [i for i, title in enumerate(table.header) if not ROW_NUMBERS.fullmatch(fold(title))]


def repeated_id(table: Table, column: int, keys: list[int]) -> UserError:
    first: dict[int, int] = {}
    row = next(row for row, key in enumerate(keys) if first.setdefault(key, row) != row)
    what = f"{table.header[column].strip()} {table.rows[row][column].strip()[:40]}"
    return table.error(
        row, f"{what} appears twice (first on line {table.lines[first[keys[row]]]})."
    )


def word_labels(texts: list[str]) -> list[str]:
    """The different labels, unless they are all numbers."""
    labels = set(map(caseless, set(texts))) - set(BLANK)
    return [] if all(isinstance(meaning_of(label), float) for label in labels) else sorted(labels)


def read_values(table: Table, column: int, metric: Metric, words: list[str]) -> Vector:
    texts = table.texts(column)
    if words:
        codes = dict.fromkeys(BLANK, np.nan) | {word: code for code, word in enumerate(words)}
        values = np.array([codes.setdefault(caseless(t), len(codes)) for t in texts], float)
    elif all(text.lower() in BOOLEANS for text in texts):
        values = np.array([BOOLEANS[text.lower()] for text in texts], dtype=float)
    else:
        values = table.numbers(column)
    if (row := metric.first_unfit(values)) is not None:
        found = shown(table.rows[row][column]) if texts[row] else "empty"
        wanted = "a label" if metric.predicts == "label" else metric.wanted
        raise table.error(row, f"{table.header[column].strip()} is {found}, not {wanted}.")
    return values


def meaning_of(text: str) -> float | str:
    """The same for `7`, `007`, `7,0` and `7.0e+00`."""
    try:
        return float(BOOLEANS.get(text, text).replace(",", "."))
    except ValueError:
        return caseless(text)
