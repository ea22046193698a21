"""What the people who tagged one clip say together: agreement and consensus. It needs no truth."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from earmark.analysis.agreement import by_cell, jackknife_interval
from earmark.analysis.stats import Floats, Ints, codes_of, need, ratio
from earmark.analysis.tags import NO, YES, Tags


class TagVotes(NamedTuple):
    pools: pd.DataFrame
    """A row for each clip, or for each clip in each cell."""
    labels: list[str]
    """Those that somebody gave. The rest say nothing of agreement."""
    yes: Floats
    no: Floats
    """How many people said so, by pool and label."""


def _by_group(group: Ints, values: Floats) -> Floats:
    return pd.DataFrame(values).groupby(group).sum().to_numpy(float)


def votes(tags: Tags, by: Sequence[str] = ()) -> TagVotes:
    """Of a person's answers on a label in a pool, the first yes or no counts."""
    order = np.argsort(tags.trials["position"].to_numpy(), kind="stable")
    trials, key = tags.trials.iloc[order], ["stimulus", *by]
    used = np.flatnonzero((tags.said == YES).any(axis=0))
    need(len(used), "Nobody gave any label.")
    said, pool = tags.said[np.ix_(order, used)], codes_of(trials, key)
    is_vote, voter = np.isin(said, (YES, NO)), codes_of(trials, ["participant", *key])
    if voter.max() + 1 < len(voter):
        is_vote &= pd.DataFrame(is_vote).groupby(voter).cumsum().to_numpy() == 1
    yes, no = (_by_group(pool, is_vote & (said == answer)) for answer in (YES, NO))
    pools = trials.drop_duplicates(key)[key].reset_index(drop=True)
    return TagVotes(pools, [tags.labels[code] for code in used], yes, no)


def _coincidences(own: TagVotes) -> tuple[Floats, Floats, Floats]:
    """By pool and label: the disagreeing pairs, and the yeses and noes that have a partner."""
    people = own.yes + own.no
    disagreeing = 2 * own.yes * own.no / np.maximum(people - 1, 1)
    return disagreeing, own.yes * (people > 1), own.no * (people > 1)


def _by_chance(yes: Floats, no: Floats) -> Floats:
    return 2 * yes * no / np.maximum(yes + no - 1, 1)


def _alpha(totals: Floats) -> Floats:
    """From the disagreeing pairs, then each label's yeses, then each label's noes."""
    chance = _by_chance(*np.split(totals[..., 1:], 2, axis=-1)).sum(axis=-1)
    return np.asarray(1 - ratio(totals[..., 0], chance))


def tag_agreement(tags: Tags) -> pd.DataFrame:
    """Krippendorff's alpha over all labels: a row a cell, then their mean.

    Each label has its own chance level, so that agreeing that a rare label is absent earns little.
    This is alpha with the Hamming distance between sets of labels. Where everyone gave one label,
    it is the nominal alpha of that label.
    """
    own = votes(tags, list(tags.data.info.factors))
    disagreeing, yes, no = _coincidences(own)
    totals = np.column_stack([disagreeing.sum(axis=1), yes, no])
    return by_cell(tags.data, own.pools, totals, alpha=_alpha)


def class_agreement(tags: Tags) -> pd.DataFrame:
    """Nominal alpha for each label. Pairs are of one cell, and cells are pooled."""
    own = votes(tags, list(tags.data.info.factors))
    scene = codes_of(own.pools, ["stimulus"])
    parts = np.array([_by_group(scene, part) for part in _coincidences(own)])
    disagreeing, yes, no = total = parts.sum(axis=1)
    need((yes + no).any(), "No clip was tagged by two people in one cell.")
    alpha = 1 - ratio(disagreeing, _by_chance(yes, no))
    rest = total[:, None] - parts
    shifts = 1 - ratio(rest[0], _by_chance(rest[1], rest[2])) - alpha
    judged = parts[1] + parts[2] > 0
    spans = [
        jackknife_interval(value, shift[used]) if used.any() else (np.nan, np.nan)
        for value, shift, used in zip(alpha, shifts.T, judged.T, strict=True)
    ]
    table = pd.DataFrame({"label": own.labels, "scenes": judged.sum(axis=0), "alpha": alpha})
    table[["low", "high"]] = spans
    table["raw_agreement"] = 1 - ratio(disagreeing, yes + no)
    table["yes_share"] = ratio(yes, yes + no)
    return table.dropna(subset="alpha").sort_values("alpha", kind="stable", ignore_index=True)


def consensus(tags: Tags) -> pd.DataFrame:
    """Each clip's labels that got a yes from at least half of those who said yes or no."""
    own = votes(tags)
    pool, code = np.nonzero((own.yes > 0) & (own.yes >= own.no))
    people = (own.yes + own.no)[pool, code]
    table = {
        "stimulus": own.pools["stimulus"].to_numpy()[pool],
        "label": np.array(own.labels, dtype=object)[code],
        "support": own.yes[pool, code] / people,
        "annotators": people.astype(int),
    }
    return pd.DataFrame(table).sort_values(["stimulus", "label"], ignore_index=True)
