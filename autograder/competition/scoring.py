"""Reads solutions and entries in Kaggle's formats, and scores one against the other."""

import re
from codecs import BOM_UTF8
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from autograder.competition.metrics import Metric
from autograder.errors import UserError
from autograder.inert import for_terminal
from autograder.tables import (
    Table,
    caseless,
    first_few,
    first_row,
    fold,
    parse_table,
    read_table,
    shown,
)
from course.arrays import Vector

USAGES = ("public", "private", "ignored")
ROW_NUMBERS = re.compile(r"(unnamed\d+|index)?")  # what pandas and R call their index column
BOOLEANS = {"true": "1", "false": "0"}
BLANK = ("", "nan", "<na>")
ARCHIVES = (b"PK\x03\x04", b"\x1f\x8b")  # how zip and gzip files begin
QUOTED_LINE = re.compile(rb'"((?:[^"]|"")*+)"[,;]*')


@dataclass(frozen=True)
class Scores:
    public: float | None  # None where the solution has no such rows
    private: float | None


@dataclass(frozen=True)
class Solution:
    metric: Metric
    columns: tuple[str, str]  # the titles of the id and the target
    ids: dict[str, int]  # the row of each
    truth: Vector
    words: list[str]  # the labels, if they are not numbers; `truth` then holds their positions
    public: Vector  # the indices of the rows
    private: Vector
    classes: Sequence[str] = ()  # their names, by number, where no other label is possible

    @cached_property
    def respelled_ids(self) -> dict[float | str, int]:
        return {_meaning(text): row for text, row in self.ids.items()}

    @property
    def max_bytes(self) -> int:
        """Twice what the most wasteful writer needs: `np.savetxt`, resaved as UTF-16."""
        return max(2_000_000, 200 * len(self.ids))

    def scores(self, predicted: Vector) -> Scores:
        public, private = (
            self.metric.score(self.truth[rows], predicted[rows]) if len(rows) else None
            for rows in (self.public, self.private)
        )
        return Scores(public, private)


def read_solution(path: Path, metric: Metric) -> Solution:
    table = read_table(path, ["Id", "Usage"])
    usage_column = table.find("Usage")
    titled = [column for column in _titled(table) if column != usage_column]
    if len(titled) != 2 or not table.rows:
        raise UserError(
            f"{table.name} needs rows under an id, one target and Usage. It has {len(table.rows)} "
            f"under {shown(', '.join(table.header), 200)}."
        )
    id_column, target = titled[::-1] if table.find("Id") == titled[1] else titled
    texts = table.texts(id_column)
    ids = {text: row for row, text in enumerate(texts)}
    if len(ids) < len(texts):
        raise _repeated(table, id_column, [ids[text] for text in texts])

    usage = ["public"] * len(ids) if usage_column is None else table.texts(usage_column)
    usage = list(map(str.casefold, usage))
    if not set(usage) <= set(USAGES):
        row = next(row for row, text in enumerate(usage) if text not in USAGES)
        raise table.error(row, f"Usage is {shown(usage[row])}, not Public, Private or Ignored.")
    public, private = (np.flatnonzero(np.array(usage) == part) for part in USAGES[:2])

    # Ignored rows need no true value.
    scored = np.sort(np.concatenate([public, private])).tolist()
    if not scored:
        raise UserError(f"{table.name} has no Public and no Private rows.")
    known = replace(
        table, rows=[table.rows[i] for i in scored], lines=[table.lines[i] for i in scored]
    )
    words = _words(known.texts(target)) if metric.predicts == "label" else []
    truth = np.zeros(len(ids))
    truth[scored] = _values(known, target, metric, words)
    for rows in (public, private):
        if len(rows):
            require_scorable(truth[rows], metric, table.name)
    columns = (table.header[id_column].strip(), table.header[target].strip())
    return Solution(metric, columns, ids, truth, words, public, private)


def require_scorable(truth: Vector, metric: Metric, name: str) -> None:
    if metric.predicts == "probability" and not np.isin(truth, [0, 1]).all():
        raise UserError(f"{name}: {metric.title} needs two classes, written 0 and 1.")
    if np.isnan(metric.score(truth, truth)):
        raise UserError(f"{name}: {metric.title} needs both classes in each part that is scored.")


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
    values = _values(table, target, solution.metric, solution.words)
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
        if isinstance(_meaning(name.lower()), str)
    }
    texts = table.texts(column)
    for text in dict.fromkeys(texts):
        if (number := numbers.get(caseless(text))) is not None:
            raise table.error(
                texts.index(text),
                f"{shown(text)} is the name of class {number}. Enter the numbers, as in y_train.",
            )


def _titled(table: Table) -> list[int]:
    return [i for i, title in enumerate(table.header) if not ROW_NUMBERS.fullmatch(fold(title))]


def _entry_columns(table: Table, id_title: str, target_title: str) -> tuple[int, int]:
    """Find both by name. One of them may be called anything, if that leaves no choice."""
    id_column, target = table.find(id_title), table.find(target_title)
    others = [i for i in range(len(table.header)) if i not in (id_column, target)]
    others = [i for i in _titled(table) if i in others] or others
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
        if row is None and (row := solution.respelled_ids.get(_meaning(text))) is None:
            raise table.error(line, f"{title} {shown(text)} is not in the test data.")
        rows.append(row)
    if len(given := set(rows)) < len(rows):
        raise _repeated(table, column, rows)
    if len(rows) < len(solution.ids):
        missing = [text for text, row in solution.ids.items() if row not in given]
        raise UserError(
            f"{table.name} has no row for {title} {first_few(missing, 1)}. "
            f"It needs one for each of the {len(solution.ids):,} test rows."
        )
    return rows


def _repeated(table: Table, column: int, keys: list[int]) -> UserError:
    first: dict[int, int] = {}
    row = next(row for row, key in enumerate(keys) if first.setdefault(key, row) != row)
    what = f"{table.header[column].strip()} {table.rows[row][column].strip()[:40]}"
    return table.error(
        row, f"{what} appears twice (first on line {table.lines[first[keys[row]]]})."
    )


def _words(texts: list[str]) -> list[str]:
    """The different labels, unless they are all numbers."""
    labels = set(map(caseless, set(texts))) - set(BLANK)
    return [] if all(isinstance(_meaning(label), float) for label in labels) else sorted(labels)


def _values(table: Table, column: int, metric: Metric, words: list[str]) -> Vector:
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


def _meaning(text: str) -> float | str:
    """The same for `7`, `007`, `7,0` and `7.0e+00`."""
    try:
        return float(BOOLEANS.get(text, text).replace(",", "."))
    except ValueError:
        return caseless(text)
