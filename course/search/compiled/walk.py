"""The walk through a large tree of boxes, compiled on first use."""

import numpy as np
from numba import njit

from course.arrays import Matrix
from course.search.compiled.caching import compiled


@compiled
def walk(
    boxes: Matrix,
    leaves: Matrix,
    numbers: Matrix,
    p: float,
    points: Matrix,
    heaps: Matrix,
    found: Matrix,
) -> None:
    """Fill each point's heap with its lowest scores: distances of order `p`, squared if p = 2.

    Node i has the corners boxes[i] and the children 2i and 2i + 1; the root is 1. The last nodes
    are the `leaves` (count, d, size), in which a row with a negative number is padding.
    """
    count, d, size = leaves.shape
    nodes, floors, scores = np.empty(64, np.intp), np.empty(64), np.empty(size)
    for query in range(len(points)):
        nodes[0], floors[0], waiting = 1, 0.0, 1
        while waiting:
            waiting -= 1
            node, floor = nodes[waiting], floors[waiting]
            while node < count and floor < heaps[query, 0]:
                left = right = 0.0
                for j in range(d):
                    left = _add(left, _outside(boxes, 2 * node, j, points[query, j]), p)
                    right = _add(right, _outside(boxes, 2 * node + 1, j, points[query, j]), p)
                node, floor = 2 * node + (right < left), min(left, right)
                nodes[waiting], floors[waiting] = node ^ 1, max(left, right)
                waiting += 1
            if floor < heaps[query, 0]:
                for j in range(d):
                    at = points[query, j]
                    for i in range(size):
                        scores[i] = _add(
                            scores[i] if j else 0.0, abs(leaves[node - count, j, i] - at), p
                        )
                for i in range(size):
                    if scores[i] < heaps[query, 0] and numbers[node - count, i] >= 0:
                        _replace_worst(heaps, found, query, scores[i], numbers[node - count, i])


@njit(inline="always")
def _replace_worst(heaps: Matrix, found: Matrix, query: int, score: float, row: int) -> None:
    """Put a row in place of the root of a query's max-heap, and let it sink."""
    at, child, width = 0, 1, heaps.shape[1]
    while child < width:
        if child + 1 < width:
            child += heaps[query, child + 1] > heaps[query, child]
        if heaps[query, child] <= score:
            break
        heaps[query, at], found[query, at] = heaps[query, child], found[query, child]
        at, child = child, 2 * child + 1
    heaps[query, at], found[query, at] = score, row


@njit(inline="always")
def _outside(boxes: Matrix, node: int, j: int, at: float) -> float:
    return max(boxes[node, 0, j] - at, at - boxes[node, 1, j], 0.0)


@njit(inline="always")
def _add(total: float, gap: float, p: float) -> float:
    return total + gap * gap if p == 2 else total + gap if p == 1 else max(total, gap)
