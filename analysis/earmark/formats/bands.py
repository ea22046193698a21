"""A region's band of frequencies, as the tables of other programs give it."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from earmark.formats.regions import BAND, bad_band
from earmark.formats.tables import column_key, fault, numbers

WHOLE_SPECTRUM = (0.0, 22050.0)
"""Raven needs a band for every selection, so this stands for none."""

# A selection made on Raven's waveform runs from 0 to half the sample rate.
_HALF_RATES = (22050, 24000, 44100, 48000, 96000, 125000, 128000, 192000, 250000)


def _spellings(*ends: str) -> list[str]:
    forms = ("{} freq", "{} frequency", "freq {}", "frequency {}", "f {}", "{} f")
    names = [form.format(end) for end in ends for form in forms]
    with_units = [f"{name} {unit}" for name in (*ends, *names) for unit in ("hz", "khz")]
    return with_units + names


BAND_HEADINGS = {
    "low_hz": _spellings("low", "min", "bottom", "lower"),
    "high_hz": _spellings("high", "max", "top", "upper"),
}
# warbleR gives kilohertz without saying so, and so does Kaleidoscope.
_OF_WARBLER = ("bottomfreq", "topfreq")


def with_bands(table: pd.DataFrame, written: dict[str, str], notes: list[str]) -> pd.DataFrame:
    """Bands as checked hertz, NaN where a region has none; without the columns if none has one.

    `written` has the heading that each column had in the file.
    """
    plain = table.drop(columns=BAND, errors="ignore")
    if not set(BAND) <= set(table.columns):
        return plain
    marked = table["onset"].notna().to_numpy()
    low, high = np.full((2, len(table)), np.nan)
    low[marked], high[marked] = (_hertz(table[marked], name, written) for name in BAND)
    if (wrong := (low < 0) | (high < low)).any():
        at = int(wrong.argmax())
        raise fault(table, table.index[wrong][0], bad_band(low[at], high[at]))
    if (np.isnan(low) != np.isnan(high)).any():
        notes.append("Regions with only one of their two frequencies were read as having no band.")
    whole = (low == 0) & np.isin(high, _HALF_RATES)
    banded = (low < high) & ~whole
    if not banded.any():
        return plain
    if whole.any():
        notes.append("Regions that span the whole spectrum were read as having no band.")
    low, high = (np.where(banded, hertz.round(6), np.nan) for hertz in (low, high))
    return table.assign(low_hz=low, high_hz=high)


def _hertz(table: pd.DataFrame, name: str, written: dict[str, str]) -> NDArray[np.float64]:
    """A unit that is typed in a cell overrules the column's."""
    parts = table[name].str.extract(r"(?is)^(.*?)\s*(k?hz)?$")
    unit = (
        parts[1]
        .fillna("")
        .str.lower()
        .map({"hz": 1, "khz": 1000})
        .fillna(_hertz_a_unit(name, written))
    )
    return numbers(table.assign(**{name: parts[0]}), name) * unit.to_numpy(float)


def _hertz_a_unit(name: str, written: dict[str, str]) -> int:
    heading = column_key(written.get(name, name))
    of_kaleidoscope = column_key(written.get("stimulus", "")) == "infile"
    in_kilohertz = heading.endswith("khz") or heading in _OF_WARBLER
    return 1000 if in_kilohertz or (of_kaleidoscope and not heading.endswith("hz")) else 1
