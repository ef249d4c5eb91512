"""Shortlists from k-d trees, for few features. Ties come in no particular order."""

import numpy as np

from course.arrays import Matrix
from course.search.shortlists import DOUBT, Shortlist


class Tree:
    """SciPy's tree, which needs no compiler."""

    def __init__(self, rows: Matrix, p: float) -> None:
        from scipy.spatial import KDTree

        self.tree = KDTree(rows, leafsize=32, balanced_tree=False, compact_nodes=False)
        self.p = _fast_order(p)

    def shortlist(self, queries: Matrix, width: int) -> Shortlist:
        distances, found = self.tree.query(queries, width, p=self.p)
        return Shortlist(found, distances[:, -1] * DOUBT)


class LargeTree:
    """A balanced k-d tree in arrays, for a compiled walk that is quicker than SciPy's."""

    def __init__(self, rows: Matrix, p: float) -> None:
        (n, d), self.p = rows.shape, _fast_order(p)
        depth = (n // (16 * d + 16)).bit_length()
        # Repeated rows pad the leaves to one size, so that a whole level is split at once.
        numbers: Matrix = np.arange(n + -n % 2**depth)
        columns = np.ascontiguousarray(rows.take(numbers, 0, mode="wrap").T, float)
        for level in range(depth):
            numbers = numbers.reshape(2**level, -1)
            size = numbers.shape[1]
            widest = np.ptp(columns.take(numbers[:, :: size // 8].T, 1), axis=1).argmax(axis=0)
            halves = columns.take(numbers + widest[:, None] * numbers.size).argpartition(size // 2)
            numbers = numbers.take(halves + np.arange(0, numbers.size, size)[:, None])
        numbers = numbers.reshape(2**depth, -1)
        points = columns.take(numbers.T, 1)  # (d, size, leaves)
        self.leaves = points.transpose(2, 0, 1).copy()
        self.numbers = np.where(numbers < n, numbers, -1)
        self.boxes = boxes = np.empty((2 << depth, 2, d))
        boxes[2**depth :, 0], boxes[2**depth :, 1] = points.min(axis=1).T, points.max(axis=1).T
        for first in 2 ** np.arange(depth)[::-1]:
            left, right = boxes[2 * first : 4 * first : 2], boxes[2 * first + 1 : 4 * first : 2]
            boxes[first : 2 * first, 0] = np.minimum(left[:, 0], right[:, 0])
            boxes[first : 2 * first, 1] = np.maximum(left[:, 1], right[:, 1])

    def shortlist(self, queries: Matrix, width: int) -> Shortlist:
        from course.search.compiled.walk import walk

        heaps = np.full((len(queries), width), np.inf)
        found = np.zeros(heaps.shape, np.intp)
        walk(self.boxes, self.leaves, self.numbers, self.p, queries, heaps, found)
        worst = np.sqrt(heaps[:, 0]) if self.p == 2 else heaps[:, 0]
        return Shortlist(found, worst * DOUBT)


def _fast_order(p: float) -> float:
    """1, 2 or ∞. A distance of higher order is never longer, so it gives a floor."""
    return 1.0 if p == 1 else 2.0 if p <= 2 else np.inf
