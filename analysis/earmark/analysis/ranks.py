"""Two-sample rank tests, each with the rank-biserial correlation and its 95% interval."""

from typing import Any

import numpy as np
import scipy
from numpy.typing import ArrayLike

from earmark.analysis.stats import Z95, Floats

MAX_EXACT = 50


def signed_rank(a: ArrayLike, b: ArrayLike) -> dict[str, Any]:
    """Wilcoxon's test of pairs. Zero differences are dropped and tied ones share a mean rank."""
    # 0.3 - 0.1 and 0.4 - 0.2 are a tie, which floats would break.
    differences = np.round(np.asarray(a, dtype=float) - np.asarray(b, dtype=float), 10)
    differences = differences[~np.isnan(differences)]
    signed = differences[differences != 0]
    result = _blank("Wilcoxon signed-rank", len(differences), np.abs(signed))
    result["zeros"] = len(differences) - len(signed)
    if len(differences):
        result["difference"] = float(np.median(differences))
    if len(differences) < 2 or not len(signed):
        return result
    ranks = scipy.stats.rankdata(np.abs(signed))
    effect = float(ranks @ np.sign(signed) / ranks.sum())
    variance = 4 * _dominance(signed, -signed).var() / max(len(signed) - 1, 1)
    above = ranks[signed > 0].sum()
    if result["ties"] and len(ranks) <= MAX_EXACT:
        p = _exact_p(ranks, above, slice(None))
    else:
        p = scipy.stats.wilcoxon(signed).pvalue
    return result | _outcome(min(above, ranks.sum() - above), p, effect, variance, len(signed))


def rank_sum(a: ArrayLike, b: ArrayLike) -> dict[str, Any]:
    """Mann and Whitney's test of two groups. Tied values share a mean rank."""
    x, y = (np.round(v[~np.isnan(v)], 10) for v in (np.asarray(a, float), np.asarray(b, float)))
    both = np.concatenate([x, y])
    result = _blank("Mann-Whitney", len(both), both)
    if min(len(x), len(y)) < 2:
        return result
    result["difference"] = float(np.median(x) - np.median(y))
    if np.ptp(both) == 0:
        return result
    over, under = _dominance(x, y), _dominance(y, x)
    variance = over.var(ddof=1) / len(x) + under.var(ddof=1) / len(y)
    statistic, p = scipy.stats.mannwhitneyu(x, y)
    if result["ties"] and len(both) <= MAX_EXACT:
        ranks = scipy.stats.rankdata(both)
        p = _exact_p(ranks, ranks[: len(x)].sum(), slice(len(x), len(x) + 1))
    return result | _outcome(statistic, p, float(over.mean()), variance, min(len(x), len(y)))


def _exact_p(ranks: Floats, observed: float, sizes: slice) -> float:
    """Over every subset of the ranks of these sizes. With ties, SciPy only approximates this."""
    doubled = np.round(2 * ranks).astype(int)
    ways = np.zeros((len(ranks) + 1, doubled.sum() + 1))
    ways[0, 0] = 1
    for rank in doubled:
        ways[1:, rank:] += ways[:-1, :-rank].copy()
    totals = np.arange(ways.shape[1])
    chance = ways[sizes].sum(axis=0) / ways[sizes].sum()
    middle = chance @ totals
    return min(
        1.0, float(chance[np.abs(totals - middle) >= abs(2 * observed - middle) - 1e-6].sum())
    )


def _blank(test: str, n: int, ranked: Floats) -> dict[str, Any]:
    counts = np.unique(ranked, return_counts=True)[1]
    unknown = dict.fromkeys(["difference", "effect", "low", "high", "statistic", "p"], np.nan)
    return {"test": test, "n": n, "zeros": 0, "ties": int(counts[counts > 1].sum()), **unknown}


def _dominance(x: Floats, y: Floats) -> Floats:
    """For each x, the share of y below it less the share above it."""
    y = np.sort(y)
    return (np.searchsorted(y, x, "left") + np.searchsorted(y, x, "right")) / len(y) - 1


def _outcome(
    statistic: float, p: float, effect: float, variance: float, smallest: int
) -> dict[str, float]:
    # Wilson's interval at the effective sample size stays in [-1, 1] and keeps a width at its ends.
    n = (1 - effect**2) / variance if variance > 1e-12 and abs(effect) < 1 else smallest
    k = Z95**2 / n
    if (effect**2 > k) != (p < 0.05):
        # The interval would contradict the test, so it takes the sample size that the test implies.
        k = (Z95 * effect / max(scipy.stats.norm.isf(p / 2), 1e-3)) ** 2
    half = np.sqrt(k * (1 - effect**2) + k**2)
    return {
        "statistic": float(statistic),
        "p": float(p),
        "effect": effect,
        "low": float((effect - half) / (1 + k)),
        "high": float((effect + half) / (1 + k)),
    }
