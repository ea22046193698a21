"""Numbers and names as the report says them."""

import math
from collections.abc import Iterable

UNDEFINED = "–"


def number(value: float, digits: int = 3) -> str:
    if not math.isfinite(value):
        return UNDEFINED
    return f"{round(value, digits) + 0:,.{digits}f}".replace("-", "−")


def percent(share: float) -> str:
    return f"{100 * share:.1f}%" if math.isfinite(share) else UNDEFINED


def bare_p(p: float) -> str:
    return "< 0.001" if p < 0.001 else number(p)


def p_value(p: float) -> str:
    if math.isnan(p):
        return "no test possible"
    return "p < 0.001" if p < 0.001 else f"p = {number(p)}"


def interval(low: float, high: float, digits: int = 3) -> str:
    if not (math.isfinite(low) and math.isfinite(high)):
        return "too little data for an interval"
    return f"95% CI {number(low, digits)} to {number(high, digits)}"


def count(n: float, one: str, many: str = "") -> str:
    return f"{int(n):,} {one if n == 1 else many or one + 's'}"


def listed(items: Iterable[str], joint: str = "and") -> str:
    *first, last = list(items) or [""]
    return f"{', '.join(first)} {joint} {last}" if first else last
