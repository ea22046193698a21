"""Turn scores into chances, given how the search has gone so far."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from earmark.search.spans import Answer, discoveries
from earmark.search.spectra import Floats

WEIGHTS = np.array([-1.68, 3.69, 0.16, 1.24, 0.14, -0.58, 6.42, -0.63, -0.09])
"""Of a logistic model of `evidence`, as fitted by benchmarks/search_calibration.py."""
_MEMORY = 0.9


def evidence(scores: Floats, answers: Sequence[Answer]) -> NDArray[np.float64]:
    """A row for each of the descending `scores`."""
    new = discoveries(answers)
    recency = _MEMORY ** np.arange(len(new))[::-1]
    # The prior share of hits fades, so that a long run of misses ends any hope.
    hit_rate = (recency @ (new > 0) + 5 / (10 + misses_in_a_row(new))) / (recency.sum() + 1)
    behind_best = scores - scores[:1]
    columns = [
        1,
        scores,
        behind_best,
        1 / np.sqrt(1 + new.sum()),
        np.log(hit_rate),
        np.log1p(np.arange(len(scores))),
        behind_best * hit_rate,
        np.log1p(misses_in_a_row(new)),
        np.log1p((new == 0).sum()),
    ]
    return np.column_stack(np.broadcast_arrays(*map(np.asarray, columns)))


def confidences(scores: Floats, answers: Sequence[Answer]) -> Floats:
    return np.asarray(1 / (1 + np.exp(-evidence(scores, answers) @ WEIGHTS)), np.float32)


def misses_in_a_row(new: NDArray[np.intp]) -> int:
    return len(new) - len(np.trim_zeros(new, "b"))
