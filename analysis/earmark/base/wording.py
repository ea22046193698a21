"""How pages, reports and commands write a name, a time and a score."""

from collections.abc import Iterable

ABBREVIATIONS = {"snr": "SNR"}


def words(name: object) -> str:
    """A factor's or a status's name, as it reads inside a sentence."""
    return " ".join(ABBREVIATIONS.get(word, word) for word in str(name).split("_"))


def few(names: Iterable[object], limit: int = 12) -> str:
    """The first of some names, and how many more there are."""
    texts = list(map(str, names))
    more = f" and {len(texts) - limit} more" if len(texts) > limit else ""
    return ", ".join(texts[:limit]) + more


def duration(seconds: float | None) -> str:
    if seconds is None:
        return "–"
    minutes, rest = divmod(round(seconds), 60)
    if minutes >= 60:
        return f"{minutes // 60} h {minutes % 60} min"
    if minutes:
        return f"{minutes} min {rest} s" if rest else f"{minutes} min"
    return f"{rest} s"


def score(value: float | None) -> str:
    return "–" if value is None else f"{value:.2f}"
