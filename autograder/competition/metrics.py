"""The ways to score predictions, and how far luck in the choice of rows could move a score."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from autograder.errors import UserError
from autograder.tables import first_row, fold
from course.arrays import Vector

Z_95 = 1.96
RESAMPLES = 200
SURE = 1e-15  # the floor on a probability, so that one confident miss is not infinite


@dataclass(frozen=True)
class Metric:
    """Either `finish(mean(losses))`, or `whole` for a score that is no mean over rows."""

    name: str
    title: str
    predicts: Literal["label", "probability", "number"]
    higher_is_better: bool = False
    losses: Callable[[Vector, Vector], Vector] | None = None
    finish: Callable[[float], float] = float
    whole: Callable[[Vector, Vector], float] | None = None
    allowed: tuple[float, float] = (-1e100, 1e100)  # beyond these, squares overflow
    wanted: str = "a finite number"

    def score(self, truth: Vector, predicted: Vector) -> float:
        if self.losses:
            value = self.finish(self.losses(truth, predicted).mean())
        elif self.whole:
            value = self.whole(truth, predicted)
        return float(f"{value:.12g}")  # so that rounding error breaks no tie

    def margin(self, truth: Vector, predicted: Vector) -> float:
        """Half the width of a 95% interval: by the normal approximation, or else by bootstrap."""
        n = len(truth)
        if self.losses:
            losses = self.losses(truth, predicted)
            mean, reach = losses.mean(), Z_95 * losses.std() / np.sqrt(max(n - 1, 1))
            return float(abs(self.finish(mean + reach) - self.finish(max(mean - reach, 0))) / 2)
        random = np.random.default_rng(0)
        draws = (random.integers(n, size=n) for _ in range(RESAMPLES))
        return float(Z_95 * np.nanstd([self.score(truth[i], predicted[i]) for i in draws]))

    def cost(self, score: float) -> float:
        """The score, signed so that lower is better."""
        return -score if self.higher_is_better else score

    def first_unfit(self, values: Vector) -> int | None:
        """The first row whose value can't be scored."""
        fit = (values >= self.allowed[0]) & (values <= self.allowed[1])
        return first_row(~fit)


def macro_f1(truth: Vector, predicted: Vector) -> float:
    """The mean F1 of the labels that occur on either side."""
    _, codes, counts = np.unique([truth, predicted], return_inverse=True, return_counts=True)
    hits = np.bincount(codes.reshape(2, -1)[0], truth == predicted, len(counts))
    return float(np.mean(2 * hits / counts))


def auc(truth: Vector, predicted: Vector) -> float:
    """The chance that a positive row is scored above a negative one, a tie counting half."""
    positive, negative = np.sort(predicted[truth == 1]), np.sort(predicted[truth != 1])
    if not (len(positive) and len(negative)):
        return np.nan
    below = negative.searchsorted(positive, "left") + negative.searchsorted(positive, "right")
    return float(below.mean() / 2 / len(negative))


def surprise(truth: Vector, predicted: Vector) -> Vector:
    return -np.log(np.maximum(np.where(truth == 1, predicted, 1 - predicted), SURE))


METRICS = [
    Metric("accuracy", "accuracy", "label", True, np.not_equal, lambda error: 1 - error),
    Metric("macro-f1", "macro F1", "label", True, whole=macro_f1),
    Metric("auc", "AUC", "probability", True, whole=auc),
    Metric(
        "log-loss",
        "log loss",
        "probability",
        losses=surprise,
        allowed=(0, 1),
        wanted="a probability from 0 to 1",
    ),
    Metric("mae", "MAE", "number", losses=lambda y, guess: abs(y - guess)),
    Metric("rmse", "RMSE", "number", losses=lambda y, guess: (y - guess) ** 2, finish=np.sqrt),
    Metric(
        "log-rmse",
        "log RMSE",
        "number",
        losses=lambda y, guess: (np.log(y) - np.log(guess)) ** 2,
        finish=np.sqrt,
        allowed=(1e-100, 1e100),
        wanted="a finite number above 0",
    ),
]


def find_metric(name: str) -> Metric:
    for metric in METRICS:
        if fold(metric.name) == fold(name):
            return metric
    names = ", ".join(metric.name for metric in METRICS)
    raise UserError(f"There is no metric {name!r}. Choose from {names}.")


def show(score: float | None) -> str:
    if score is None:
        return "-"
    if 0 < score < 0.001:
        return f"{score:.3g}"
    if score < 100:
        return f"{score:.4f}"
    return f"{score:,.1f}" if score < 1e9 else f"{score:.4g}"
