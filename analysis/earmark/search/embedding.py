"""Project patches into a small space scaled to the variety of sound in one recording."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from earmark.search.patches import GROUPS, WIDTH
from earmark.search.spectra import Floats

DIMENSIONS = 96
_ROOM = GROUPS["room"]
_ROOM_SCALE = 0.1
_WHITENING = 0.15
_BACKGROUND_SHARE = 0.1
_LEAST_VARIANCE = 1e-6


def interest(activity: Floats) -> NDArray[np.float64]:
    """Weights that sum to 1 and go mostly to events, however sparse those are."""
    quiet, loud = np.quantile(activity, [0.1, 0.998])
    weights = np.clip(1.5 * (activity - quiet) / (loud - quiet + 1e-6), 0, 1).astype(float) ** 2
    weights += weights.mean() * _BACKGROUND_SHARE + 1e-12
    return np.asarray(weights / weights.sum())


@dataclass(frozen=True)
class Embedding:
    """An affine map, whose last row is the offset. Typical events land about 1 from the origin."""

    matrix: Floats

    def __call__(self, described: Floats) -> Floats:
        return np.asarray(described @ self.matrix[:-1] + self.matrix[-1])

    @classmethod
    def fit(cls, chunks: Iterable[Floats], weights: NDArray[np.float64]) -> Self:
        """Principal components, once every group of statistics has been given an equal say."""
        mean, moments, done = np.zeros(WIDTH), np.zeros((WIDTH, WIDTH)), 0
        for chunk in chunks:
            roots = np.sqrt(weights[done : done + len(chunk)])
            weighted = chunk * roots[:, None]
            mean += roots @ weighted
            moments += weighted.T @ weighted
            done += len(chunk)
        covariance = (moments - np.outer(mean, mean))[:-_ROOM, :-_ROOM]
        groups = np.split(covariance.diagonal(), np.cumsum(list(GROUPS.values()))[:-2])
        scale = np.concatenate([_scale(variances) for variances in groups])
        values, vectors = np.linalg.eigh(covariance * np.outer(scale, scale))
        kept = DIMENSIONS - _ROOM
        values, vectors = np.maximum(values[-kept:], 0), vectors[:, -kept:]
        gains = (values + values.mean() + _LEAST_VARIANCE) ** -_WHITENING
        gains /= np.sqrt(values @ gains**2 + _LEAST_VARIANCE)

        matrix = np.zeros((WIDTH, DIMENSIONS))
        matrix[:-_ROOM, :kept] = scale[:, None] * vectors * gains
        # The room keeps a fixed scale, lest a floor that hardly changes be magnified.
        matrix[-_ROOM:, kept:] = np.eye(_ROOM) * _ROOM_SCALE
        return cls(np.vstack([matrix, -mean @ matrix]).astype(np.float32))


def _scale(variances: NDArray[np.float64]) -> NDArray[np.float64]:
    """Go halfway to equal variances, with a total of 1 (or half that for a lone statistic)."""
    variances = np.maximum(variances, _LEAST_VARIANCE)
    scale = (variances + 0.1 * variances.mean()) ** -0.25
    return np.asarray(scale * np.sqrt(min(len(scale) / 2, 1) / (variances @ scale**2)))
