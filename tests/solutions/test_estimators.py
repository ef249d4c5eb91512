import subprocess
import sys
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist
from sklearn import linear_model, neighbors
from sklearn.utils.estimator_checks import check_estimator
from statsmodels.nonparametric.kernel_regression import KernelReg

import solutions
from solutions import (
    KernelClassifier,
    KernelRegressor,
    KNNClassifier,
    KNNRegressor,
    LinearRegression,
    LocallyWeightedRegressor,
    estimators,
)
from solutions.compiled import euclidean_gaussian_weights
from solutions.distances import pairwise_distances
from solutions.kernels import gaussian_weights, kernel_regression
from solutions.local import local_fit, neighbourhood_weights

rng = np.random.default_rng(0)
X, QUERIES = np.split(rng.normal(size=(150, 3)) @ rng.normal(size=(3, 3)), [120])
Y, LABELS = np.sin(X[:, :2]), rng.choice(["hen", "owl", "tit"], 120)


@pytest.fixture(params=[0, np.inf], ids=["compiled", "uncompiled"])
def either_way(request, monkeypatch):
    monkeypatch.setattr(estimators, "WORTH_COMPILING", request.param)
    monkeypatch.setattr(estimators, "BLOCK", 2000)  # several blocks


@pytest.mark.parametrize("name", solutions.__all__)
def test_scikit_learns_checks_pass(name):
    check_estimator(getattr(solutions, name)(), on_skip=None)


def test_the_plain_functions_do_not_import_scikit_learn():
    script = "import sys, solutions.neighbours; assert not {'sklearn', 'numba'} & {*sys.modules}"
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.parametrize("weights", ["uniform", "distance"])
def test_knn_agrees_with_scikit_learn(weights):
    queries = np.vstack([QUERIES, X[:3]])
    ours = KNNClassifier(4, weights=weights).fit(X, LABELS)
    theirs = neighbors.KNeighborsClassifier(4, weights=weights).fit(X, LABELS)
    np.testing.assert_array_equal(ours.predict(queries), theirs.predict(queries))
    np.testing.assert_allclose(ours.predict_proba(queries), theirs.predict_proba(queries))
    np.testing.assert_allclose(
        KNNRegressor(4, weights=weights).fit(X, Y).predict(queries),
        neighbors.KNeighborsRegressor(4, weights=weights).fit(X, Y).predict(queries),
    )


@pytest.mark.parametrize(
    ("metric", "p", "params", "for_scipy"),
    [
        ("euclidean", 7, None, {}),
        ("cityblock", 2, None, {}),
        ("chebyshev", 2, None, {}),
        ("minkowski", 3, None, {"p": 3}),
        ("minkowski", 3, {"w": [1, 0, 5]}, {"p": 3}),
        ("minkowski", np.inf, {"w": [1, 0, 5]}, {"p": np.inf}),
        ("seuclidean", 2, {"V": [1, 9, 4]}, {}),
        ("seuclidean", 2, None, {"V": X.var(axis=0, ddof=1)}),
        ("mahalanobis", 2, {"VI": [[2, 1, 0], [1, 2, 0], [0, 0, 0]]}, {}),
        ("mahalanobis", 2, None, {"VI": np.linalg.inv(np.cov(X.T))}),
    ],
)
def test_every_distance_agrees_with_scipy(metric, p, params, for_scipy, either_way):
    table = cdist(QUERIES, X, metric, **for_scipy, **(params or {}))
    options = {"metric": metric, "p": p, "metric_params": params}
    distances, indices = KNNRegressor(**options).fit(X, Y).kneighbors(QUERIES)
    np.testing.assert_array_equal(indices, table.argsort()[:, :5])
    np.testing.assert_allclose(distances, np.sort(table)[:, :5])
    smooth = KernelRegressor(**options).fit(X, Y[:, 0]).predict(QUERIES)
    np.testing.assert_allclose(smooth, kernel_regression(table, Y[:, 0], 1.0))


@pytest.mark.parametrize("metric", ["seuclidean", "mahalanobis"])
def test_learnt_scales_ignore_units_and_constant_features(metric):
    def found(change):
        return KNNRegressor(metric=metric).fit(change(X), Y).kneighbors(change(QUERIES))[0]

    odd = found(lambda rows: np.column_stack([rows * [1e-9, 1, 1e9], np.full(len(rows), 0.1)]))
    np.testing.assert_allclose(odd, found(lambda rows: rows))


def test_ties_go_to_the_lower_index_and_the_smallest_label():
    rows, labels = [[1], [-1]], ["owl", "hen"]
    assert KNNClassifier(1).fit(rows, labels).predict([[0]]) == "owl"
    assert KNNClassifier(2).fit(rows, labels).predict([[0]]) == "hen"
    assert KernelClassifier().fit(rows, labels).predict([[0]]) == "hen"


@pytest.mark.parametrize("model", [KNNClassifier(1), KernelClassifier(0)])
def test_data_frames_with_string_labels(model):
    frame = pd.DataFrame(X, columns=list("abc"))
    assert model.fit(frame, pd.Series(LABELS)).predict(frame).tolist() == LABELS.tolist()
    with pytest.raises(ValueError, match="same order"):
        model.predict(frame[list("cba")])


@pytest.mark.parametrize(
    ("model", "kind"), [(KernelRegressor, "lc"), (LocallyWeightedRegressor, "ll")]
)
def test_smoothers_agree_with_statsmodels(model, kind, either_way):
    theirs = KernelReg(Y[:, 0], X, "ccc", kind, bw=[2 / np.sqrt(2)] * 3, rng=0).fit(QUERIES)[0]
    np.testing.assert_allclose(model(2).fit(X, Y).predict(QUERIES)[:, 0], theirs)
    far_off = model(2).fit(X + 1e7, Y[:, 0]).predict(QUERIES + 1e7)
    np.testing.assert_allclose(far_off, theirs, atol=1e-7)


@pytest.mark.parametrize("sigma", [1.5, np.inf])
def test_local_regression_on_the_k_nearest(sigma):
    weights = neighbourhood_weights(pairwise_distances(QUERIES, X), 15, sigma)
    plain = [local_fit(X, Y[:, 1], v, q)[0] for v, q in zip(weights, QUERIES, strict=True)]
    model = LocallyWeightedRegressor(sigma, n_neighbors=15).fit(X, Y)
    np.testing.assert_allclose(model.predict(QUERIES)[:, 1], plain)


def test_extreme_widths_give_their_limits(either_way):
    def predict(model):
        return model.fit(X, Y).predict(QUERIES)

    for model in (KernelRegressor(0), KernelRegressor(1e-200), LocallyWeightedRegressor(0)):
        np.testing.assert_allclose(predict(model), predict(KNNRegressor(1)))
    np.testing.assert_allclose(predict(KernelRegressor(np.inf)), predict(KNNRegressor(len(X))))
    np.testing.assert_allclose(
        predict(LocallyWeightedRegressor(np.inf)), predict(LinearRegression())
    )


@pytest.mark.parametrize("sigma", [0, 0.3, 1, 50, np.inf])
def test_compiled_weights_are_the_plain_ones(sigma):
    plain = gaussian_weights(pairwise_distances(QUERIES, X), sigma)
    np.testing.assert_allclose(euclidean_gaussian_weights(QUERIES, X, sigma), plain, rtol=1e-12)


@pytest.mark.parametrize("fit_intercept", [True, False])
def test_linear_regression_agrees_with_scikit_learn(fit_intercept):
    weights = np.arange(len(X))
    ours = LinearRegression(fit_intercept=fit_intercept).fit(X, Y, weights)
    theirs = linear_model.LinearRegression(fit_intercept=fit_intercept).fit(X, Y, weights)
    np.testing.assert_allclose(ours.coef_, theirs.coef_)
    np.testing.assert_allclose(ours.intercept_, theirs.intercept_)


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (KNNRegressor(121), "n_samples = 120"),
        (LocallyWeightedRegressor(n_neighbors=0), "from 1 to"),
        (KNNRegressor(weights="near"), "'uniform' or 'distance'"),
        (KernelRegressor(-1), "sigma must be 0 or more"),
        (KNNRegressor(metric="cosine"), "metric must be one of"),
        (KNNRegressor(metric_params={"VI": np.eye(3)}), "takes no 'VI'"),
        (KNNRegressor(metric="seuclidean", metric_params={"V": [1, 0, 1]}), "must be positive"),
        (KNNRegressor(metric="mahalanobis", metric_params={"VI": np.eye(2)}), r"\(3, 3\)"),
        (KNNRegressor(metric="mahalanobis", metric_params={"VI": -np.eye(3)}), "semi-definite"),
    ],
)
def test_bad_parameters_are_named_in_fit(model, message):
    with pytest.raises(ValueError, match=message):
        model.fit(X, Y)


@pytest.mark.parametrize("model", [KernelClassifier(), LocallyWeightedRegressor()])
def test_memory_is_far_below_a_table_of_distances(model, monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "2")
    rows = np.random.default_rng(0).normal(size=(10_000, 2))
    model.fit(rows, rows[:, 0] > 0).predict(rows[:500])  # imports and compiles
    tracemalloc.start()
    model.predict(rows)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 100e6  # the table would be 800e6


@pytest.mark.parametrize("metric", ["minkowski", "seuclidean", "mahalanobis"])
@pytest.mark.parametrize(("bad", "word"), [(np.nan, "NaN"), (np.inf, "infinity")])
def test_fit_names_a_number_that_is_not_finite(metric, bad, word):
    with pytest.raises(ValueError, match=word):
        KNNClassifier(1, metric=metric).fit([[0, 1], [bad, 2], [3, 5]], [0, 1, 1])
