"""The penalised regression that is cross-validated, and the jackknife that statsmodels lacks."""

import warnings
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.special import expit

from earmark.analysis.stats import Floats, Ints, Unsupported, positions

MAX_ITERATIONS = 200


def fitted(model: Any, **options: Any) -> Any:
    """Fit a statsmodels model without its warnings. The caller checks that it converged."""
    with warnings.catch_warnings(action="ignore"):
        return model.fit(maxiter=MAX_ITERATIONS, **options)


def dummies(values: pd.Series[str], levels: list[str]) -> Floats:
    return np.equal.outer(positions(values, levels), np.arange(len(levels))).astype(float)


def logistic(x: Floats, row: Ints, person: Ints | None, y: Floats, start: Floats) -> Floats:
    """Logistic regression, L2 with C = 1: x's coefficients (the first unpenalised), then people's.

    Observation i has the predictors `x[row[i]]`, since many people judge the same event. People's
    block of the Hessian is diagonal, so a Newton step solves only for x's few columns.
    """
    width = x.shape[1]
    people = len(start) - width
    ridge = np.r_[1e-9, np.ones(len(start) - 1)]
    fit = start.copy()
    for _ in range(MAX_ITERATIONS):
        p = expit(predict(fit, x, row, person))
        error, weight = y - p, p * (1 - p)
        gradient = x.T @ np.bincount(row, error, len(x)) - (ridge * fit)[:width]
        hessian = (x.T * np.bincount(row, weight, len(x))) @ x + np.diag(ridge[:width])
        if person is None:
            step = np.r_[np.linalg.solve(hessian, gradient), np.zeros(people)]
        else:
            own = np.bincount(person, error, people) - fit[width:]
            diagonal = np.bincount(person, weight, people) + 1
            cross = coo_array((weight, (person, row)), shape=(people, len(x))) @ x
            scaled = cross.T / diagonal
            shared = np.linalg.solve(hessian - scaled @ cross, gradient - scaled @ own)
            step = np.r_[shared, (own - cross @ shared) / diagonal]
        largest = np.abs(step).max()
        # A full step from far away can overshoot.
        fit += step * min(1, 2 / max(largest, 1e-12))
        if largest < 1e-3:
            return fit
    raise Unsupported("The penalised logistic model did not converge.")


def predict(fit: Floats, x: Floats, row: Ints, person: Ints | None) -> Floats:
    """Log odds."""
    shared: Floats = (x @ fit[: x.shape[1]])[row]
    return shared if person is None else shared + fit[x.shape[1] :][person]


def average_precision(y: Floats, score: Floats) -> float:
    order = np.argsort(-score)
    ends = np.r_[np.flatnonzero(np.diff(score[order])), len(y) - 1]
    found = np.cumsum(y[order])[ends]
    return float(np.diff(found, prepend=0) @ (found / (ends + 1)) / found[-1])


def crossed_errors(
    x: Floats, scores: Floats, curvature: Floats, plain: Floats, *clusters: Ints
) -> Floats:
    """Standard errors over people and scenes: each jackknife, less the `plain` variance in both."""
    parts = np.array([jackknife_covariance(x, scores, curvature, c).diagonal() for c in clusters])
    variances = np.maximum(parts.sum(axis=0) - (len(parts) - 1) * plain, parts.max(axis=0))
    errors: Floats = np.sqrt(variances)
    return errors


def jackknife_covariance(x: Floats, scores: Floats, curvature: Floats, cluster: Ints) -> Floats:
    """The covariance of a fit, from one Newton step on leaving out each cluster in turn.

    `scores` and `curvature` are each row's first and second derivative by its prediction.
    Unlike the plain sandwich, this is not too narrow when clusters are few or influential.
    """
    count, weighted = cluster.max() + 1, x * curvature[:, None]
    whole = weighted.T @ x + 1e-9 * np.eye(x.shape[1])
    members = np.split(cluster.argsort(kind="stable"), np.bincount(cluster).cumsum()[:-1])
    shifts = np.array(
        [np.linalg.solve(whole - weighted[own].T @ x[own], scores[own] @ x[own]) for own in members]
    )
    covariance: Floats = shifts.T @ shifts * (count - 1) / count
    return covariance
