"""The default inference: a factorial mixed model in which people and scenes are both samples.

People and scenes each have a random intercept, and a random effect of every term that varies
within them. The tests are lmerTest's: type III, with Satterthwaite's degrees of freedom.
"""

from collections.abc import Mapping, Sequence
from copy import copy
from functools import lru_cache, reduce
from itertools import combinations
from math import prod
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import fdtrc, stdtrit

from earmark.analysis.mixed import Fit, MixedDesign, Precision, Side
from earmark.analysis.stats import Floats, Ints, need, positions, sums

MAX_CELLS = 500
UNITS = ("participant", "stimulus")

Term = tuple[str, ...]


class CrossedDesign:
    """Who heard what in which cell. `person`, `scene` and `cell` are codes from 0.

    `covariates` has a column for each. They are centred, so cell means are at their averages.
    """

    def __init__(
        self,
        person: Ints,
        scene: Ints,
        cell: Ints,
        levels: Mapping[str, Sequence[str]],
        covariates: Floats | None = None,
    ) -> None:
        self.levels = dict(levels)
        self.shape = tuple(map(len, levels.values()))
        self.person, self.scene, self.cell = person, scene, cell
        cells = prod(self.shape)
        people_in = np.bincount(np.unique(person * cells + cell) % cells, minlength=cells)
        need((people_in > 1).all(), "Each cell needs at least two people.")
        given = np.empty((len(cell), 0)) if covariates is None else covariates
        self.adjusted_for = _independent(given, cell)
        """The covariates' columns that the cells and the columns before them do not determine."""
        self.covariates = given[:, self.adjusted_for] - given[:, self.adjusted_for].mean(axis=0)
        self.people, self.scenes = _count(person), _count(scene)
        self.random = self._random_terms()
        """Each as lme4 would group it, such as ("stimulus", "visualization")."""
        self.too_few = [
            plural
            for name, plural, unit in zip(UNITS, ("people", "scenes"), (person, scene), strict=True)
            if self.adjusted_for and (name,) in self.random and not self._leaves_freedom(unit)
        ]
        """The units whose variance the covariates leave nothing to estimate from."""
        self.scenes_vary = _count(scene * cells + cell) > cells
        """False if each cell has one scene. Conclusions then hold for these scenes only."""

    def terms(self) -> list[Term]:
        """Main effects, then interactions of up to three factors."""
        return [term for size in (1, 2, 3) for term in combinations(self.levels, size)]

    def _leaves_freedom(self, unit: Ints) -> bool:
        """If the fixed effects can fit every unit's mean, nothing shows how much units vary."""
        fixed = np.c_[np.eye(prod(self.shape))[self.cell], self.covariates / self.covariates.std(0)]
        sizes = np.bincount(unit)
        inside = fixed - (sums(unit, fixed, len(sizes)) / sizes[:, None])[unit]
        return bool(fixed.shape[1] - np.linalg.matrix_rank(inside, tol=1e-6) < len(sizes))

    def _within(self, factors: Sequence[str]) -> Ints:
        """Each trial's combination of these factors' levels."""
        at = dict(zip(self.levels, np.unravel_index(self.cell, self.shape), strict=True))
        code = np.zeros_like(self.cell)
        for name in factors:
            code = code * len(self.levels[name]) + at[name]
        return code

    def _random_terms(self) -> list[Term]:
        """Those that the data can tell from each other, from the cells and from the residual."""
        found: dict[bytes, Term] = {}
        cells = prod(self.shape)
        for name, unit in zip(UNITS, (self.person, self.scene), strict=True):
            for term in [(), *self.terms()]:
                group = pd.factorize(unit * cells + self._within(term))[0]
                if group.max() + 1 < len(group) and _count(group * cells + self.cell) > cells:
                    found.setdefault(group.tobytes(), (name, *term))
        return list(found.values())

    def mixed(self, random: Sequence[Term]) -> MixedDesign:
        people, scenes = (
            Side(unit, [self._within(term[1:]) for term in random if term[0] == name])
            for name, unit in zip(UNITS, (self.person, self.scene), strict=True)
        )
        return MixedDesign(self.cell, people, scenes, self.covariates)

    def contrast(self, term: Term) -> Floats:
        """Orthonormal rows over the cells, which are all 0 if the term has no effect."""
        return _term_contrast(self.shape, tuple(map(list(self.levels).index, term)))

    def weights(self, of_levels: Mapping[str, Floats]) -> Floats:
        """Over the cells: the given weights for some factors, and the plain mean over the rest."""
        rows = {list(self.levels).index(name): own[None] for name, own in of_levels.items()}
        return np.asarray(_contrast(self.shape, rows)[0])


def _independent(covariates: Floats, cell: Ints) -> list[int]:
    kept: dict[int, Floats] = {}
    for number, column in enumerate(covariates.T):
        left = column - (np.bincount(cell, column) / np.bincount(cell))[cell]
        for axis in kept.values():
            left -= (axis @ left) * axis
        if np.ptp(column) and np.linalg.norm(left) > 1e-6 * np.linalg.norm(column - column.mean()):
            kept[number] = left / np.linalg.norm(left)
    return list(kept)


def _count(codes: Ints) -> int:
    return len(pd.unique(codes))


def t_test(value: float, error: float, df: float) -> dict[str, float]:
    """Two-sided, with the 95% interval."""
    half, p = float(stdtrit(df, 0.975) * error), float(fdtrc(1, df, (value / error) ** 2))
    return {"estimate": value, "low": value - half, "high": value + half, "df": df, "p": p}


def f_test(contrast: Floats, precision: Precision) -> tuple[Floats, float]:
    """Rows that give the contrast's independent t values, and the F test's second freedom."""
    variances, axes = np.linalg.eigh(contrast @ precision.covariance @ contrast.T)
    rows = axes.T @ contrast / np.sqrt(variances)[:, None]
    freedoms = np.array([precision.freedom(row) for row in rows])
    if len(rows) == 1 or np.ptp(freedoms) < 1e-6:
        return rows, float(freedoms.mean())
    if freedoms.min() <= 2:
        return rows, 2
    # Fai and Cornelius match the mean of F.
    mean = (freedoms / (freedoms - 2)).sum()
    return rows, float(2 * mean / (mean - len(rows)))


class CrossedModel(CrossedDesign):
    """Cell means of `y`, with their tests. Where `y` never varies in a cell, nothing is tested."""

    # The rows that were modelled and their outcome's column, for the report's R script.
    trials: pd.DataFrame
    outcome: str

    def __init__(
        self,
        y: Floats,
        person: Ints,
        scene: Ints,
        cell: Ints,
        levels: Mapping[str, Sequence[str]],
        covariates: Floats | None = None,
    ) -> None:
        super().__init__(person, scene, cell, levels, covariates)
        need(
            not self.too_few, f"There are too few {' and '.join(self.too_few)} for the covariates."
        )
        self.means: Floats = np.bincount(cell, y) / np.bincount(cell)
        residual = y - self.means[cell]
        self.sd = float(np.sqrt(residual @ residual / (len(y) - len(self.means))))
        self.fit: Fit | None = None
        if self.sd > 1e-10:
            # Fitting the departures keeps a large effect from swamping them in rounding.
            self.fit = self.mixed(self.random).fit(residual)
            self.means = self.means + self.fit.effects[: len(self.means)]
            self.precision = self.fit.precision.of(slice(len(self.means)))
        self.converged = not self.fit or self.fit.converged

    @classmethod
    def of(
        cls, table: pd.DataFrame, outcome: str, factors: Mapping[str, Sequence[str]]
    ) -> CrossedModel:
        """From a table with `participant`, `stimulus`, the factors and the outcome."""
        table, cell, levels = design_cells(table, outcome, factors)
        codes = np.array([*(pd.factorize(table[key])[0] for key in UNITS), cell], dtype=np.int64)
        named = tuple((name, tuple(own)) for name, own in levels.items())
        model = copy(_fitted(table[outcome].to_numpy(float).tobytes(), codes.tobytes(), named))
        model.trials, model.outcome = table, outcome
        return model

    def estimate(self, factor: str, weights: Floats) -> dict[str, float]:
        """A weighted sum of one factor's marginal means, with its 95% interval and test."""
        return t_test(*self.weighted_sum(self.weights({factor: weights})))

    def weighted_sum(self, weights: Floats) -> tuple[float, float, float]:
        """Of the cell means: its value, standard error and degrees of freedom."""
        value = float(weights @ self.means)
        return (value, *self.precision.error(weights)) if self.fit else (value, np.nan, np.nan)

    def slopes(self) -> list[dict[str, float]]:
        """For each of `adjusted_for`, the change in the outcome with one unit of it."""
        if not self.fit:
            return []
        rows = np.eye(len(self.fit.effects))[len(self.means) :]
        return [t_test(row @ self.fit.effects, *self.fit.precision.error(row)) for row in rows]

    def test(self, *term: str) -> dict[str, float]:
        """The F test of a main effect or an interaction."""
        contrast = self.contrast(term)
        f = df2 = variance = np.nan
        if self.fit:
            rows, df2 = f_test(contrast, self.precision)
            f = float(np.mean((rows @ self.means) ** 2))
            variance = np.trace(contrast @ self.precision.covariance @ contrast.T)
        # Cohen's f: the spread of the term's effects over the spread within cells.
        scale = self.sd * np.sqrt(prod(len(self.levels[n]) for n in term)) if self.fit else np.nan
        return {
            "F": f,
            "df1": float(len(contrast)),
            "df2": df2,
            "p": float(fdtrc(len(contrast), df2, f)),
            "effect": float(np.linalg.norm(contrast @ self.means) / scale),
            "effect_unit": float(np.sqrt(variance / len(contrast)) / scale),
        }

    def pairs(self, factor: str) -> list[dict[str, Any]]:
        levels = self.levels[factor]
        unit = np.eye(len(levels))
        return [
            {"factor": factor, "a": levels[a], "b": levels[b]}
            | self.estimate(factor, unit[a] - unit[b])
            for a, b in combinations(range(len(levels)), 2)
        ]


@lru_cache(4)
def _fitted(y: bytes, codes: bytes, levels: tuple[tuple[str, Term], ...]) -> CrossedModel:
    """A report asks for one model's tests, means and contrasts in turn."""
    person, scene, cell = np.frombuffer(codes, dtype=np.int64).reshape(3, -1)
    return CrossedModel(np.frombuffer(y), person, scene, cell, dict(levels))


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
