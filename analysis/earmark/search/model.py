"""Score patches: about 1 for a target, 0 for an unfamiliar sound and less for a rejected one."""

import numpy as np
from numpy.typing import NDArray
lazy from scipy.linalg import cho_factor, cho_solve

from earmark.search.mixtures import Ids
from earmark.search.spectra import Floats
from earmark.search.training import TrainingSet

# For positive, rejected and unheard patches: the score aimed at, and the variance of its error.
_AIMS = np.array([1, -0.3, 0], np.float32)
_NOISE = np.array([0.5, 0.5, 10], np.float32)
_ROWS = 256
_KINDS = 8
_RIDGE = 0.3


class Model:
    """Kernel ridge regression with the kernel exp(-distance)."""

    def __init__(self, training: TrainingSet) -> None:
        self._training = training
        known, sizes = np.concatenate(training), [len(part) for part in training]
        # With these two extra rows one product gives squared distances.
        self._known = np.vstack([-2 * known.T, _squares(known), np.ones(len(known), np.float32)])
        gram = self._kernel(known)
        gram[np.diag_indices_from(gram)] = 1 + np.repeat(_NOISE, sizes)
        factor = cho_factor(gram.T, lower=True, overwrite_a=True, check_finite=False)
        self._weights: Floats = cho_solve(factor, np.repeat(_AIMS, sizes), check_finite=False)

    def score(self, patches: Floats) -> Floats:
        chunks = np.array_split(patches, len(patches) // _ROWS + 1)
        return np.concatenate([self._kernel(chunk) @ self._weights for chunk in chunks])

    def shortlist(self, patches: Floats, allowed: NDArray[np.bool_], count: int) -> Ids:
        """Up to `count` promising patches, from one quick pass over a long recording.

        Half come from a linear model of all the positives. As that cannot describe a class with
        several variants, the rest come from one for each kind of positive.
        """
        ids = np.flatnonzero(allowed)
        if len(ids) <= count:
            return ids
        positive = self._training.positive
        known = np.concatenate(self._training).astype(float)
        known = np.column_stack([known, np.ones(len(known))])
        aims = np.zeros((len(known), _KINDS))
        aims[np.arange(len(positive)), _kinds(positive)] = 1
        scatter = known.T @ known + _RIDGE * np.eye(known.shape[1])
        planes = np.linalg.solve(scatter, known.T @ aims).astype(np.float32)
        slopes, offsets = np.ascontiguousarray(planes[:-1]), planes[-1, :, None]
        promise = np.empty((2, len(patches)), np.float32)
        for first in range(0, len(patches), 1024):
            scores = np.ascontiguousarray((patches[first : first + 1024] @ slopes).T) + offsets
            promise[:, first : first + 1024] = scores.sum(0), scores.max(0)
        best = [ids[np.argpartition(-row[ids], count // 2)[: count // 2]] for row in promise]
        return np.unique(best)

    def _kernel(self, patches: Floats) -> Floats:
        ones = np.ones(len(patches), np.float32)
        values: Floats = np.column_stack([patches, ones, _squares(patches)]) @ self._known
        np.sqrt(np.abs(values, out=values), out=values)
        return np.exp(np.negative(values, out=values), out=values)


def _squares(rows: Floats) -> Floats:
    return np.asarray(np.einsum("ij,ij->i", rows, rows))


def _kinds(points: Floats) -> Ids:
    """A few rounds of k-means, from starts far apart."""
    centres = points[:1]
    for _ in range(_KINDS - 1):
        nearest = (_squares(centres) - 2 * points @ centres.T).min(1) + _squares(points)
        centres = np.vstack([centres, points[nearest.argmax()]])
    for _ in range(4):
        kinds: Ids = (_squares(centres) - 2 * points @ centres.T).argmin(1)
        members = np.eye(_KINDS, dtype=np.float32)[kinds].T
        centres = members @ points / np.maximum(members.sum(1, keepdims=True), 1)
    return kinds
