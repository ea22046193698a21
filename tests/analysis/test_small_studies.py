"""With few people or scenes, a test keeps its level and an interval its coverage."""

from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from earmark.analysis import StudyInfo, agreement, learning
from earmark.analysis.stats import Unsupported
from tests.analysis.studies import simulate


def test_learning_is_not_found_in_the_few_trials_that_the_terms_leave():
    rng, p_values = np.random.default_rng(0), []
    person, position = np.indices((5, 2)).reshape(2, -1)
    for _ in range(200):
        scene = rng.permuted(np.tile(np.arange(4), (5, 1)), axis=1)[:, :2].ravel()
        trials = pd.DataFrame({"participant": person, "stimulus": scene, "position": position})
        with suppress(Unsupported):
            found = learning.trend(trials.assign(y=rng.normal(size=10)), "y", StudyInfo("few"))
            p_values.append(found["p"])
    assert len(p_values) > 100 and np.mean(np.less(p_values, 0.05)) < 0.07


@pytest.mark.parametrize("scenes", [2, 4])
def test_the_interval_of_alpha_covers_the_alpha_of_all_scenes(scenes):
    data = simulate(per_cell=4, scenes=60 * scenes)
    whole = agreement.event_agreement(data).at[0, "alpha"]
    groups = (data.stimuli.index // scenes).astype(str)
    info = replace(data.info, within={"group": list(groups.unique())}, stimulus_factors=["group"])
    trials = data.trials.assign(
        group=data.trials["stimulus"].map(dict(zip(data.stimuli["stimulus"], groups, strict=True)))
    )
    parts = agreement.event_agreement(data.replace(info, trials=trials)).iloc[:-1]
    assert set(parts["scenes"]) == {scenes}
    assert ((parts["low"] <= whole) & (whole <= parts["high"])).mean() >= 0.85
    assert (parts["high"] - parts["low"]).median() < 2.4 / (scenes - 1)
