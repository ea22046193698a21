"""Regressions shaped for these data. Tests hold each to statsmodels or scikit-learn."""

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.special import expit

from earmark.analysis.stats import Floats, Ints, positions, sums

HUBER = 1.345
_NORMAL_MAD = 0.6744897501960817


def dummies(values: "pd.Series[str]", levels: list[str]) -> Floats:
    return np.eye(len(levels) + 1, len(levels))[positions(values, levels)]


def logistic(
    x: Floats, row: Ints, person: Ints | None, y: Floats, start: Floats, penalty: float = 1.0
) -> Floats:
    """L2-penalised logistic regression: x's coefficients (the first unpenalised), then people's.

    Observation i has the predictors `x[row[i]]`, since many people judge the same event. People's
    block of the Hessian is diagonal, so a Newton step solves only for x's few columns.
    """
    width = x.shape[1]
    people = len(start) - width
    ridge = np.r_[1e-9, np.full(len(start) - 1, penalty)]
    fit = start.copy()
    for _ in range(100):
        p = expit(predict(fit, x, row, person))
        error, weight = y - p, p * (1 - p)
        gradient = x.T @ np.bincount(row, error, len(x)) - (ridge * fit)[:width]
        hessian = (x.T * np.bincount(row, weight, len(x))) @ x + np.diag(ridge[:width])
        if person is None:
            step = np.r_[np.linalg.solve(hessian, gradient), np.zeros(people)]
        else:
            own = np.bincount(person, error, people) - penalty * fit[width:]
            diagonal = np.bincount(person, weight, people) + penalty
            cross = coo_array((weight, (person, row)), shape=(people, len(x))) @ x
            scaled = cross.T / diagonal
            shared = np.linalg.solve(hessian - scaled @ cross, gradient - scaled @ own)
            step = np.r_[shared, (own - cross @ shared) / diagonal]
        largest = np.abs(step).max()
        # A full step from far away can overshoot.
        fit += step * min(1, 2 / max(largest, 1e-12))
        if largest < 1e-3:
            break
    return fit


def predict(fit: Floats, x: Floats, row: Ints, person: Ints | None) -> Floats:
    """Log odds."""
    shared: Floats = (x @ fit[: x.shape[1]])[row]
    return shared if person is None else shared + fit[x.shape[1] :][person]


def average_precision(y: Floats, score: Floats) -> float:
    order = np.argsort(-score)
    ends = np.r_[np.flatnonzero(np.diff(score[order])), len(y) - 1]
    found = np.cumsum(y[order])[ends]
    return float(np.diff(found, prepend=0) @ (found / (ends + 1)) / found[-1])


def huber(x: Floats, y: Floats) -> tuple[Floats, Floats]:
    """Huber's robust regression: the coefficients and each row's final weight."""
    weights: Floats = np.ones(len(y))
    fit: Floats = np.zeros(x.shape[1])
    for _ in range(100):
        before, fit = (
            fit,
            np.linalg.lstsq((x.T * weights) @ x, (x.T * weights) @ y)[0].astype(float),
        )
        distance = np.abs(y - x @ fit)
        limit = HUBER * np.median(distance) / _NORMAL_MAD
        if limit < 1e-9 or np.abs(fit - before).max() < 1e-10:
            break
        weights = limit / np.maximum(distance, limit)
    return fit, weights


def jackknife_covariance(x: Floats, scores: Floats, curvature: Floats, cluster: Ints) -> Floats:
    """The covariance of a fit, from one Newton step on leaving out each cluster in turn.

    `scores` and `curvature` are each row's first and second derivative by its prediction.
    Unlike the plain sandwich, this is not too narrow when clusters are few or influential.
    """
    count, width = cluster.max() + 1, x.shape[1]
    weighted = x * curvature[:, None]
    member = coo_array((np.ones(len(x)), (cluster, np.arange(len(x))))).tocsr()
    parts = np.stack([member @ (weighted * column[:, None]) for column in x.T], axis=1)
    rest = weighted.T @ x - parts + 1e-9 * np.eye(width)
    shifts = np.linalg.solve(rest, sums(cluster, x * scores[:, None], count)[..., None])[..., 0]
    covariance: Floats = shifts.T @ shifts * (count - 1) / count
    return covariance
