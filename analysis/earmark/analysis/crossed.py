"""The default inference: a factorial model in which people and scenes are both samples.

The model is saturated, so its estimates are the cell means. Their covariance is the sum of a
part clustered by person and a part clustered by scene, less the residual that both include. In a
balanced design this is the quasi-F test of a mixed model with all its random slopes.
"""

from collections.abc import Mapping, Sequence
from functools import lru_cache, reduce
from itertools import combinations
from math import prod
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import fdtrc, stdtrit

from earmark.analysis.stats import Floats, Ints, need, positions, sums

MAX_CELLS = 500


class _Stratum(NamedTuple):
    covariance: Floats
    # What the covariance's mean and variance would be under plain noise: its degrees of freedom.
    expected: Floats
    spread: Floats

    def freedom(self, gram: Floats) -> float:
        return float((gram.diagonal() @ self.expected) ** 2 / (gram**2 * self.spread).sum())


class CrossedModel:
    """Cell means of `y` with their covariance. `person`, `scene` and `cell` are codes from 0."""

    def __init__(
        self, y: Floats, person: Ints, scene: Ints, cell: Ints, levels: Mapping[str, Sequence[str]]
    ) -> None:
        self.levels = dict(levels)
        self._shape = tuple(map(len, levels.values()))
        cells = prod(self._shape)
        self._cell, self._sizes = cell, np.bincount(cell, minlength=cells)
        people, scenes = self._shares(person), self._shares(scene)
        people_in, scenes_in = (np.count_nonzero(s, axis=0) for s in (people, scenes))
        need((people_in > 1).all(), "Each cell needs at least two people.")
        self.people, self.scenes = (int(np.count_nonzero(np.bincount(c))) for c in (person, scene))
        self.means: Floats = np.bincount(cell, y, cells) / self._sizes
        residual = y - self.means[cell]
        self.sd = float(np.sqrt(residual @ residual / (len(y) - cells)))
        self.scenes_vary = bool((scenes_in > 1).all())
        """False if a cell has one scene. Conclusions then hold for these scenes only."""
        self._strata = [self._stratum(residual, person, people)]
        if self.scenes_vary:
            self._strata.append(self._stratum(residual, scene, scenes))
            spare = self._sizes + 1 - people_in - scenes_in
            self._shared = self._noise(residual, person, scene, spare)

    @classmethod
    def of(
        cls, table: pd.DataFrame, outcome: str, factors: Mapping[str, Sequence[str]]
    ) -> "CrossedModel":
        """From a table with `participant`, `stimulus`, the factors and the outcome."""
        table, cell, levels = design_cells(table, outcome, factors)
        person, scene = (pd.factorize(table[key])[0] for key in ("participant", "stimulus"))
        return cls(table[outcome].to_numpy(float), person, scene, cell, levels)

    def _by_cell(self, cluster: Ints, values: Floats | None) -> Floats:
        cells = len(self._sizes)
        totals = np.bincount(cluster * cells + self._cell, values, (cluster.max() + 1) * cells)
        return totals.reshape(-1, cells) / np.maximum(self._sizes, 1)

    def _shares(self, cluster: Ints) -> Floats:
        return self._by_cell(cluster, None)

    def _stratum(self, residual: Floats, cluster: Ints, share: Floats) -> _Stratum:
        # Dividing by sqrt(1 - share) is the CR2 correction for few clusters.
        root, square = np.sqrt(1 - share), share**2
        scores, weight = self._by_cell(cluster, residual) / root, square / root
        return _Stratum(scores.T @ scores, square.sum(axis=0), weight.T @ weight)

    def _noise(self, residual: Floats, person: Ints, scene: Ints, spare: Ints) -> Floats:
        """The covariance that is counted both by person and by scene."""
        cell, cells = self._cell, len(self._sizes)
        left = residual.copy()
        groups = [(g, np.bincount(g)[g]) for g in (person * cells + cell, scene * cells + cell)]
        for group, counts in groups * 4:
            left -= np.bincount(group, left)[group] / counts
        freedom = np.where(spare > 0, spare, self._sizes - 1)
        left = np.where(spare[cell] > 0, left, residual) / np.sqrt(freedom * self._sizes)[cell]
        pair = pd.factorize(person * (scene.max() + 1) + scene)[0]
        if pair.max() + 1 == len(pair):
            return np.diag(sums(cell, left[:, None] ** 2, cells)[:, 0])
        scores = self._by_cell(pair, left) * self._sizes
        return scores.T @ scores

    def _variance(self, contrast: Floats) -> tuple[float, float]:
        """The summed variance of the contrast's rows, and Satterthwaite's degrees of freedom."""
        gram = contrast.T @ contrast
        parts = [float((gram * stratum.covariance).sum()) for stratum in self._strata]
        total = sum(parts)
        if self.scenes_vary:
            # A variance component may come out negative: cutting it at 0 makes small studies reject
            # at 1 or 2%. The floor only keeps the total positive.
            total = max(total - float((gram * self._shared).sum()), max(parts) / 2)
        if total < 1e-20:
            return np.nan, np.nan
        freedoms = [stratum.freedom(gram) for stratum in self._strata]
        spread = sum(part**2 / freedom for part, freedom in zip(parts, freedoms, strict=True))
        return total, max(total**2 / spread, min(freedoms))

    def estimate(self, factor: str, weights: Floats) -> dict[str, float]:
        """A weighted sum of one factor's marginal means, with its 95% interval and test."""
        contrast = _contrast(self._shape, {list(self.levels).index(factor): weights[None]})
        value = float((contrast @ self.means)[0])
        variance, df = self._variance(contrast)
        half = float(stdtrit(df, 0.975) * np.sqrt(variance))
        p = float(fdtrc(1, df, value**2 / variance))
        return {"estimate": value, "low": value - half, "high": value + half, "df": df, "p": p}

    def test(self, *term: str) -> dict[str, float]:
        """The F test of a main effect or an interaction."""
        contrast = _term_contrast(self._shape, tuple(map(list(self.levels).index, term)))
        effect = contrast @ self.means
        variance, df2 = self._variance(contrast)
        df1 = rank = len(contrast)
        epsilon = 1.0
        if rank > 1 and variance > 0:
            # Huynh and Feldt's correction for contrasts of unequal variance.
            matrix = contrast @ sum(s.covariance for s in self._strata) @ contrast.T
            box, each = np.trace(matrix) ** 2 / (matrix**2).sum(), df2 / rank
            if each > box:
                epsilon = float(np.clip(((each + 1) * box - 2) / (each - box), 1, rank) / rank)
        f = float(effect @ effect / variance)
        # Cohen's f: the spread of the term's effects over the spread within cells.
        scale = self.sd * np.sqrt(prod(len(self.levels[n]) for n in term)) or np.nan
        size, noise = np.linalg.norm(effect) / scale, np.sqrt(variance / rank) / scale
        return {
            "F": f,
            "df1": df1 * epsilon,
            "df2": df2 * epsilon,
            "p": float(fdtrc(df1 * epsilon, df2 * epsilon, f)),
            "effect": float(size),
            "effect_unit": float(noise / np.sqrt(epsilon)),
        }

    def terms(self) -> list[tuple[str, ...]]:
        """Main effects, then interactions of up to three factors."""
        return [term for size in (1, 2, 3) for term in combinations(self.levels, size)]

    def pairs(self, factor: str) -> list[dict[str, Any]]:
        levels = self.levels[factor]
        unit = np.eye(len(levels))
        return [
            {"factor": factor, "a": levels[a], "b": levels[b]}
            | self.estimate(factor, unit[a] - unit[b])
            for a, b in combinations(range(len(levels)), 2)
        ]


def _contrast(shape: tuple[int, ...], rows: Mapping[int, Floats]) -> Floats:
    """Over the cells: the given rows for some axes, and the plain mean over the others."""
    parts = [rows.get(axis, np.full((1, size), 1 / size)) for axis, size in enumerate(shape)]
    return reduce(np.kron, parts, np.ones((1, 1)))  # type: ignore[arg-type]


@lru_cache(64)
def _term_contrast(shape: tuple[int, ...], axes: tuple[int, ...]) -> Floats:
    return _contrast(shape, {a: np.linalg.svd(np.ones((1, shape[a])))[2][1:] for a in axes})


def design_cells(
    table: pd.DataFrame, outcome: str, factors: Mapping[str, Sequence[str]]
) -> tuple[pd.DataFrame, Ints, dict[str, list[str]]]:
    """The usable rows, their cell numbers, and the factors that vary in them."""
    table = table[["participant", "stimulus", outcome, *factors]]
    table = table[np.isfinite(table[outcome]) & (table[list(factors)] != "").all(axis=1)]
    need(len(table), "No trial has this measure.")
    cell, levels = np.zeros(len(table), dtype=np.int64), {}
    for name, declared in factors.items():
        seen = set(table[name].unique())
        if len(present := [level for level in declared if level in seen]) > 1:
            levels[name] = present
            cell = cell * len(present) + positions(table[name], present)
            need(prod(map(len, levels.values())) <= MAX_CELLS, f"There are over {MAX_CELLS} cells.")
    need(levels, "No factor has data at two levels.")
    return table, cell, levels
