import os
import subprocess
import sys
import threading
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from course.search import Index, methods, nearest
from course.search.scans import CoarseScan, Scan
from course.search.shortlists import Product
from course.search.space import Space
from course.search.threads import map_blocks
from course.search.trees import LargeTree, Tree

DATA = {
    "normal": lambda rng, shape: rng.normal(size=shape),
    "float32": lambda rng, shape: rng.normal(size=shape).astype(np.float32),
    "far off": lambda rng, shape: rng.normal(size=shape) + 1e7,
    "two far clusters": lambda rng, shape: (
        rng.normal(size=shape) + 1e7 * rng.integers(2, size=(shape[0], 1))
    ),
    "outliers": lambda rng, shape: rng.standard_cauchy(size=shape) ** 9,
    "many sizes": lambda rng, shape: rng.normal(size=shape) * rng.lognormal(0, 2, (shape[0], 1)),
    "mixed units": lambda rng, shape: rng.normal(size=shape) * np.logspace(-4, 4, shape[1]),
    "huge": lambda rng, shape: rng.normal(size=shape) * 1e40,
    "tiny": lambda rng, shape: rng.normal(size=shape) * 1e-22,
    "ties": lambda rng, shape: rng.integers(2, size=shape),
    "tenths": lambda rng, shape: rng.integers(4, size=shape) / 10,
    "near ties": lambda rng, shape: rng.integers(2, size=shape) + 1e-9 * rng.normal(size=shape),
    "copies": lambda rng, shape: rng.normal(size=shape)[rng.integers(4, size=shape[0]) % shape[0]],
    "one point": lambda rng, shape: np.ones(shape),
    "pixels": lambda rng, shape: rng.integers(256, size=shape, dtype=np.uint8),
}


def all_distances(X, queries, p, stretch=1.0):
    gaps = np.abs((queries[:, None].astype(float) - X) * stretch)
    if p == np.inf:
        return gaps.max(axis=2)
    return np.sqrt((gaps**2).sum(axis=2)) if p == 2 else (gaps**p).sum(axis=2) ** (1 / p)


def assert_plain(found, table, k):
    order = table.argsort(axis=1, kind="stable")[:, :k]
    np.testing.assert_array_equal(found[1], order)
    np.testing.assert_array_equal(found[0], np.take_along_axis(table, order, 1))


@pytest.mark.parametrize("small", [0, np.inf], ids=["compiled", "uncompiled"])
@pytest.mark.parametrize("kind", DATA)
@settings(derandomize=True, deadline=None, max_examples=30)
@given(
    n=st.sampled_from([300, 127, 31, 12, 7, 1]),
    m=st.sampled_from([70, 9, 1]),
    d=st.sampled_from([1, 2, 6, 7, 20, 64, 131]),
    k=st.sampled_from([1, 2, 5, 30]),
    p=st.sampled_from([2, 1, np.inf, 2, 1.5, 3]),
    seed=st.integers(0, 1000),
)
def test_the_search_is_the_plain_definition_to_the_last_bit(kind, small, n, m, d, k, p, seed):
    rows, k = DATA[kind](np.random.default_rng(seed), (n + m, d)), min(k, n)
    X, queries = rows[:n], rows[-m - 1 :]  # one query is a training row
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(methods, "SMALL", small)
        patch.setattr(methods, "LARGE_TREE", 0)
        assert_plain(found := nearest(X, queries, k, p), all_distances(X, queries, p), k)
        np.testing.assert_array_equal(np.sort(Index(X, p).members(queries, k)), np.sort(found[1]))


@pytest.mark.parametrize("kind", DATA)
@pytest.mark.parametrize(
    ("method", "settings", "p"),
    [
        (Tree, [1.5], 1.5),
        (Tree, [3], 3),
        *[(method, [p], p) for method in (LargeTree, Scan) for p in (1, 2, np.inf)],
        (CoarseScan, [], 2),
        (Product, [np.float32], 2),
        (Product, [np.float64], 2),
    ],
)
def test_a_shortlist_keeps_to_its_floor_and_its_bounds(kind, method, settings, p):
    X, queries = np.split(DATA[kind](np.random.default_rng(0), (270, 33)), [200])
    found, floor, bounds = method(X, *settings).shortlist(queries.astype(float), 4)
    table = all_distances(X, queries, p)
    if bounds is not None:
        lengths = np.take_along_axis(table, found, 1)
        assert not (lengths < bounds[0]).any()
        assert not (lengths > bounds[1]).any()
    np.put_along_axis(table, found, np.inf, 1)
    assert (np.isinf(table).sum(axis=1) == 4)[floor != 0].all()
    assert (floor <= table.min(axis=1)).all()
    if kind == "normal" and method is not Tree:  # and it is close enough to prove something
        assert np.median(floor / table.min(axis=1)) > 0.95


@pytest.fixture
def measured(monkeypatch):
    """How many pairs each call of `Space.measure` has been given."""
    counts, measure = [], Space.measure

    def counting(space, points, owners, candidates):
        counts.append(len(owners))
        return measure(space, points, owners, candidates)

    monkeypatch.setattr(Space, "measure", counting)
    return counts


@pytest.mark.parametrize("small", [0, np.inf], ids=["compiled", "uncompiled"])
@pytest.mark.parametrize("k", [3, 20])
def test_masses_of_ties_are_settled_without_measuring_them_all(k, small, measured, monkeypatch):
    monkeypatch.setattr(methods, "SMALL", small)
    X, queries = np.split(DATA["ties"](np.random.default_rng(0), (1030, 10)), [1000])
    assert_plain(nearest(X, queries, k, np.inf), all_distances(X, queries, np.inf), k)
    assert sum(measured) < 3 * k * len(queries)


def test_members_are_named_with_little_measuring(measured):
    X, queries = np.split(DATA["normal"](np.random.default_rng(0), (300, 100)), [200])
    Index(X).members(queries, 5)
    assert sum(measured) < len(queries)


@pytest.mark.parametrize("d", [3, 9])
@pytest.mark.parametrize("kind", ["ties", "tenths", "two far clusters"])
def test_stretched_axes_keep_their_ties(kind, d):
    rng = np.random.default_rng(0)
    X, queries = np.split(DATA[kind](rng, (400, d)), [300])
    stretch = rng.choice([0.1, 0.3], d)
    for form in (stretch, np.diag(stretch)):
        found = Index(X, 2, form).nearest(queries, 7)
        assert_plain(found, all_distances(X, queries, 2, stretch), 7)
        members = Index(X, 2, form).members(queries, 7)
        np.testing.assert_array_equal(np.sort(members), np.sort(found[1]))


@pytest.mark.parametrize(("d", "p"), [(2, 2), (8, 1), (8, 2), (8, np.inf)])
def test_an_outlier_that_blurs_the_stretched_rows_changes_no_neighbour(d, p):
    X, queries = np.split(np.random.default_rng(0).normal(size=(300, d)), [200])
    X[0], stretch = 1e18, np.arange(1, d + 1)
    assert_plain(Index(X, p, stretch).nearest(queries, 3), all_distances(X, queries, p, stretch), 3)


def test_clusters_too_far_apart_for_float32_are_still_searched_exactly(monkeypatch):
    monkeypatch.setattr(methods, "SMALL", 0)
    X, queries = np.split(DATA["two far clusters"](np.random.default_rng(0), (2040, 8)), [2000])
    assert_plain(nearest(X, queries, 3), all_distances(X, queries, 2), 3)


@pytest.mark.parametrize("scale", [1e-9, 1e9])
def test_a_high_order_neither_overflows_nor_vanishes(scale):
    distances, indices = nearest(scale * np.array([[3, 1], [2, 1], [0, 0]]), [[0, 0]], 3, p=200)
    assert indices.tolist() == [[2, 1, 0]]
    np.testing.assert_allclose(distances, scale * np.array([[0, 2, 3]]))


def test_data_frames_and_any_memory_order_work():
    X = np.random.default_rng(0).integers(2, size=(200, 3))
    for form in (
        pd.DataFrame(X),
        np.asfortranarray(X),
        X.astype(bool),
        X.astype(">f8"),
        X.astype(">i4"),
    ):
        assert_plain(nearest(form, form, 3), all_distances(X, X, 2), 3)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([[np.nan]], [[0]], 1), "X_train contains NaN"),
        (([[0]], [[np.inf]], 1), "queries contains NaN, infinity"),
        (([], [[0]], 1), "X_train is empty"),
        (([["a"]], [[0]], 1), "rows of numbers"),
        (([[0], [1, 2]], [[0]], 1), "rows of numbers"),
        (([[0]], [0], 1), "a row per example"),
        (([[0]], [[0, 1]], 1), "2 columns, but X_train has 1"),
        (([[0]], [[0]], 2), "from 1 to 1"),
        (([[0]], [[0]], 0), "from 1 to 1"),
        (([[0]], [[0]], 1, 0.5), "p must be at least 1"),
    ],
)
def test_bad_input_is_named(arguments, message):
    with pytest.raises(ValueError, match=message):
        nearest(*arguments)


@pytest.mark.parametrize(("kind", "d"), [("normal", 2), ("normal", 10), ("one point", 10)])
def test_memory_is_far_below_a_table_of_distances(kind, d, monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "2")
    X = DATA[kind](np.random.default_rng(0), (10_000, d))
    nearest(X, X[:500], 3)  # imports and compiles
    tracemalloc.start()
    nearest(X, X, 3)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20e6  # the table would be 800e6


def test_one_thread_is_honoured(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    assert set(map_blocks(lambda _: threading.get_ident(), 9, 2)) == {threading.get_ident()}


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_small_search_needs_no_compiler_and_a_large_one_survives_a_fork():
    script = """
import os, signal, sys, numpy as np, course.search
X = np.random.default_rng(0).normal(size=(3000, 30))
for p in (1, 2, 3, np.inf):
    course.search.nearest(X[:400], X[:100], 5, p)
assert "numba" not in sys.modules
before = course.search.nearest(X, X, 2)[1]
if os.fork() == 0:
    signal.alarm(30)
    os._exit(0 if (course.search.nearest(X, X, 2)[1] == before).all() else 1)
assert os.wait()[1] == 0
"""
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.parametrize("kind", DATA)
@pytest.mark.parametrize(("d", "p"), [(3, 2), (70, 2), (20, 1), (20, np.inf)])
def test_without_numba_a_large_search_finds_the_same_neighbours(kind, d, p, monkeypatch):
    monkeypatch.setitem(sys.modules, "numba", None)
    for module in ("rounding", "scan", "walk"):
        monkeypatch.setitem(sys.modules, f"course.search.compiled.{module}", None)
    monkeypatch.setattr(methods, "has_numba", methods.has_numba.__wrapped__)
    for limit, value in {"SMALL": 0, "LARGE_TREE": 0, "PRODUCT": 2000}.items():
        monkeypatch.setattr(methods, limit, value)
    rows = DATA[kind](np.random.default_rng(0), (230, d))
    X, queries = rows[:200], rows[199:]
    assert_plain(nearest(X, queries, 5, p), all_distances(X, queries, p), 5)
