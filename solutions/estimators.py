"""The library's models as scikit-learn estimators: thin shells over the plain functions.

`metric`, `p` and `metric_params` are described in `solutions.metrics`. Equal distances go to the
lower training index, and a tied vote to the smallest label.
"""

from collections.abc import Callable
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.distance import cdist
from sklearn.base import (
    BaseEstimator,
    ClassifierMixin,
    MultiOutputMixin,
    RegressorMixin,
    is_classifier,
)
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, check_is_fitted, validate_data

from course.arrays import Matrix, Vector
from course.search.threads import CACHED, map_blocks
from solutions.inputs import BLOCK
from solutions.kernels import class_shares, gaussian_weights
from solutions.local import local_regression
from solutions.metrics import build_index
from solutions.neighbours import inverse_distance_weights, weighted_average, weighted_vote
from solutions.regression import least_squares

WEIGHTS: dict[str, Callable[[Matrix], Matrix]] = {
    "uniform": np.ones_like,
    "distance": inverse_distance_weights,
}
WORTH_COMPILING = 2e6  # queries × examples
Params = dict[str, Any] | None


class _MemoryBased(BaseEstimator):
    """Fitting remembers the examples. `targets_` holds numbers, or positions in `classes_`."""

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Remember the examples `X` (n, d) and their targets `y`."""
        classifies = is_classifier(self)
        # The index refuses NaN and infinity itself, but these metrics work on X before it does.
        check_now = self.metric in ("seuclidean", "mahalanobis")
        rows, targets = validate_data(
            self, X, y, multi_output=not classifies, ensure_all_finite=check_now
        )
        self._check_parameters(len(rows))
        if classifies:
            _check_labels(targets)
            self.classes_, self.targets_ = np.unique(targets, return_inverse=True)
        else:
            self.targets_ = check_array(targets, dtype=float, ensure_2d=False, input_name="y")
        self.index_ = build_index(rows, self.metric, self.p, self.metric_params)
        return self

    def _check_parameters(self, n: int) -> None:
        raise NotImplementedError

    def _queries(self, X: ArrayLike) -> Matrix:
        check_is_fitted(self)
        return validate_data(self, X, reset=False)

    def _each_output(self, predict: Callable[[Vector], Vector]) -> Matrix:
        return np.apply_along_axis(predict, 0, self.targets_)


class _KNN(_MemoryBased):
    def __init__(
        self,
        n_neighbors: int = 5,
        *,
        weights: str = "uniform",
        metric: str = "minkowski",
        p: float = 2,
        metric_params: Params = None,
    ) -> None:
        self.n_neighbors, self.weights = n_neighbors, weights
        self.metric, self.p, self.metric_params = metric, p, metric_params

    def kneighbors(
        self, X: ArrayLike, n_neighbors: int | None = None, return_distance: bool = True
    ) -> Any:
        """The distances and indices, each (m, k), of each query's neighbours, nearest first."""
        queries = self._queries(X)
        k = self.n_neighbors if n_neighbors is None else n_neighbors
        found = self.index_.nearest(queries, k)
        return found if return_distance else found[1]

    def _check_parameters(self, n: int) -> None:
        _check_neighbours(self.n_neighbors, n)
        if self.weights not in [*WEIGHTS]:
            raise ValueError(f"weights must be 'uniform' or 'distance', not {self.weights!r}.")

    def _neighbours(self, X: ArrayLike) -> tuple[Matrix, Matrix]:
        if self.weights == "uniform":
            queries = self._queries(X)
            indices = self.index_.members(queries, self.n_neighbors)
            return indices, np.ones(indices.shape)
        distances, indices = self.kneighbors(X)
        return indices, WEIGHTS[self.weights](distances)


class KNNClassifier(ClassifierMixin, _KNN):
    """The vote of the k nearest examples: equal, or by inverse distance if weights="distance".

    >>> KNNClassifier(3).fit([[0], [1], [2], [9]], ["hen", "owl", "hen", "owl"]).predict([[1]])
    array(['hen'], dtype='<U3')
    """

    def predict(self, X: ArrayLike) -> Vector:
        """The winning label for each query, shape (m,)."""
        indices, weights = self._neighbours(X)

        def vote(block: slice) -> Vector:
            return weighted_vote(self.targets_[indices[block]], weights[block])

        size = 2 * CACHED // (len(self.classes_) + self.n_neighbors)
        return self.classes_[np.concatenate(map_blocks(vote, len(indices), size))]

    def predict_proba(self, X: ArrayLike) -> Matrix:
        """Each class's share of the vote, shape (m, classes)."""
        indices, weights = self._neighbours(X)
        labels, classes = self.targets_[indices], range(len(self.classes_))
        return np.column_stack([weighted_average(labels == c, weights) for c in classes])


class KNNRegressor(MultiOutputMixin, RegressorMixin, _KNN):
    """The mean target of the k nearest examples: plain, or by inverse distance.

    >>> KNNRegressor(2, weights="distance").fit([[0], [4], [9]], [10, 30, 90]).predict([[1]])
    array([15.])
    """

    def predict(self, X: ArrayLike) -> Matrix:
        """Shape (m,), or (m, outputs) if y had two axes."""
        indices, weights = self._neighbours(X)
        return self._each_output(lambda y: weighted_average(y[indices], weights))


class _Kernel(_MemoryBased):
    def __init__(
        self,
        sigma: float = 1.0,
        *,
        metric: str = "minkowski",
        p: float = 2,
        metric_params: Params = None,
    ) -> None:
        self.sigma = sigma
        self.metric, self.p, self.metric_params = metric, p, metric_params

    def _check_parameters(self, n: int) -> None:
        gaussian_weights(np.zeros((1, 1)), self.sigma)  # refuses a bad sigma now, not in predict

    def _from_all(self, queries: Matrix, work: Callable[[Matrix, Matrix], Matrix]) -> Matrix:
        """Join `work(points, their weights on every example)` over blocks of the queries."""
        space, (n, d) = self.index_.space, self.index_.space.rows.shape
        rows = np.asarray(space.placed, float)
        compiled = space.p == 2 and len(queries) * n > WORTH_COMPILING
        if compiled:
            from solutions.compiled import euclidean_gaussian_weights

            rows = np.asfortranarray(rows)

        def run(block: slice) -> Matrix:
            points = queries[block].astype(float)
            if compiled:
                return work(
                    points, euclidean_gaussian_weights(space.place(points), rows, self.sigma)
                )
            distances = cdist(space.place(points), rows, "minkowski", p=space.p)
            return work(points, gaussian_weights(distances, self.sigma))

        size = min(BLOCK // 2 // n, 4 * BLOCK // (d * (n + d)))
        return np.concatenate(map_blocks(run, len(queries), size))


class KernelClassifier(ClassifierMixin, _Kernel):
    """The vote of every example, with weight exp(-D²/σ²). `sigma` may be 0 or infinity.

    >>> KernelClassifier(sigma=0).fit([[0], [1], [2]], [7, 4, 7]).predict([[0.9]])
    array([4])
    """

    def predict(self, X: ArrayLike) -> Vector:
        """The winning label for each query, shape (m,)."""
        shares = self.predict_proba(X)
        tied = shares >= shares.max(axis=1, keepdims=True) - 1e-12  # sums differ by their order
        return self.classes_[tied.argmax(axis=1)]

    def predict_proba(self, X: ArrayLike) -> Matrix:
        """Each class's share of the vote, shape (m, classes)."""
        return self._from_all(self._queries(X), lambda _, v: class_shares(v, self.targets_))


class KernelRegressor(MultiOutputMixin, RegressorMixin, _Kernel):
    """The mean of every target, with weight exp(-D²/σ²). `sigma` may be 0 or infinity.

    >>> KernelRegressor(sigma=np.inf).fit([[0], [1], [9]], [1, 2, 6]).predict([[0]])
    array([3.])
    """

    def predict(self, X: ArrayLike) -> Matrix:
        """Shape (m,), or (m, outputs) if y had two axes."""

        def average(_: Matrix, weights: Matrix) -> Matrix:
            return self._each_output(lambda y: weights @ y / weights.sum(axis=1))

        return self._from_all(self._queries(X), average)


class LocallyWeightedRegressor(MultiOutputMixin, RegressorMixin, _Kernel):
    """A least-squares plane for each query, with weight exp(-D²/σ²) on the examples.

    All of them count, or only the `n_neighbors` nearest; with `sigma=np.inf` these count equally.

    >>> LocallyWeightedRegressor().fit([[0], [1], [2]], [1, 3, 5]).predict([[3]]).round(6)
    array([7.])
    """

    def __init__(
        self,
        sigma: float = 1.0,
        *,
        n_neighbors: int | None = None,
        metric: str = "minkowski",
        p: float = 2,
        metric_params: Params = None,
    ) -> None:
        super().__init__(sigma, metric=metric, p=p, metric_params=metric_params)
        self.n_neighbors = n_neighbors

    def predict(self, X: ArrayLike) -> Matrix:
        """Shape (m,), or (m, outputs) if y had two axes."""
        queries = self._queries(X)
        rows = self.index_.space.rows

        def fit(points: Matrix, weights: Matrix, used: Any = slice(None)) -> Matrix:
            return self._each_output(
                lambda y: local_regression(rows[used], y[used], weights, points)
            )

        if self.n_neighbors is None:
            return self._from_all(queries, fit)
        distances, indices = self.index_.nearest(queries, self.n_neighbors)
        weights = gaussian_weights(distances, self.sigma)
        size = 4 * CACHED // ((self.n_neighbors + rows.shape[1]) * rows.shape[1])
        parts = map_blocks(
            lambda at: fit(queries[at], weights[at], indices[at]), len(queries), size
        )
        return np.concatenate(parts)

    def _check_parameters(self, n: int) -> None:
        super()._check_parameters(n)
        if self.n_neighbors is not None:
            _check_neighbours(self.n_neighbors, n)


class LinearRegression(MultiOutputMixin, RegressorMixin, BaseEstimator):
    """Least squares in closed form, for one output or many.

    >>> model = LinearRegression().fit([[0], [1], [2]], [1, 3, 5])
    >>> float(model.intercept_.round(6)), model.coef_.round(6)
    (1.0, array([2.]))
    """

    def __init__(self, *, fit_intercept: bool = True) -> None:
        self.fit_intercept = fit_intercept

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: Vector | None = None) -> Self:
        """Find `intercept_` and `coef_`, which is (d,), or (outputs, d) if y has two axes."""
        rows, targets = validate_data(self, X, y, multi_output=True, y_numeric=True)
        w = least_squares(rows, targets, self.fit_intercept, sample_weight)
        self.intercept_, self.coef_ = w[0], w[1:].T
        return self

    def predict(self, X: ArrayLike) -> Matrix:
        """Shape (m,), or (m, outputs) if y had two axes."""
        check_is_fitted(self)
        return validate_data(self, X, reset=False) @ self.coef_.T + self.intercept_


def _check_labels(y: Vector) -> None:
    are_class_numbers = y.dtype.kind in "iu" and np.ptp(y) < len(y) // 2
    if not are_class_numbers:  # those always pass, and on small data the check is most of a fit
        check_classification_targets(y)


def _check_neighbours(k: int, n: int) -> None:
    if not (isinstance(k, int | np.integer) and 1 <= k <= n):
        raise ValueError(f"n_neighbors must be a whole number from 1 to n_samples = {n}, not {k}.")
