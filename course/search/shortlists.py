"""What a shortlist is, and the ways to make one that need no compiler and no tree."""

from typing import NamedTuple

import numpy as np

from course.arrays import Matrix, Vector

DOUBT = 1 - 1e-9  # added up in another order, a distance can differ in the last digits
FEW = 12  # so many lowest scores are quicker to pick one by one than to partition


class Shortlist(NamedTuple):
    """What a quick method finds for m queries."""

    candidates: Matrix  # (m, width) rows; any order is right, and nearest first is quickest
    floor: Vector  # no other row is nearer; infinite if no other can be among the k nearest
    bounds: tuple[Matrix, Matrix] | None = None  # the least and most for each one's distance


def everything(n: int, queries: Matrix, width: int) -> Shortlist:
    """All n rows, whatever the width."""
    return Shortlist(np.tile(np.arange(n), (len(queries), 1)), np.full(len(queries), np.inf))


class Product:
    """Euclidean distances from one matrix product, as |x|² - 2 x·q + |q|². Poor far from 0.

    Numbers too large for `dtype` overflow, which makes the error infinite and proves nothing.
    """

    @np.errstate(over="ignore")
    def __init__(self, rows: Matrix, dtype: type) -> None:
        self.rows: Matrix = rows.astype(dtype, copy=False)
        self.half_squares = np.vecdot(self.rows, self.rows) / 2

    @np.errstate(over="ignore", invalid="ignore")
    def shortlist(self, queries: Matrix, width: int) -> Shortlist:
        points = queries.astype(self.rows.dtype, copy=False)
        products = points @ self.rows.T
        found, scores = _lowest(np.subtract(self.half_squares, products, out=products), width + 1)
        own_squares = np.vecdot(points, points)[:, None]
        squares = 2 * scores.astype(float) + own_squares
        error = self._error(sizes=2 * self.half_squares.max() + own_squares)
        at_least, at_most = np.sqrt(np.fmax(squares - error, 0)), np.sqrt(squares + error)
        return Shortlist(found[:, :-1], at_least[:, -1], (at_least[:, :-1], at_most[:, :-1]))

    def _error(self, sizes: Matrix) -> Matrix:
        """The most that rounding can change a squared distance, where |x|² + |q|² ≤ `sizes`."""
        number = np.finfo(self.rows.dtype)
        roundings = self.rows.shape[1] + 48  # the sums here, and those of the exact distance
        error = np.expm1(roundings * number.eps) * sizes + roundings * number.tiny
        return np.where(sizes < number.max / 4, error, np.inf)


def by_table(rows: Matrix, p: float, k: int, queries: Matrix, width: int) -> Shortlist:
    """From SciPy's table of all distances. It widens to all that may tie for the k-th place."""
    table = _table(queries, rows, p)
    in_reach = table * DOUBT <= _kth_lowest(table, k)
    width = max(width, in_reach.sum(axis=1).max())
    if width >= len(rows):
        return everything(len(rows), queries, width)
    found, distances = _lowest(table, width + 1)
    return Shortlist(found[:, :-1], distances[:, -1] * DOUBT)


def by_largest_gap(rows: Matrix, k: int, queries: Matrix, width: int) -> Shortlist:
    """The k nearest under L∞. It adds nothing up, so SciPy's table is exact, and settles ties."""
    table = _table(queries, rows, np.inf)
    if k <= FEW:
        found = _one_by_one(table, k)[0]
    else:
        kth = _kth_lowest(table, k)
        ranks = np.add(table >= kth, table > kth, dtype=np.int8)  # 0 nearer, 1 tied, 2 further
        found = ranks.argsort(kind="stable")[:, :k]
    return Shortlist(found, np.full(len(queries), np.inf))


def _table(queries: Matrix, rows: Matrix, p: float) -> Matrix:
    from scipy.spatial.distance import cdist

    return cdist(queries, rows, "minkowski", p=p)


def _kth_lowest(table: Matrix, k: int) -> Matrix:
    return np.partition(table, k - 1)[:, k - 1, None]


def _lowest(scores: Matrix, count: int) -> tuple[Matrix, Matrix]:
    """The columns and values of each row's lowest scores, the highest last. Spoils `scores`."""
    if count <= FEW:
        return _one_by_one(scores, count)
    found = scores.argpartition(count - 1)[:, :count]
    return found, np.take_along_axis(scores, found, axis=1)


def _one_by_one(scores: Matrix, count: int) -> tuple[Matrix, Matrix]:
    """As `_lowest`, and of equal scores the first column comes first."""
    each = np.arange(len(scores))
    found, values = np.empty((len(scores), count), np.intp), np.empty((len(scores), count))
    for place in range(count):
        found[:, place] = best = scores.argmin(axis=1)
        values[:, place] = scores[each, best]
        scores[each, best] = np.inf
    return found, values
