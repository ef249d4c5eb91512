"""A competition's true values, read from a solution file in Kaggle's format."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from autograder.competition.columns import (
    meaning_of,
    read_values,
    repeated_id,
    titled_columns,
    word_labels,
)
from autograder.competition.metrics import Metric
from autograder.errors import UserError
from autograder.tables import (
    read_table,
    shown,
)
from course.arrays import Vector

USAGES = ("public", "private", "ignored")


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
        return {meaning_of(text): row for text, row in self.ids.items()}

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
    titled = [column for column in titled_columns(table) if column != usage_column]
    if len(titled) != 2 or not table.rows:
        raise UserError(
            f"{table.name} needs rows under an id, one target and Usage. It has {len(table.rows)} "
            f"under {shown(', '.join(table.header), 200)}."
        )
    id_column, target = titled[::-1] if table.find("Id") == titled[1] else titled
    texts = table.texts(id_column)
    ids = {text: row for row, text in enumerate(texts)}
    if len(ids) < len(texts):
        raise repeated_id(table, id_column, [ids[text] for text in texts])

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
    words = word_labels(known.texts(target)) if metric.predicts == "label" else []
    truth = np.zeros(len(ids))
    truth[scored] = read_values(known, target, metric, words)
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
