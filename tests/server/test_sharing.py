import pytest

from earmark.collect import shared_generation
from earmark.jobs.models import Job
from earmark.storage import files
from tests.collect.conftest import build

SEARCH = """
seed: 3
within: {interface: [interactive], task: [knock, phone]}
soundscapes:
  {per_cell: 1, duration: 40, events_per_class: 3, labels: [knock, phone], max_polyphony: 1,
   sample_rate: 16000}
"""
SCENES = "seed: 3\nsoundscapes: {per_cell: 5, duration: 3, sample_rate: 8000, event_count: 2}"


def contents(study):
    stored = {
        name.removeprefix(study.prefix): files.local_file(name).stat().st_size
        for name in files.names(study.prefix)
        if "/." not in name
    }
    return stored, list(study.stimuli.order_by("key").values(*shared_generation.FIELDS))


@pytest.mark.parametrize(
    "steps, design",
    [("[volume, search]", SEARCH), ("[volume, practice, annotate]", SCENES)],
    ids=["search", "annotate"],
)
def test_a_study_made_in_parts_is_the_study_made_whole(db, monkeypatch, steps, design):
    whole = build(steps, extra=design, name="whole")
    monkeypatch.setattr(shared_generation, "is_worthwhile", lambda design: True)
    monkeypatch.setattr(shared_generation, "PART_SECONDS", 6)
    stored, rows = contents(build(steps, extra=design, name="parts"))
    assert stored == contents(whole)[0]
    assert rows == contents(whole)[1]
    assert Job.objects.filter(state="done").count() > 1
