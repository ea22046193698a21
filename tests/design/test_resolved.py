"""An opened study is read from its resolved design, which no later default can change."""

import json
from pathlib import Path

import pytest

from earmark.base import EarmarkError
from earmark.collect.flow import lay_out
from earmark.collect.frozen import frozen_revision
from earmark.collect.models import Study
from earmark.design import load_study, parse_study
from earmark.design.study import read_resolved, resolve_version_1
from earmark.design.templating import template_folder
from tests.collect.conftest import Person, build

EVERYTHING = {
    "study.yaml": """
name: everything
participants_per_cell: 2
between: {snr: {wide: [normal, 3, 1], few: [choose_weighted, [0, 6], [0.25, 0.75]]}}
within:
  visualization: [Waveform, none]
  task: {z: {labels: [dog], proximity: false}, a: {prompt: Mark all}}
  interface: {bare: {aids: {zoom: false}}}
soundscapes: {per_cell: 4}
strings: {submit: Send}
recruitment: {service: prolific, reward: "2,50", minutes: 9, currency: gbp, bonus: 1}
steps:
  - consent: consent.md
  - screening: headphones
  - calibration
  - practice
  - each_block:
      - instructions: {text: Just listen., when: {visualization: none}}
      - annotate: {checks: 1}
      - questionnaire: after.yaml
""",
    "consent.md": "See.example.org",
    "after.yaml": "[{id: ease, type: likert, text: 1.10}]",
}
VERSION_1 = Path(__file__).with_name("version-1-design.json")


@pytest.mark.parametrize("template", ["seeing-sound", "ised", None])
def test_a_resolved_design_reads_back_as_it_was(template):
    design = load_study(template_folder(template)) if template else parse_study(EVERYTHING)
    again = read_resolved(design.resolved())
    assert again.resolved() == design.resolved()
    assert again.factors == design.factors and again.cells() == design.cells()
    assert (again.task, again.recruitment) == (design.task, design.recruitment)
    assert again.soundscapes == design.soundscapes


def assert_holds(now, then):
    """New settings may be added."""
    if isinstance(then, dict):
        for name in then:
            assert_holds(now[name], then[name])
    elif isinstance(then, list):
        for pair in zip(now, then, strict=True):
            assert_holds(*pair)
    else:
        assert now == then


def test_a_version_1_file_keeps_its_defaults():
    """Studies that version 1 opened are resolved when a site upgrades, however late that is."""
    assert_holds(json.loads(resolve_version_1(EVERYTHING)), json.loads(VERSION_1.read_text()))


def test_version_1_passed_over_settings_that_did_not_apply():
    text = """
name: old
participants_per_cell: 1
soundscapes: {}
between: {interface: {slow: {aids: {speed: false}}, paper: ised}, prompt: [long, short]}
within: {task: {a: {target: dog, proximity: true}}}
steps: [instructions: {text: Hello there, when: {prompt: long}}, search]
"""
    with pytest.raises(EarmarkError, match="unknown `search` setting 'aids'"):
        parse_study({"study.yaml": text})
    assert read_resolved(resolve_version_1({"study.yaml": text})).factors == {
        "interface": {"slow": {}, "paper": {"suggestions": "ised"}},
        "prompt": {"long": "long", "short": "short"},
        "task": {"a": {"target": "dog"}},
    }


def test_a_stored_cursor_keeps_its_screen():
    levels = {"task": "a", "interface": "bare"}
    blocks = [
        {"levels": levels | {"visualization": picture}, "stimuli": stimuli}
        for picture, stimuli in (("none", ["a", "b", "c"]), ("waveform", ["d", "e", "f"]))
    ]
    plan = {"cell": {"snr": "wide"}, "order": "", "blocks": blocks}
    extras = {"practice": ["p"], "check": ["c1", "c2"]}
    flow = lay_out(read_resolved(VERSION_1.read_text()), plan, 7, extras)
    assert " ".join(screen.stimulus or screen.kind for screen in flow) == (
        "consent screening calibration p p instructions a c1 b c questionnaire "
        "d e c2 f questionnaire"
    )


def test_a_built_study_is_not_read_from_its_file_again(db):
    study = build("[annotate: {proximity: true}]")
    Study.objects.update(texts={"study.yaml": "a file that a later version would refuse"})
    frozen_revision.cache_clear()
    assert Person(study).screen["proximity"]
