"""Makes a competition from an instructor's own CSV file."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from autograder.competition.columns import ROW_NUMBERS
from autograder.competition.metrics import Metric
from autograder.competition.solution import require_scorable
from autograder.errors import UserError
from autograder.store.competitions import BUILT_IN, Competition, Recipe, draw, home, save
from autograder.store.folder import Course
from autograder.tables import Table, caseless, fold, read_table
from course.arrays import Vector
from course.data import Dataset

MIN_ROWS = 50
MAX_CATEGORIES = 50
MISSING = {"", "na", "n/a", "#n/a", "nan", "null", "?"}
TOTALS = {"total", "totals", "grandtotal", "sum", "mean", "average"}
NUMBER_LIKE = re.compile(r"[+-]?[.,]?\d[\d\s.,'’]*([eE][+-]?\d+)?")


def create(
    course: Course,
    name: str,
    path: Path,
    target: str,
    metric: Metric,
    drop: Sequence[str] = (),
    title: str | None = None,
) -> Competition:
    """Use 60% of the rows for training, 20% for entries and 20% for reruns."""
    if not re.fullmatch(r"[a-z0-9][a-z0-9_-]{0,39}", name):
        raise UserError(f"{name!r} can't name a competition. Use up to 40 of a-z, 0-9, - and _.")
    if name in BUILT_IN or (home(course) / name / "about.json").exists():
        raise UserError(f"There is already a competition called {name}. Choose another name.")
    pool = to_dataset(read_table(path, [target]), target, metric, drop)
    test = len(pool.y) // 5
    recipe = Recipe(title or name, metric.name, len(pool.y) - 2 * test, test)
    split = draw(pool, recipe, course.seed(f"competition {name}"))
    for truth in (split.test.y[split.public], split.test.y[~split.public], split.unseen.y):
        require_scorable(truth, metric, path.name)
    return save(split, recipe, home(course) / name)


def to_dataset(table: Table, target: str, metric: Metric, drop: Sequence[str]) -> Dataset:
    """Missing numbers become NaN, and a column of words becomes a 0/1 column per word."""
    if len(table.rows) < MIN_ROWS:
        raise UserError(f"{table.name} has {len(table.rows)} rows. It needs {MIN_ROWS} or more.")
    *above, last = (fold(row[0]) for row in table.rows)
    if last in TOTALS and last not in above:
        raise table.error(-1, "this row sums up the others. Delete it.")
    rows = [["" if c.strip().casefold() in MISSING else c for c in row] for row in table.rows]
    table = replace(table, rows=rows)
    y, classes = _target(table, table.index(target), metric)
    # Ids and row numbers go too: in a file sorted by its target they would give it away.
    left_out = {table.index(target), table.find("Id"), *map(table.index, drop)}
    features: list[tuple[str, Vector]] = []
    for column, title in enumerate(table.header):
        if column not in left_out and not ROW_NUMBERS.fullmatch(fold(title)):
            try:
                features += _features(table, column)
            except UserError as error:
                raise UserError(f'{error} To leave it out, add --drop "{title}".') from error
    if not features:
        raise UserError(f"{table.name} has no columns to predict {target} from.")
    names, columns = zip(*features, strict=True)
    return Dataset(np.column_stack(columns).astype(float), y, names, target, classes)


def _is_numeric(texts: list[str]) -> bool:
    """Most cells decide, so that one typing error is reported and doesn't make categories."""
    votes = [bool(NUMBER_LIKE.fullmatch(text)) for text in texts if text]
    return 2 * sum(votes) > len(votes)


def _target(table: Table, column: int, metric: Metric) -> tuple[Vector, tuple[str, ...]]:
    texts, title = table.texts(column), table.header[column]
    if "" in texts:
        raise table.error(texts.index(""), f"{title} is missing. Fill it in or delete the row.")
    if metric.predicts == "number":
        y = table.numbers(column)
        if (row := metric.first_unfit(y)) is not None:
            raise table.error(row, f"{title} is {y[row]:g}; {metric.title} needs {metric.wanted}.")
        return y, ()
    labels = table.numbers(column) if _is_numeric(texts) else list(map(caseless, texts))
    classes, first, y = np.unique(labels, return_index=True, return_inverse=True)
    most = 2 if metric.predicts == "probability" else len(texts) // 5
    if not 2 <= len(classes) <= most:
        raise UserError(
            f"{title} has {len(classes)} different values, but {metric.title} needs at least 2 "
            f"classes and here at most {most}. Choose another --metric or --target."
        )
    return y, tuple(texts[row] for row in first)


def _features(table: Table, column: int) -> list[tuple[str, Vector]]:
    texts, title = table.texts(column), table.header[column].strip()
    if _is_numeric(texts):
        values = table.numbers(column)
        return [(title, np.where(np.isinf(values), np.nan, values))]
    cells = np.array(list(map(caseless, texts)))
    words = [word for word in np.unique(cells) if word]
    if len(words) > MAX_CATEGORIES:
        raise UserError(f"{title} has {len(words)} different texts; the limit is {MAX_CATEGORIES}.")
    return [(f"{title}={word}", cells == word) for word in words]
