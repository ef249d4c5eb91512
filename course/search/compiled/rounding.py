"""Round points to int16 for the coarse scan, in one pass over memory."""

import numpy as np
from numba import njit

from course.arrays import Matrix, Vector
from course.search.compiled.caching import compiled

RADIUS = 32_000  # it fits in int16, and its square in int32


@compiled
def round_into(out: Matrix, points: Matrix, centre: Vector, reach: float) -> tuple[Vector, Vector]:
    """Scale the points so that `reach` from the centre becomes RADIUS, and round them.

    Those beyond reach are pulled in to it. Returns each one's squared length in `out`, and how
    far rounding has moved it there.
    """
    squares, moved = np.empty(len(points)), np.empty(len(points))
    for i in range(len(points)):
        squares[i], moved[i] = _round(out[i], points[i], centre, reach)
    return squares, moved


@njit(fastmath={"reassoc"})  # sums in any order can use vector instructions
def _round(out: Vector, point: Vector, centre: Vector, reach: float) -> tuple[float, float]:
    size = square = error = 0.0
    for j in range(len(point)):
        size += (point[j] - centre[j]) ** 2
    scale = RADIUS / max(np.sqrt(size), reach)
    for j in range(len(point)):
        exact = (point[j] - centre[j]) * scale
        whole = np.rint(exact)
        out[j] = np.int32(whole)
        square += whole**2
        error += (exact - whole) ** 2
    return square, np.sqrt(error)
