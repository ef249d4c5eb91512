"""The training rows and their distance: the exact definition that every shortlist answers to."""

import numpy as np
from numpy.typing import ArrayLike

from course.arrays import Matrix, Vector
from course.search.threads import CACHED

LARGEST = 1e100  # squares must not overflow
FLOAT64 = np.finfo(float)


def table(name: str, values: ArrayLike) -> Matrix:
    """Checked rows. Pixels and float32 keep their type, since float64 would be a large copy."""
    try:
        rows = np.asarray(values, order="C")
        is_whole = rows.dtype.kind in "iu" and rows.dtype.isnative
        if not is_whole and rows.dtype != np.float32:
            rows = rows.astype(float, copy=False)
    except (TypeError, ValueError):
        raise ValueError(f"{name} must be rows of numbers, with none missing.") from None
    if rows.size == 0:
        raise ValueError(f"{name} is empty.")
    if rows.ndim != 2:
        raise ValueError(f"{name} must have a row per example, but its shape is {rows.shape}.")
    numbers = rows.ravel()
    for start in range(0, rows.size, CACHED):
        part = numbers[start : start + CACHED]  # `max` then finds it in the cache
        if not -LARGEST < float(part.min()) <= float(part.max()) < LARGEST:
            raise ValueError(f"{name} contains NaN, infinity or a number beyond ±{LARGEST}.")
    return rows


class Space:
    """`rows` as given, and `placed` where the plain distance of order `p` stands for theirs."""

    def __init__(self, rows: Matrix, p: float, stretch: ArrayLike | None) -> None:
        if not p >= 1:
            raise ValueError(f"p must be at least 1, not {p}.")
        self.rows, self.placed, self.p, d = rows, rows, float(p), rows.shape[1]
        self.stretch = None if stretch is None else np.asarray(stretch, float)
        if self.stretch is not None:
            if self.stretch.shape not in ((d,), (d, d)):
                raise ValueError(f"stretch must have shape ({d},) or ({d}, {d}).")
            self._centre = rows.mean(axis=0, dtype=float)
            self._extent = np.abs(rows - self._centre).max(axis=0)
            self.placed = table("X_train, once stretched,", self.place(rows))

    def place(self, points: Matrix) -> Matrix:
        return points if self.stretch is None else _apply(self.stretch, points - self._centre)

    def blur(self, points: Matrix) -> Vector:
        """The most that rounding in `place` can change each point's distance from any row."""
        if self.stretch is None:
            return np.zeros(len(points))
        sizes = _apply(np.abs(self.stretch), np.abs(points - self._centre) + self._extent)
        return 2 * (points.shape[1] + 2) * FLOAT64.eps * sizes.sum(axis=1)

    def measure(self, points: Matrix, owners: Vector, candidates: Vector) -> Vector:
        """For each i, the distance from point `owners[i]` to row `candidates[i]`."""
        lengths, step = np.empty(len(owners)), max(1, CACHED // 2 // points.shape[1])
        for start in range(0, len(owners), step):
            pairs = slice(start, start + step)
            gaps = points.take(owners[pairs], 0)
            gaps -= self.rows.take(candidates[pairs], 0)
            lengths[pairs] = self._length(gaps)
        return lengths

    def _length(self, gaps: Matrix) -> Vector:
        if self.stretch is not None:
            gaps = _apply(self.stretch, gaps)
        if gaps.shape[1] < 8:  # the same sums, much sooner: NumPy is slow along short rows
            gaps = np.asfortranarray(gaps)
        if self.p == 2:  # `norm`'s own sums, without its copy
            return np.sqrt(np.square(gaps, out=gaps).sum(axis=1))
        with np.errstate(over="ignore"):
            lengths = np.linalg.norm(gaps, self.p, axis=1)
        if self.p not in (1, np.inf):  # a high power can leave the range of float64
            lost = np.isinf(lengths) | (lengths < 1e-290 ** (1 / self.p))
            unit = np.abs(gaps[lost]).max(axis=1, initial=FLOAT64.tiny)
            lengths[lost] = unit * np.linalg.norm(gaps[lost] / unit[:, None], self.p, axis=1)
        return lengths


def _apply(stretch: Matrix, gaps: Matrix) -> Matrix:
    # A product for each row: in one large product, equal rows can be rounded differently.
    return gaps * stretch if stretch.ndim == 1 else (gaps[:, None] @ stretch)[:, 0]
