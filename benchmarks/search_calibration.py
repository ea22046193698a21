"""Fit the weights that turn scores into confidences, on seeds that no reported figure uses.

Run it after changing the ranking, and copy the weights into earmark/search/confidence.py.
It takes about five minutes.
"""

import tempfile
from pathlib import Path

import numpy as np
from search_tracks import KINDS, track
from sklearn.linear_model import LogisticRegression

from earmark.search import Search, listener
from earmark.search.confidence import evidence

SEED = 10
# Ending a search by what is truly left would make late suggestions look better than they are.
MISSES = 80


def observe(search, events):
    """Before each round: every candidate's evidence, and whether it is a new target."""
    unfound, misses = set(events), 0
    rounds = listener.rounds(search, events)
    while misses < MISSES:
        candidates = search._ranker.candidates(search._answers, search._heard())
        left, hits = set(unfound), []
        for time in search.index.times[candidates.ids]:
            found = listener.noticed((time - 0.5, time + 0.5), left)
            left.difference_update(found)
            hits.append(bool(found))
        yield evidence(candidates.scores, search._answers), np.array(hits, bool)
        for step in next(rounds):
            unfound.difference_update(step.found)
            misses += not step.found


def fit(observations):
    rows, hits = map(np.concatenate, zip(*observations, strict=True))
    model = LogisticRegression(C=100, fit_intercept=False, solver="newton-cholesky")
    chances = model.fit(rows, hits).predict_proba(rows)[:, 1]
    print("WEIGHTS =", model.coef_[0].round(2).tolist())
    for low, high in [(0, 0.03), (0.03, 0.1), (0.1, 0.3), (0.3, 0.5), (0.5, 0.8), (0.8, 1)]:
        mine = (chances > low) & (chances <= high)
        print(f"confidence {chances[mine].mean():6.1%}: targets {hits[mine].mean():6.1%}")


def main():
    observations = []
    for kind in KINDS:
        with tempfile.TemporaryDirectory() as folder:
            for task in track(kind, SEED, Path(folder)):
                observations += observe(Search(task.recording, task.example), task.events)
    fit(observations)


if __name__ == "__main__":
    main()
