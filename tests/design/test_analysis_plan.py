"""The `analysis` section: its faults, its preregistration, and the methods beside it."""

import numpy as np
import pytest
import soundfile

from earmark import soundscapes
from earmark.base import EarmarkError
from earmark.design import StudyFileError, load_study, parse_study
from earmark.design.description import info_of
from earmark.design.preregistration import preregistration
from earmark.design.study import read_resolved
from earmark.design.templating import template_folder

STUDY = """name: planned
participants_per_cell: 4
between: {visualization: [waveform, spectrogram, none]}
within: {snr: [0, 6]}
soundscapes: {per_cell: 4}
steps:
  - questionnaire:
      - {id: age, type: number, text: "Your *age*"}
      - {id: room, type: single, text: Room, options: [Quiet, Loud]}
  - each_block:
      - annotate: {proximity: true}
      - questionnaire: [{id: ease, type: likert, text: Ease}]
analysis:
"""
PLAN = {
    "outcome": "Event F",
    "contrasts": "[{compare: {visualization: [[waveform, spectrogram], none]}, at: {snr: 0}}]",
    "covariates": "[question: age, question: room, column: polyphony]",
    "exclude": "[flag: speeding, {question: room, unless: Quiet}, {question: ease, answer: 1}]",
    "smallest_effect": "0.05",
}


def text_of(**changes):
    return STUDY + "".join(f"  {key}: {value}\n" for key, value in (PLAN | changes).items())


def study(**changes):
    return parse_study({"study.yaml": text_of(**changes)})


def test_a_plan_reads_back_resolved_and_keeps_its_fingerprint():
    design = study()
    plan = info_of(design).plan
    assert info_of(read_resolved(design.resolved())).plan == plan
    assert plan.outcome == "event_f" and plan.contrasts[0].at == {"snr": ["0"]}
    assert [covariate.categories for covariate in plan.covariates] == [False, True, False]
    assert info_of(study(smallest_effect=0.06)).plan.fingerprint != plan.fingerprint


@pytest.mark.parametrize(
    ("key", "value", "message"),
    [
        ("outcome", "segment_g", ": unknown outcome 'segment_g'. Did you mean 'segment_f'?"),
        ("outcome", "time_to_80", ": unknown outcome"),
        ("contrasts", "[compare: {picture: [a, b]}]", "[1].compare.picture: unknown factor"),
        ("contrasts", "[compare: {snr: [0, 7]}]", "[1].compare.snr: unknown level '7'"),
        ("contrasts", "[compare: {snr: [0, 0]}]", "[1].compare.snr: the level '0' is given twice"),
        ("contrasts", "[compare: {snr: [0]}]", "[1].compare.snr: give two sides"),
        ("contrasts", "[{compare: {snr: [0, 6]}, at: {snr: 0}}]", "[1].at.snr: this factor is"),
        ("contrasts", "[compare: {snr: [0, 6]}, compare: {snr: [6, 0]}]", "[2]: this repeats"),
        ("covariates", "[question: agee]", "[1].question: unknown question 'agee'. Did you mean"),
        ("covariates", "[question: ease]", "[1]: ask everyone this once"),
        ("covariates", "[column: site]", "[1].column: unknown column 'site'"),
        ("covariates", "[age]", "[1]: write `question: age` or `column: age`"),
        ("exclude", "[flag: lazy]", "[1].flag: unknown flag 'lazy'"),
        ("exclude", "[flag: failed check]", "[1].flag: the `annotate` step has no `checks`"),
        ("exclude", "[{flag: speeding, score_below: 0.2}]", "[1]: give each rule one of"),
        ("exclude", "[question: age]", "[1]: a `question` goes with one of"),
        ("exclude", "[{question: room, answer: loud}]", "[1].answer: unknown answer 'loud'"),
        ("exclude", "[{question: room, below: 2}]", "[1].below: for a `single` question, use"),
        ("smallest_effect", "5", ": give a share below 1"),
    ],
)
def test_a_fault_has_its_line_and_field(key, value, message):
    with pytest.raises(StudyFileError) as error:
        study(**{key: value})
    assert f"line {14 + list(PLAN).index(key)}, analysis.{key}{message}" in str(error.value)


@pytest.mark.parametrize(
    ("analysis", "message"),
    [
        ("outcome: log_seconds, covariates: [column: metres, {column: mic, categories: true}]", ""),
        ("outcome: segment_f", "outcome: this needs a truth"),
        ("outcome: log_seconds, exclude: [score_below: 0.2]", "score_below: this needs a truth"),
        ("outcome: log_seconds, covariates: [column: meters]", "Did you mean 'metres'?"),
        ("outcome: log_seconds, covariates: [column: mic]", "'A', which is not a number. For n"),
        ("outcome: log_seconds, covariates: [column: wind]", "2.wav has no wind"),
        ("outcome: log_seconds, covariates: [{column: metres, categories: true}]", "too many"),
    ],
)
def test_a_plan_is_held_to_the_recordings(tmp_path, analysis, message):
    for number in range(4):
        soundfile.write(tmp_path / f"{number}.wav", 0.3 * np.sin(np.arange(8000)), 8000)
    rows = "file;metres;mic;wind\n0;1,5;A;1\n1;2;a;1\n2;3;B;NA\n3;4;B;2\n"
    (tmp_path / "table.csv").write_text(rows)
    text = f"""name: own
participants_per_cell: 2
between: {{visualization: [waveform, none]}}
recordings: {{folder: ., table: table.csv}}
labels: [dog]
steps: [annotate]
analysis: {{{analysis}, contrasts: [compare: {{visualization: [waveform, none]}}]}}"""
    design = parse_study({"study.yaml": text}, tmp_path)
    if not message:
        assert len(soundscapes.plan(design)["scenes"]) == 4
        return
    with pytest.raises(StudyFileError, match=r"line 7, analysis\.") as error:
        soundscapes.plan(design)
    assert message in str(error.value)


def test_the_preregistration_says_the_plan_and_keeps_text_as_text():
    design = study(hypothesis='"# <b>Pictures</b> help"')
    text = preregistration(design)
    for part in (
        info_of(design).plan.fingerprint,
        r"\# \<b\>Pictures\</b\> help",
        "1. the mean of “waveform” and “spectrogram” against “none” (visualization), where SNR is",
        "2. their answer to “Room” was not “Quiet”",
        r"the answer to “Your \*age\*”",
        "places for 12 people, 4 in each of 3 cells",
        "a difference of 0.05",
        "8 sound scenes of 10 s. The sounds were synthetic",
        "With visualization “none”, the timeline showed no picture",
        "rated each event as near, far or not sure",
    ):
        assert part in text
    with pytest.raises(EarmarkError, match="no `analysis` section"):
        preregistration(load_study(template_folder("ised")))


def test_each_task_describes_its_own_interface():
    said = info_of(load_study(template_folder("ised"))).methods
    assert "With interface “manual”, they searched by ear" in " ".join(said["Interface"])
    assert "A main trial was limited to 15 min." in said["Procedure"]
    assert "with feedback" not in " ".join(said["Procedure"])
