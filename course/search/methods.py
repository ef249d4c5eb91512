"""Which way to shortlist is the quickest. Nothing here can change an answer, only its cost."""

import platform
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial
from math import ceil
from typing import NamedTuple

import numpy as np

from course.arrays import Matrix
from course.search.scans import CoarseScan, Scan
from course.search.shortlists import Product, Shortlist, by_largest_gap, by_table, everything
from course.search.space import Space
from course.search.threads import CACHED, cores
from course.search.trees import LargeTree, Tree

TREE_FEATURES = 6  # with more, a tree is slower than a scan
LARGE_TREE = 20_000  # rows
SMALL = 2e8  # rows × queries × (features + 64) that are not worth starting a compiler for
SCAN_STEP = 64  # the compiled scan is given a multiple of this many queries
WIDE = 64  # features from which a matrix product costs more than looking through its scores
PRODUCT = 2**22  # scores that one matrix product may make
X86 = platform.machine() in ("x86_64", "AMD64")


@cache
def has_numba() -> bool:
    """It is optional. One that refuses this NumPy raises ImportError too."""
    try:
        import numba  # noqa: F401
    except ImportError:
        return False
    return True


@dataclass
class Plan:
    """How one round of a search makes its shortlists."""

    k: int
    width: int  # candidates for each query
    uncompiled: bool  # there is no compiler, or the search is too little work to start it for
    rough: bool  # half the bits (int16 scan, float32 product): quicker, but proves fewer answers
    round: int = 1

    def after(self, asked: int, unproved: int) -> "Plan":
        """The plan for those queries that this round could not prove."""
        rough = self.rough and unproved < asked / 8
        return replace(self, width=4 * self.width, rough=rough, round=self.round + 1)


class Method(NamedTuple):
    shortlist: Callable[[Matrix, int], Shortlist]  # of some queries, and of some width
    block_size: int  # how many queries to give it at once


class Methods:
    """The ways to shortlist the rows of a space. Trees and scans are built when first needed."""

    def __init__(self, space: Space) -> None:
        self.rows = space.placed
        self.p = space.p
        self.n, self.d = space.rows.shape
        self.stretched = space.stretch is not None

    def first_plan(self, queries: int, k: int) -> Plan:
        is_small = max(queries, 8) * self.n * (self.d + 64) <= SMALL
        uncompiled = is_small or not has_numba()
        if self.d <= TREE_FEATURES:
            return Plan(k, k + 1, uncompiled, rough=False)
        if self.p == 2 and uncompiled and self.d >= WIDE:
            return Plan(k, k + 4, uncompiled, rough=True)
        if self.p == 2 and not uncompiled and X86:
            # With many features, distances crowd together and rounding confuses more of them.
            spare = 5 + k // 8 + min(self.d, self.n) // 32
            return Plan(k, k + spare, uncompiled, rough=True)
        return Plan(k, k + 2, uncompiled, rough=False)

    def choose(self, plan: Plan, queries: int) -> Method:
        if 2 * plan.width > self.n:  # a shortlist would leave out too little to pay
            return self._every_row()
        if self.d <= TREE_FEATURES:
            return self._by_tree(plan)
        if self.p not in (1, 2, np.inf):  # the scans know no other order
            return self._every_row()
        if self._too_many_ties(plan):
            return self._by_table(plan)
        # A scan keeps each shortlist sorted, at a cost that grows as the square of its width.
        scan_pays = 4 * plan.width**2 < self.n * (self.d + 64)
        if scan_pays and not plan.uncompiled:
            return self._by_scan(plan, queries)
        if self.p == 2:
            return self._by_product(plan)
        return self._by_table(plan)

    def _too_many_ties(self, plan: Plan) -> bool:
        """Whether a table of all distances is now quicker than yet another, wider round."""
        # Under L∞ most rows can tie, so it gets a second round only if that is cheap.
        if self.p == np.inf and plan.round > 1:
            return plan.round > 2 or plan.width > self.n // 128
        return plan.round > 3

    def _every_row(self) -> Method:
        return Method(partial(everything, self.n), CACHED // max(self.n, self.d))

    def _by_tree(self, plan: Plan) -> Method:
        block_size = CACHED // 2 // plan.width
        if plan.uncompiled or self.n < LARGE_TREE:
            return Method(self._tree.shortlist, block_size)
        return Method(self._large_tree.shortlist, block_size)

    def _by_table(self, plan: Plan) -> Method:
        block_size = 2 * CACHED // self.n
        if self.p == np.inf and not self.stretched:
            return Method(partial(by_largest_gap, self._float_rows, plan.k), block_size)
        return Method(partial(by_table, self._float_rows, self.p, plan.k), block_size)

    def _by_product(self, plan: Plan) -> Method:
        product = self._rough_product if plan.rough else self._product
        # Scores are best kept in the cache, but each block of queries has to read every row.
        block_size = max(4 * CACHED // self.n, 128)
        return Method(product.shortlist, min(block_size, PRODUCT // self.n))

    def _by_scan(self, plan: Plan, queries: int) -> Method:
        scan = self._coarse_scan if plan.rough else self._scan
        # The cores get as many blocks each, and a block's shortlists fit the cache.
        largest = max(SCAN_STEP, min(CACHED // plan.width, 512))
        blocks = cores() * ceil(queries / cores() / largest)
        return Method(scan.shortlist, SCAN_STEP * ceil(queries / blocks / SCAN_STEP))

    @cached_property
    def _product(self) -> Product:
        return Product(self.rows, np.float64)

    @cached_property
    def _rough_product(self) -> Product:
        return Product(self.rows, np.float32)

    @cached_property
    def _float_rows(self) -> Matrix:
        return np.asarray(self.rows, float)

    @cached_property
    def _tree(self) -> Tree:
        return Tree(self.rows, self.p)

    @cached_property
    def _large_tree(self) -> LargeTree:
        return LargeTree(self.rows, self.p)

    @cached_property
    def _scan(self) -> Scan:
        return Scan(self.rows, self.p)

    @cached_property
    def _coarse_scan(self) -> CoarseScan:
        return CoarseScan(self.rows)
