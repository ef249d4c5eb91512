"""Time the estimators beside scikit-learn, faiss and statsmodels; print a Markdown table.

    python -m benchmarks.neighbours [--seed N] [--drawn-only]

Each time is the best of several runs of fit + predict, after one run to warm up. Each peer gets
the best of the settings tried here, on all cores. The run stops if any answers disagree. The last
rows have shapes drawn at random: a new seed tries some that nobody has tuned the search to.

NumPy and SciPy choose their own BLAS kernels, whatever OPENBLAS_CORETYPE says.
"""

import argparse
import os
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, partial
from itertools import chain
from typing import Any
from unittest.mock import patch

import numpy as np
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from statsmodels.nonparametric.kernel_regression import KernelReg
from threadpoolctl import threadpool_info

from autograder.store.competitions import POOLS
from course import data
from course.arrays import Matrix, Vector
from course.search.threads import cores
from solutions import KernelRegressor, KNNClassifier, LocallyWeightedRegressor
from solutions.neighbours import weighted_vote
from solutions.tuning import score_each_k

K = 5
DRAWN = 10  # rows of random shape
Run = Callable[[], Vector]
Problem = tuple[Matrix, Vector, Matrix]  # X_train, y_train, queries


@dataclass(frozen=True)
class Row:
    work: str
    goal: float
    ours: Run
    peer: str
    settings: list[Run]
    faiss: Run | None = None


def normal(n: int, m: int, d: int) -> Problem:
    rng = np.random.default_rng(d)
    return rng.normal(size=(n, d)), rng.integers(10, size=n), rng.normal(size=(m, d))


def clustered(n: int, m: int, d: int) -> Problem:
    """Twenty normal clouds, whose centres are spread five times as widely as their points."""
    X, y, queries = normal(n, m, d)
    rng = np.random.default_rng(n)
    centres = 5 * rng.normal(size=(20, d))
    return X + rng.choice(centres, n), y, queries + rng.choice(centres, m)


def binary(n: int, m: int, d: int) -> Problem:
    X, y, queries = normal(n, m, d)
    return (X > 0).astype(float), y, (queries > 0).astype(float)


def split(dataset: data.Dataset, m: int) -> Problem:
    order = np.random.default_rng(0).permutation(len(dataset.X))
    X, y = dataset.X[order].astype(float), dataset.y[order]
    return X[m:], y[m:], X[:m]


def fit_predict(model: Any, X: Matrix, y: Vector, queries: Matrix) -> Vector:
    return model.fit(X, y).predict(queries)


def fit_distances(model: Any, X: Matrix, y: Vector, queries: Matrix) -> Vector:
    """Where rows tie, the libraries may choose different ones, but must agree on the distances."""
    return model.fit(X, y).kneighbors(queries)[0]


def blas_kernels() -> list[str]:
    return sorted({pool["architecture"] for pool in threadpool_info() if pool.get("architecture")})


@cache
def load_faiss() -> Any:
    """Its older OpenBLAS can fall back to a slow kernel on a recent CPU, so it is told NumPy's."""
    with patch.dict(os.environ, OPENBLAS_CORETYPE=next(iter(blas_kernels()), "")):
        import faiss
    return faiss


def flat_index(k: int, X: Matrix, y: Vector, queries: Matrix) -> Vector:
    index = load_faiss().IndexFlatL2(X.shape[1])
    index.add(X)
    indices = index.search(queries, k)[1]
    return weighted_vote(y[indices], np.ones(indices.shape))


def knn(
    name: str,
    problem: Problem,
    goal: float,
    k: int = K,
    p: float = 2,
    weights: str = "uniform",
    job: Callable[..., Vector] = fit_predict,
    with_faiss: bool = False,
) -> Row:
    X, y, queries = problem
    (n, d), small = X.shape, len(X) < 2000
    options = [{"algorithm": "brute", "n_jobs": -1}] if d > 5 or small else []
    if d < 16 or small:
        leaves = [{"algorithm": "kd_tree", "leaf_size": size} for size in (15, 30, 60)]
        options += [leaf | {"n_jobs": None if small else -1} for leaf in leaves]
    peers = [KNeighborsClassifier(k, p=p, weights=weights, **option) for option in options]
    # faiss works in float32, and is not charged for the conversion.
    flat = partial(flat_index, k, X.astype(np.float32), y, queries.astype(np.float32))
    return Row(
        f"kNN, L{p:g}, {name}, {n:,} × {d:,}, {len(queries):,} queries".replace("Linf", "L∞"),
        goal,
        partial(job, KNNClassifier(k, p=p, weights=weights), *problem),
        "scikit-learn",
        [partial(job, peer, *problem) for peer in peers],
        flat if with_faiss else None,
    )


def choosing_k(n: int, d: int) -> Row:
    (X, y, _), ks = normal(n, 1, d), np.arange(1, 31)

    def grid(jobs: int | None) -> Vector:
        search = GridSearchCV(KNeighborsClassifier(), {"n_neighbors": ks}, n_jobs=jobs, refit=False)
        return search.fit(X, y).cv_results_["mean_test_score"]

    ours = partial(score_each_k, KNNClassifier(), X, y, ks)
    work = f"k of 1 to 30 by 5 folds, {n:,} × {d}"
    return Row(work, 20, ours, "GridSearchCV", [partial(grid, None), partial(grid, -1)])


def smoothing(name: str, model: Any, kind: str, n: int, m: int, d: int) -> Row:
    X, _, queries = normal(n, m, d)
    y, widths = np.sin(X).sum(axis=1), [model.sigma / np.sqrt(2)] * d  # theirs is exp(-D²/2h²)

    def peer() -> Vector:
        return KernelReg(y, X, "c" * d, kind, bw=widths, rng=0).fit(queries)[0]

    work = f"{name}, {n:,} × {d}, {m:,} queries"
    return Row(work, 10, partial(fit_predict, model, X, y, queries), "KernelReg", [peer])


def fixed_rows() -> Iterator[Row]:
    for d in (16, 32, 64, 128):
        yield knn("normal", normal(20_000, 4_000, d), 5, with_faiss=True)
    for d in (500, 800):
        yield knn("normal", normal(10_000, 3_000, d), 5, with_faiss=True)
    fashion = data.Dataset.read(POOLS / "fashion.npz")
    yield knn("Fashion-MNIST", split(fashion, 2_000), 5, with_faiss=True)
    for d in (2, 3, 5):
        yield knn("normal", normal(100_000, 50_000, d), 2)
    for p in (1, np.inf):
        yield knn("normal", normal(20_000, 3_000, 32), 5, p=p)
    for n, m, d in [(500, 100, 30), (5_000, 500, 12), (20_000, 1_000, 32), (5_000, 500, 200)]:
        yield knn("binary", binary(n, m, d), 1, p=np.inf, job=fit_distances)
    yield knn("wine", split(data.wine(), 50), 1)
    for d in (4, 30):
        yield knn("normal", normal(400, 100, d), 1)
    for n, m, d in [(300, 300, 300), (400, 100, 784), (200, 50, 3_000)]:
        for weights in ("uniform", "distance"):
            yield knn(f"normal, {weights} weights", normal(n, m, d), 1, weights=weights)
    yield choosing_k(5_000, 20)
    for d in (1, 3):
        yield smoothing("Kernel regression", KernelRegressor(), "lc", 5_000, 2_000, d)
        yield smoothing("Local regression", LocallyWeightedRegressor(), "ll", 5_000, 2_000, d)


def drawn_rows(seed: int) -> Iterator[Row]:
    rng = np.random.default_rng(seed)

    def between(low: int, high: int) -> int:
        """As likely to fall in one doubling as in another."""
        return round(low * (high / low) ** rng.random())

    for _ in range(DRAWN):
        n, d, k = between(5_000, 50_000), between(16, 1_000), between(1, 30)
        m = min(between(500, 5_000), 30_000_000_000 // (n * d))  # a second or so for the peer
        make = clustered if rng.integers(2) else normal
        dtype = rng.choice(["float32", "float64"])
        X, y, queries = make(n, m, d)
        problem = X.astype(dtype), y, queries.astype(dtype)
        yield knn(f"{make.__name__}, {dtype}, k = {k}", problem, 5, k)


def timed(run: Run) -> tuple[float, Vector]:
    """The best time of at least two runs, and of as many as fit in 0.3 s."""
    time.sleep(0.2)  # the last library's threads spin for a while before they rest
    answer, times = run(), list[float]()
    while len(times) < 2 or sum(times) < 0.3:
        start = time.perf_counter()
        run()
        times.append(time.perf_counter() - start)
    return min(times), answer


def beside(row: Row, runs: list[Run], ours: tuple[float, Vector], may_differ: float) -> list[str]:
    """A peer's best time and our lead over it, once its answers are seen to be ours."""
    results = [timed(run) for run in runs]
    for _, answer in results:
        if (differ := 1 - np.isclose(answer, ours[1], rtol=1e-6).mean()) > may_differ:
            raise SystemExit(f"{row.work}: {differ:.2%} of the answers differ from a peer's.")
    best = min(seconds for seconds, _ in results)
    return [f"{1000 * best:,.1f}", f"{best / ours[0]:.1f}x"]


def main() -> None:
    parser = argparse.ArgumentParser(description="Time the estimators beside their peers.")
    parser.add_argument("--seed", type=int, default=0, help="draws the shapes of the last rows")
    parser.add_argument("--drawn-only", action="store_true", help="leave out the other rows")
    arguments = parser.parse_args()
    if os.environ.pop("OPENBLAS_CORETYPE", None):  # OpenBLAS has read it already, so start again
        os.execv(sys.executable, sys.orig_argv)
    rows = drawn_rows(arguments.seed)
    if not arguments.drawn_only:
        rows = chain(fixed_rows(), rows)
    kernels = ", ".join(blas_kernels())
    print(
        f"{cores()} cores; BLAS kernels: {kernels}; seed {arguments.seed}; k = {K} if not given.\n"
    )
    print("| Work | Ours, ms | Peer | Peer, ms | Lead | Goal | faiss, ms | Lead |")
    print("|---|--:|---|--:|--:|--:|--:|--:|")
    for row in rows:
        ours = timed(row.ours)
        peer = beside(row, row.settings, ours, 0)
        # float32 can swap two neighbours that are almost equally near.
        flat = beside(row, [row.faiss], ours, 0.002) if row.faiss else ["", ""]
        cells = [row.work, f"{1000 * ours[0]:,.1f}", row.peer, *peer, f"{row.goal:g}x", *flat]
        print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
