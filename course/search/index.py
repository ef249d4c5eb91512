"""Exact neighbours from inexact shortlists.

A quick method proposes a few candidates for each query, with a floor: a distance that no other
row is below. The candidates are measured in float64. If the k-th is under the floor, the answer
is proved; if not, the query goes round again with a longer shortlist, at worst with every row.
Some methods also bound each candidate's distance, which can settle its place without measuring.
`methods.py` chooses the method.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from course.arrays import Matrix, Vector
from course.search.methods import Methods, Plan
from course.search.shortlists import Shortlist
from course.search.space import Space, table
from course.search.threads import map_blocks


def nearest(X_train: ArrayLike, queries: ArrayLike, k: int, p: float = 2) -> tuple[Matrix, Matrix]:
    """The distances and indices, each (m, k), of the k training rows nearest to each query.

    `X_train` is (n, d) and `queries` is (m, d). Nearest first; equal distances go to the lower
    training index. `p` is the Minkowski order: 1, 2, `np.inf` or anything between.

    >>> nearest([[0, 0], [6, 8], [3, 3]], [[3, 4]], k=2)
    (array([[1., 5.]]), array([[2, 0]]))
    """
    return Index(X_train, p).nearest(queries, k)


@dataclass(frozen=True)
class _Job:
    """The queries of one search, and the answers (m, k) that its rounds fill in."""

    queries: Matrix
    distances: Matrix
    indices: Matrix
    members_only: bool  # then `distances` need only be good enough to tell the k from the rest


class Index:
    """Training rows, with whatever has been built to search them. Do not change them afterwards.

    `stretch` is applied to each gap before its length is taken: a factor for each feature, (d,),
    or a matrix (d, d) that multiplies from the right.

    >>> Index([[0, 2], [1, 0]], stretch=[3, 1]).nearest([[0, 0]], k=2)
    (array([[2., 3.]]), array([[0, 1]]))
    """

    def __init__(self, X_train: ArrayLike, p: float = 2, stretch: ArrayLike | None = None) -> None:
        self.space = Space(table("X_train", X_train), p, stretch)
        self._methods = Methods(self.space)
        self._numbers = np.arange(len(self.space.rows))  # the index to report for each row

    def nearest(self, queries: ArrayLike, k: int) -> tuple[Matrix, Matrix]:
        """As the function `nearest`."""
        job = self._search(self._checked(queries, k), int(k), members_only=False)
        return job.distances, job.indices

    def members(self, queries: ArrayLike, k: int) -> Matrix:
        """The indices that `nearest` gives, in any order. That saves most of the measuring."""
        return self._search(self._checked(queries, k), int(k), members_only=True).indices

    def _checked(self, queries: ArrayLike, k: int) -> Matrix:
        queries = table("queries", queries)
        n, d = self.space.rows.shape
        if queries.shape[1] != d:
            raise ValueError(f"queries has {queries.shape[1]} columns, but X_train has {d}.")
        if not (isinstance(k, int | np.integer) and 1 <= k <= n):
            raise ValueError(
                f"k must be a whole number from 1 to {n} (the rows of X_train), not {k}."
            )
        return queries

    def _search(self, queries: Matrix, k: int, members_only: bool) -> _Job:
        shape = (len(queries), k)
        job = _Job(queries, np.empty(shape), np.empty(shape, np.intp), members_only)
        plan = self._methods.first_plan(len(queries), k)
        # Queries near each other visit the same part of a tree, which then stays in the cache.
        pending = queries[:, 0].argsort()
        index = self
        looked_for_copies = False
        while len(pending):
            unproved = index._round(job, plan, pending)
            plan = plan.after(asked=len(pending), unproved=len(unproved))
            pending = unproved
            # Copies of one row tie for ever. Finding them pays once the next round would cost more.
            if not looked_for_copies and len(pending) * plan.width > 4 * len(self.space.rows):
                index = self._without_spare_copies(k)
                looked_for_copies = True
        return job

    def _round(self, job: _Job, plan: Plan, pending: Vector) -> Vector:
        """Answer the pending queries. Return those whose answers are not proved right."""
        method = self._methods.choose(plan, len(pending))

        def answer(block: slice) -> Vector:
            asked = pending[block]
            points = job.queries.take(asked, 0).astype(float, copy=False)
            shortlist = method.shortlist(self.space.place(points), plan.width)
            blur = self.space.blur(points)
            lengths, unsettled = _estimates(shortlist, blur, plan.k, job.members_only)
            owners = unsettled.nonzero()[0]
            lengths[unsettled] = self.space.measure(points, owners, shortlist.candidates[unsettled])
            lengths, rows = _closest(lengths, shortlist.candidates, plan.k)
            job.distances[asked] = lengths
            job.indices[asked] = self._numbers[rows]
            another_may_be_as_near = lengths[:, -1] >= shortlist.floor - blur
            return asked[another_may_be_as_near]

        return np.concatenate(map_blocks(answer, len(pending), method.block_size))

    def _without_spare_copies(self, k: int) -> "Index":
        """After the k-th copy of a row, no other can be among anyone's k nearest."""
        rows = self.space.rows
        as_bytes = rows.view(f"V{rows[0].nbytes}").ravel()  # one value a row, to sort whole rows
        order = as_bytes.argsort(kind="stable")
        ranked = as_bytes[order]
        is_spare = ranked[k:] == ranked[:-k]  # equal to the row k places before it
        if not is_spare.any():
            return self
        kept = np.delete(self._numbers, order[k:][is_spare])
        index = Index(rows[kept], self.space.p, self.space.stretch)
        index._numbers = kept
        return index


def _estimates(
    shortlist: Shortlist, blur: Vector, k: int, members_only: bool
) -> tuple[Matrix, Matrix]:
    """A lower bound on each candidate's distance, and whether it has to be measured instead."""
    if shortlist.bounds is None:
        return np.zeros(shortlist.candidates.shape), np.ones(shortlist.candidates.shape, bool)
    at_least = shortlist.bounds[0] - blur[:, None]
    at_most = shortlist.bounds[1] + blur[:, None]
    is_out = at_least > at_most[:, :k].max(axis=1, keepdims=True)  # k others are nearer
    if not members_only:
        return at_least, ~is_out
    best_of_rest = np.minimum(at_least[:, k:].min(axis=1, initial=np.inf), shortlist.floor - blur)
    is_in = at_most < best_of_rest[:, None]  # only the first k can be as near
    return at_least, ~is_in & ~is_out


def _closest(lengths: Matrix, candidates: Matrix, k: int) -> tuple[Matrix, Matrix]:
    """The k lowest lengths of each query, and their rows."""
    # NumPy orders complex numbers by real part, then imaginary: so by distance, then by row.
    pairs = lengths + 1j * candidates
    pairs.sort()
    return pairs.real[:, :k], pairs.imag[:, :k].astype(np.intp)
