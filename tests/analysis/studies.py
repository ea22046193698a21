"""Simulated studies whose effects are known by construction."""

from itertools import product

import numpy as np
import pandas as pd

from earmark.analysis import Dataset, StudyInfo

LABELS = ["dog", "horn", "siren", "speech"]


def simulate(
    seed=0, *, between=None, within=None, stimulus_factors=(), per_cell=8, scenes=6, effects=None,
    labels=LABELS,
):  # fmt: skip
    """People and scenes differ at random; `effects` adds log-odds of detection to (factor, level).

    Each combination of stimulus factors has `scenes` scenes, which a person meets once in each
    combination of the other within factors.
    """
    rng = np.random.default_rng(seed)
    between, within, effects = between or {}, within or {}, effects or {}
    factors = between | within

    def cells(names):
        return [dict(zip(names, c, strict=True)) for c in product(*(factors[n] for n in names))]

    stimuli, events, truth = [], [], {}
    for cell in cells(list(stimulus_factors)):
        for _ in range(scenes):
            name, ease = f"s{len(stimuli):03}", rng.normal(0, 0.6)
            stimuli.append({"stimulus": name, "duration": 10.0, **cell})
            truth[name] = []
            for label in rng.permutation(labels)[:3]:
                onset, level = rng.uniform(0.5, 6), rng.normal(3, 4)
                event = {"onset": onset, "offset": onset + rng.uniform(1, 3), "label": str(label)}
                events.append({"stimulus": name, **event, "eslr_f": level, "eslr_l": level})
                truth[name].append((event, level, ease))
    people, trials, regions = [], [], []
    for cell in cells(list(between)):
        for _ in range(per_cell):
            person, skill, bias = f"p{len(people):03}", rng.normal(0, 0.6), rng.normal(0, 1)
            people.append({"participant": person, **cell})
            met = [
                (stimulus, levels)
                for levels in cells(list(within))
                for stimulus in stimuli
                if all(stimulus[name] == (cell | levels)[name] for name in stimulus_factors)
            ]
            for position, index in enumerate(rng.permutation(len(met)), 1):
                stimulus, levels = met[index]
                key = {
                    "participant": person,
                    "stimulus": stimulus["stimulus"],
                    "position": position,
                }
                trials.append({**key, "seconds": rng.lognormal(4 + skill / 3, 0.3), **levels})
                planted = sum(effects.get(item, 0) for item in (cell | levels).items())
                for event, level, ease in truth[stimulus["stimulus"]]:
                    if rng.logistic() < 0.6 + skill + ease + 0.15 * level + planted:
                        early, late = rng.uniform(-0.25, 0.25, 2)
                        near = rng.logistic() < 0.4 * (level - 3) + bias
                        regions.append(
                            key
                            | {"onset": event["onset"] + early, "offset": event["offset"] + late}
                            | {"label": event["label"], "proximity": "near" if near else "far"}
                        )
    info = StudyInfo(
        "simulated", between=between, within=within, stimulus_factors=list(stimulus_factors),
        labels=list(labels), participants_per_cell=per_cell, simulated=True, synthetic=True,
    )  # fmt: skip
    tables = {"stimuli": stimuli, "events": events, "participants": people, "trials": trials}
    tables["annotations"] = regions
    return Dataset(info, **{name: pd.DataFrame(rows) for name, rows in tables.items()})
