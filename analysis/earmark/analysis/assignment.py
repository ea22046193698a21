"""The best one-to-one matching. A participant's request calls this, so it does without SciPy."""

import heapq
import math
from collections import defaultdict
from collections.abc import Mapping

Pair = tuple[int, int]


def best_pairs(gains: Mapping[Pair, float]) -> list[Pair]:
    """The (row, column) pairs with the greatest total gain that use no row or column twice.

    It is the Hungarian method, by shortest paths over the given pairs alone. Numbers start at 0.
    """
    costs: dict[int, dict[int, float]] = defaultdict(dict)
    for (row, column), gain in gains.items():
        # A negative column, the row's own, stands for leaving it unmatched.
        costs[row] |= {column: -gain, -1 - row: 0.0}
    row_of: dict[int, int] = {}
    prices: dict[int, float] = defaultdict(float)
    for row in costs:
        _add_row(row, costs, row_of, prices)
    return sorted((row, column) for column, row in row_of.items() if column >= 0)


def _add_row(
    new: int, costs: dict[int, dict[int, float]], row_of: dict[int, int], prices: dict[int, float]
) -> None:
    """Give a row the column that costs least, counting the rows that must then move along."""
    distances = {column: cost + prices[column] for column, cost in costs[new].items()}
    waiting = sorted((distance, column) for column, distance in distances.items())
    settled: set[int] = set()
    came_from: dict[int, int] = {}
    while True:
        distance, column = heapq.heappop(waiting)
        if column in settled:
            continue
        settled.add(column)
        if column not in row_of:
            break
        options = costs[row_of[column]]
        for other, cost in options.items():
            further = distance + cost + prices[other] - options[column] - prices[column]
            if other not in settled and further < distances.get(other, math.inf):
                distances[other], came_from[other] = further, column
                heapq.heappush(waiting, (further, other))
    for reached in settled:
        prices[reached] += distance - distances[reached]
    while column in came_from:
        row_of[column] = row_of[came_from[column]]
        column = came_from[column]
    row_of[column] = new
