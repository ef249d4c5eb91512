"""The scan's inner loop, compiled on first use.

A tile of ROWS training rows by LANES queries is scored in vector registers, and compared there
with each query's worst candidate so far. Few scores are better, so few ever reach a shortlist.
"""

import numpy as np
from numba import njit
from numba.cpython.unsafe.numbers import trailing_zeros

from course.arrays import Matrix, Vector
from course.search.compiled.caching import compiled
from course.search.compiled.tile import DOT, LANES, MAX, PAIRS, ROWS, SUM, score_tile

RUN = 8 * ROWS  # rows that are read in order, which is quicker than jumping about
VECTOR = 16  # a shortlist is padded to a multiple of this, so that it moves in whole vectors


def lowest_scores(
    rows: Matrix, offsets: Vector, points: Matrix, width: int, p: float
) -> tuple[Matrix, Matrix]:
    """For each point, the `width` rows of lowest score and their scores, lowest first.

    A score is the row's offset less twice its dot product with the point (p = 2), or plus its
    distance from the point (p = 1 or ∞). There are at least ROWS rows. All is float32, but for
    p = 2 rows and points may be int16 with an even number of columns: two travel as one float32.
    """
    padding = -width % VECTOR + 1
    scores = np.full((len(points), width + padding), -np.inf, np.float32)
    scores[:, :width] = np.inf
    found = np.zeros(scores.shape, np.int32)
    how = PAIRS if rows.dtype == np.int16 else {2: DOT, 1: SUM, np.inf: MAX}[p]
    # Taken in their own order, sorted rows would each beat the last.
    runs = np.random.default_rng(0).permutation(np.arange(0, len(rows), RUN))
    _scan(rows.view(np.float32), offsets, runs, points.view(np.float32), how, scores, found)
    return found[:, width - 1 :: -1].astype(np.intp), scores[:, width - 1 :: -1].astype(float)


@compiled
def _scan(
    rows: Matrix,
    offsets: Vector,
    runs: Vector,
    points: Matrix,
    how: int,
    scores: Matrix,
    found: Matrix,
) -> None:
    n, d = rows.shape
    panel, tile = np.empty((d, LANES), np.float32), np.empty((ROWS, LANES), np.float32)
    limits = np.empty(LANES, np.float32)
    for first in range(0, len(points), LANES):
        for lane in range(LANES):
            used = first + lane < len(points)
            limits[lane] = np.inf if used else -np.inf
            for j in range(d):
                panel[j, lane] = points[first + lane, j] if used else 0
        for run in runs:
            for start in range(run, min(run + RUN, n), ROWS):
                top = min(start, n - ROWS)  # the last tile overlaps the one before
                lanes = score_tile(how, rows[top:], offsets[top:], panel, limits, tile)
                while lanes:
                    lane = trailing_zeros(lanes)  # type: ignore[call-arg]
                    lanes &= lanes - 1
                    better = _rows_under(tile, lane, limits[lane], start - top)
                    while better:
                        r = trailing_zeros(better)
                        better &= better - 1
                        _insert(scores, found, first + lane, tile[r, lane], np.int32(top + r))
                    limits[lane] = scores[first + lane, 0]


@njit(inline="always")
def _rows_under(tile: Matrix, lane: int, limit: float, skipped: int) -> int:
    """A bit for each row after the first `skipped` whose score in this lane is under the limit."""
    bits = 0
    for r in range(ROWS):
        bits |= (tile[r, lane] < limit) << r
    return bits >> skipped << skipped


@njit(inline="always")
def _insert(scores: Matrix, found: Matrix, query: int, score: float, row: np.int32) -> None:
    """Put a row in a query's shortlist, which has its worst first. The worse ones move up.

    Unlike a heap's, this loop has no branch for the processor to guess wrong.
    """
    for at in range(scores.shape[1] - 1):
        new_score, new_row = scores[query, at], found[query, at]
        next_score, next_row = scores[query, at + 1], found[query, at + 1]
        if new_score > score:
            new_score, new_row = score, row
        if next_score > score:
            new_score, new_row = next_score, next_row
        scores[query, at], found[query, at] = new_score, new_row
