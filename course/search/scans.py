"""Shortlists from a compiled scan of every row in low precision, for many features."""

import numpy as np

from course.arrays import Matrix, Vector
from course.search.shortlists import Shortlist
from course.search.threads import CACHED, map_blocks

FLOAT32 = np.finfo(np.float32)
CLIP = 1e15  # keeps float32 squares finite; clipping only shortens distances, so floors hold


class Scan:
    """Scores every row in float32, less the most that rounding can have added. p is 1, 2 or ∞.

    Call a row's distance from the centre its size, squared if p = 2. Rounding two rows, and
    summing d terms in any order, moves their score by under (d + 8) ε times the sum of their
    sizes. So each row carries its own allowance, and an outlier spoils no other row's bound.
    """

    def __init__(self, rows: Matrix, p: float) -> None:
        n, d = rows.shape
        self.p = p
        self.centre = _middle(_sample(rows))
        self.rows, self.offsets = np.empty((n, d), np.float32), np.empty(n, np.float32)

        def fill(block: slice) -> None:
            self.rows[block], self.offsets[block] = self._round(rows[block])

        map_blocks(fill, n, 4 * CACHED // d)

    def shortlist(self, queries: Matrix, width: int) -> Shortlist:
        from course.search.compiled.scan import lowest_scores

        points, offsets = self._round(queries)
        found, scores = lowest_scores(self.rows, self.offsets, points, width, self.p)
        floor = np.maximum(scores[:, -1] + offsets, 0)
        return Shortlist(found, np.sqrt(floor) if self.p == 2 else floor)

    def _round(self, points: Matrix) -> tuple[Matrix, Vector]:
        """The points in float32, and what each adds to the score of any pair that it is in."""
        d = points.shape[1]
        with np.errstate(over="ignore"):
            values = np.subtract(points, self.centre, out=np.empty(points.shape, np.float32))
        values.clip(-CLIP, CLIP, out=values)
        sizes = np.vecdot(values, values) if self.p == 2 else np.linalg.norm(values, self.p, axis=1)
        allowance = np.expm1((d + 8) * FLOAT32.eps) * sizes + (d + 8) * FLOAT32.tiny
        return values, sizes - allowance if self.p == 2 else -allowance


class CoarseScan:
    """A Euclidean scan in int16: twice as fast on x86, with a lower floor.

    Rows are scaled into a ball. Those that fall outside are pulled to its surface, which only
    shortens distances. Rounding then changes a distance by no more than it moves the two ends.
    """

    def __init__(self, rows: Matrix) -> None:
        from course.search.compiled.rounding import round_into

        n, d = rows.shape
        sample = _sample(rows)
        self.centre = _middle(sample)
        self.reach = 1.25 * np.linalg.norm(sample - self.centre, axis=1).max() + 1 / CLIP
        self.rows, self.squares = np.zeros((n, d + d % 2), np.int16), np.empty(n, np.float32)

        def fill(block: slice) -> float:
            squares, moved = round_into(self.rows[block], rows[block], self.centre, self.reach)
            self.squares[block] = squares
            return moved.max()

        self.most_moved = max(map_blocks(fill, n, 16 * CACHED // d))

    def shortlist(self, queries: Matrix, width: int) -> Shortlist:
        from course.search.compiled.rounding import RADIUS, round_into
        from course.search.compiled.scan import lowest_scores

        points = np.zeros((len(queries), self.rows.shape[1]), np.int16)
        own_squares, moved = round_into(points, queries, self.centre, self.reach)
        found, scores = lowest_scores(self.rows, self.squares, points, width, p=2)
        squares = scores + own_squares[:, None]
        allowance = 4 * FLOAT32.eps * RADIUS**2  # products are exact, but a score is a float32
        both_moved = moved[:, None] + self.most_moved
        unit = self.reach / RADIUS
        at_least = (np.sqrt(np.maximum(squares - allowance, 0)) - both_moved) * unit
        at_most = (np.sqrt(squares + allowance) + both_moved) * unit
        # A point that was pulled to the surface may have come from any distance.
        surface = (RADIUS - np.sqrt(queries.shape[1])) ** 2
        at_most[self.squares[found] > surface] = np.inf
        at_most[own_squares > surface] = np.inf
        return Shortlist(found, at_least[:, -1], (at_least, at_most))


def _sample(rows: Matrix) -> Matrix:
    return rows[np.random.default_rng(0).integers(len(rows), size=31)].astype(float)


def _middle(sample: Matrix) -> Vector:
    """The median of each column; `np.median` is several times slower."""
    return np.sort(sample, axis=0)[len(sample) // 2]
