"""A linear mixed model with two crossed groupings, fitted by REML as lme4 fits it.

The fixed effects are cell means, then a slope for each covariate. Each random term is an
independent intercept for each of its groups, with a variance given as a ratio to the residual's.
One side's terms lie within small blocks (a person's, say), which are solved all at once. Only the
other side needs a dense matrix.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import linalg, sparse

from earmark.analysis.stats import Floats, Ints, need

MAX_DENSE = 6000
MAX_STEPS = 60
LARGEST_RATIO = 1e7


class Side(NamedTuple):
    """Random terms inside one grouping. Each gives a trial's group, from 0, within its `unit`."""

    unit: Ints
    terms: list[Ints]

    def groups(self) -> list[Ints]:
        pairs = (self.unit * (term.max() + 1) + term for term in self.terms)
        return [np.unique(pair, return_inverse=True)[1] for pair in pairs]


class Precision(NamedTuple):
    """How well the fixed effects are known, and how well that is, for Satterthwaite's method."""

    covariance: Floats
    # The covariance's derivative by each variance parameter, and their own covariance.
    slopes: Floats
    spread: Floats

    def of(self, part: slice) -> Precision:
        return Precision(self.covariance[part, part], self.slopes[:, part, part], self.spread)

    def error(self, contrast: Floats) -> tuple[float, float]:
        """The contrast's standard error and degrees of freedom."""
        return float(np.sqrt(contrast @ self.covariance @ contrast)), self.freedom(contrast)

    def freedom(self, contrast: Floats) -> float:
        slope = self.slopes @ contrast @ contrast
        return float(
            2 * (contrast @ self.covariance @ contrast) ** 2 / (slope @ self.spread @ slope)
        )


class Fit(NamedTuple):
    effects: Floats
    precision: Precision
    ratios: Floats
    residual: float
    converged: bool


def _indicators(columns: Sequence[Ints], widths: Sequence[int]) -> sparse.csr_array:
    """A 1 in each row for each of `columns`."""
    at = np.stack(columns, axis=1)
    starts = np.arange(0, at.size + 1, len(columns))
    return sparse.csr_array((np.ones(at.size), at.ravel(), starts), shape=(len(at), sum(widths)))


class MixedDesign:
    """Variance ratios are in the order of the first side's terms, then the second's."""

    def __init__(self, cell: Ints, first: Side, second: Side, covariates: Floats) -> None:
        self.groups = [*first.groups(), *second.groups()]
        counts = np.array([group.max() + 1 for group in self.groups], dtype=np.int64)
        self.cells = int(cell.max()) + 1
        self.fixed = self.cells + covariates.shape[1]
        self.freedom = len(cell) - self.fixed
        need(self.freedom > 0, "There are too few trials for so many cells and covariates.")
        # A ratio matters once it is near the share that one trial has of its group.
        self._scales = counts / len(cell)
        terms = np.split(np.arange(len(counts)), [len(first.terms)])
        sides = sorted(zip((first, second), terms, strict=True), key=lambda s: counts[s[1]].sum())
        (_, dense), (blocked, in_blocks) = sides
        need(
            counts[dense].sum() <= MAX_DENSE,
            f"People and scenes each make over {MAX_DENSE:,} random effects, which is the limit.",
        )
        widths = [*counts[dense], self.cells]
        starts = np.cumsum([0, *widths])
        columns = [*(self.groups[term] for term in dense), cell]
        rest = _indicators([c + s for c, s in zip(columns, starts, strict=False)], widths)
        self._rest = sparse.hstack([rest, sparse.csr_array(covariates)], format="csr")
        self._term_of_rest = np.repeat(dense, counts[dense])

        inner = blocked.terms or [np.zeros_like(cell)]
        widths = [int(term.max()) + 1 for term in inner]
        units, size = int(blocked.unit.max()) + 1, sum(widths)
        starts = np.cumsum([0, *widths])
        columns = [blocked.unit * size + t + s for t, s in zip(inner, starts, strict=False)]
        self._blocked = _indicators(columns, [units * size])
        # With no random term, one block column stands in, with the ratio 0 that `_blocks` appends.
        self._term_of_block = np.repeat(in_blocks if blocked.terms else [-1], widths)
        gram = (self._blocked.T @ self._blocked).tocoo()
        self._block_grams = np.zeros((units, size, size))
        self._block_grams[gram.row // size, gram.row % size, gram.col % size] = gram.data
        self._rest_gram = (self._rest.T @ self._rest).toarray()
        self._cross = (self._blocked.T @ self._rest).tocsr()
        self._cross_t = self._cross.T.tocsr()
        # The last two used. A cached method would tie the design to itself, and keep it in memory.
        self._absorbed: dict[tuple[float, ...], tuple[sparse.csr_array, Floats, float]] = {}

    def _absorb(self, ratios: tuple[float, ...]) -> tuple[sparse.csr_array, Floats, float]:
        """The blocks' shrunken inverse, the rest's cross-products net of them, and a log det."""
        scale = np.sqrt(np.outer(ratios, ratios))
        blocks = self._block_grams * scale + np.eye(len(scale))
        units = np.arange(len(blocks) + 1)
        inverse = sparse.bsr_array((np.linalg.inv(blocks) * scale, units[:-1], units)).tocsr()
        gram = self._rest_gram - (self._cross_t @ (inverse @ self._cross)).toarray()
        return inverse, gram, float(np.linalg.slogdet(blocks)[1].sum())

    def solved(self, ratios: Floats) -> _Solved:
        key = tuple(np.append(ratios, 0)[self._term_of_block])
        inverse, gram, log_det = found = self._absorbed.pop(key, None) or self._absorb(key)
        self._absorbed = dict([*self._absorbed.items()][-1:]) | {key: found}
        random = np.arange(len(self._term_of_rest))
        scale = np.append(np.sqrt(ratios[self._term_of_rest]), np.ones(self.fixed))
        gram = gram * scale * scale[:, None]
        gram[random, random] += 1
        root = linalg.cholesky(gram.T, lower=True, overwrite_a=True, check_finite=False)
        return _Solved(
            inverse, scale, root, log_det + 2 * np.log(root.diagonal()).sum(), self.fixed
        )

    def residuals(self, solved: _Solved, values: Floats) -> tuple[Floats, Floats]:
        """Each column less its fitted fixed and random effects, and the fixed effects."""
        in_blocks, scale = self._blocked.T @ values, solved.scale[:, None]
        totals = self._rest.T @ values - self._cross_t @ (solved.inverse @ in_blocks)
        effects = scale * linalg.cho_solve((solved.root, True), scale * totals, check_finite=False)
        own = solved.inverse @ (in_blocks - self._cross @ effects)
        return values - self._rest @ effects - self._blocked @ own, effects[-self.fixed :]

    def _steps(self, ratios: Floats, share: float) -> Floats:
        return np.diag(share * (ratios + self._scales))

    def _gradient(self, ratios: Floats, solved: _Solved) -> Floats:
        """Of the log determinant."""
        steps = self._steps(ratios, 1e-6)
        rises = [self.solved(ratios + step).log_det - solved.log_det for step in steps]
        return np.asarray(rises / steps.diagonal())

    def fit(self, y: Floats) -> Fit:
        """Newton's steps with the average information. No variance goes below 0."""
        ratios, converged = np.full(len(self.groups), 0.3), False
        now = self._evaluate(ratios, y)
        for _ in range(MAX_STEPS):
            pull, information = self._information(now)
            gradient = self._gradient(ratios, now.solved) - pull
            free = np.where(gradient > 0, ratios > 0, ratios < LARGEST_RATIO)
            curvature = information - np.outer(pull, pull) / self.freedom
            step = _newton_step(ratios, gradient, curvature, free)
            if converged := bool(-gradient @ step < 1e-7):
                break
            for share in 0.5 ** np.arange(20):
                tried = np.clip(ratios + share * step, 0, LARGEST_RATIO)
                if (then := self._evaluate(tried, y)).deviance < now.deviance:
                    break
            else:
                # Rounding hides any further gain.
                converged = bool(-gradient @ step < 1e-3)
                break
            ratios, now = tried, then
        precision = self.precision(ratios, now.variance, self._information(now)[1])
        return Fit(now.effects, precision, ratios, now.variance, converged)

    def _evaluate(self, ratios: Floats, y: Floats) -> _Evaluation:
        solved, centre = self.solved(ratios), y.mean()
        left, effects = (part[:, 0] for part in self.residuals(solved, (y - centre)[:, None]))
        variance = max(float((y - centre) @ left) / self.freedom, 1e-300)
        deviance = solved.log_det + self.freedom * np.log(variance)
        effects[: self.cells] += centre
        return _Evaluation(solved, left, effects, variance, deviance)

    def _information(self, now: _Evaluation) -> tuple[Floats, Floats]:
        """How the residuals pull each ratio up, and the average information about the ratios."""
        totals = [np.bincount(group, now.left)[group] for group in self.groups]
        working = np.reshape(totals, (-1, len(now.left))).T
        squares = working.T @ self.residuals(now.solved, working)[0]
        return now.left @ working / now.variance, squares / now.variance

    def precision(
        self, ratios: Floats, variance: float, average: Floats | None = None
    ) -> Precision:
        """With the data's `average` information this is the observed one, else the expected."""
        free = np.flatnonzero(ratios > 0)
        steps = self._steps(ratios, 1e-4)[free]
        sizes, here = steps.sum(axis=1), self.solved(ratios)
        covariance = here.covariance()
        rises, slopes, bends = np.zeros(len(free)), [covariance], np.zeros((len(free), len(free)))
        for a, step in enumerate(steps):
            moved = self.solved(ratios + step)
            rises[a] = moved.log_det - here.log_det
            slopes.append((moved.covariance() - covariance) / sizes[a])
            for b in range(a + 1):
                both = self.solved(ratios + step + steps[b]).log_det - here.log_det
                bends[a, b] = bends[b, a] = both - rises[a] - rises[b]
        # The parameters are the log of the residual variance, and each ratio in its own step.
        scale = np.outer(sizes, sizes)
        block = -bends if average is None else 2 * average[np.ix_(free, free)] * scale + bends
        hessian = np.block([[self.freedom, rises * 1e4], [rises[:, None] * 1e4, block * 1e8]])
        values, vectors = np.linalg.eigh(hessian)
        # Like lmerTest, leave out any direction that the data say nothing about.
        known = values > 1e-6
        units = np.append(1, sizes * 1e4)[:, None] * vectors[:, known]
        spread = 2 * (units / values[known]) @ units.T
        return Precision(variance * covariance, variance * np.array(slopes), spread)


class _Solved(NamedTuple):
    inverse: sparse.csr_array
    scale: Floats
    root: Floats
    log_det: float
    fixed: int

    def covariance(self) -> Floats:
        """Of the fixed effects, for a residual variance of 1."""
        root = self.root[-self.fixed :, -self.fixed :]
        return np.asarray(linalg.cho_solve((root, True), np.eye(self.fixed), check_finite=False))


class _Evaluation(NamedTuple):
    solved: _Solved
    left: Floats
    effects: Floats
    variance: float
    deviance: float


def _newton_step(ratios: Floats, gradient: Floats, curvature: Floats, free: Ints) -> Floats:
    """A ratio at 0 that the step would make negative is held, and the step is taken again."""
    step = np.zeros(len(ratios))
    if not free.any():
        return step
    # Ratios can differ a millionfold, so the system is scaled before it is solved.
    scale = np.sqrt(np.maximum(curvature.diagonal()[free], 1e-300))
    scaled = curvature[np.ix_(free, free)] / np.outer(scale, scale) + 1e-8 * np.eye(len(scale))
    step[free] = -np.linalg.solve(scaled, gradient[free] / scale) / scale
    held = (ratios == 0) & (step < 0)
    return _newton_step(ratios, gradient, curvature, free & ~held) if held.any() else step
