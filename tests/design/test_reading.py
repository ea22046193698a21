import pytest

from earmark.base import EarmarkError
from earmark.design import StudyFileError, load_study, parse_study
from earmark.design.templating import template_folder, template_names, write_template
from earmark.design.vocabulary import label_text

GOOD = """\
name: pilot
participants_per_cell: 2
between:
  visualization: [waveform, none]
soundscapes: {per_cell: 2}
steps:
  - consent: Do you agree?
  - annotate:
      proximity: true
"""


def parse(text, **files):
    return parse_study({"study.yaml": text} | {f"{k}.yaml": v for k, v in files.items()})


def test_the_seeing_sound_template_is_the_papers_design():
    study = load_study(template_folder("seeing-sound"))
    assert (len(study.cells()), study.places, len(study.stimulus_cells())) == (18, 540, 6)
    assert study.soundscapes.per_cell == 10


@pytest.mark.parametrize("name", template_names())
def test_a_template_is_named_as_itself_and_never_overwrites(name, tmp_path):
    write_template(name, tmp_path)
    assert load_study(tmp_path).name == name
    with pytest.raises(EarmarkError, match="already has"):
        write_template(name, tmp_path)


@pytest.mark.parametrize(
    ("old", "new", "line", "field", "says"),
    [
        (
            "participants_per_cell",
            "particpants_per_cell",
            2,
            "particpants_per_cell",
            "Did you mean",
        ),
        ("cell: 2\n", "cell: many\n", 2, "participants_per_cell", "integer"),
        ("cell: 2\n", "cell: 0\n", 2, "participants_per_cell", "greater than or equal to 1"),
        ("cell: 2\n", "cell: 90000\n", 2, "participants_per_cell", "limit is 100000"),
        ("waveform,", "wavform,", 4, "between.visualization[1]", "'waveform', 'spectrogram'"),
        ("waveform,", "none,", 4, "between.visualization[2]", "name of its own"),
        ("visualization", "visualisation", 4, "between.visualisation", "mean 'visualization'"),
        ("per_cell: 2}", "per_cel: 2}", 5, "soundscapes.per_cel", "mean 'per_cell'"),
        ("per_cell: 2}", "snr: [gauss, 1]}", 5, "soundscapes.snr", "uniform"),
        ("visualization", "people", 4, "between.people", "column of this name"),
        ("- consent", "- consnet", 7, "steps[1].consnet", "Allowed: consent, instructions"),
        ("Do you agree?", "consent.md", 7, "steps[1].consent", "no file 'consent.md'"),
        ("Do you agree?", "../secret.md", 7, "steps[1].consent", "inside the study's folder"),
        ("proximity", "proximty", 9, "steps[2].annotate.proximty", "Allowed: when, order"),
        ("      proximity", "    proximity", 9, "steps[2].proximity", "indent this"),
        ("proximity: true", "order: latin", 9, "steps[2].annotate.order", "balanced-latin-square"),
        ("name: pilot", "name: my pilot", 1, "name", "part of the link"),
        ("name: pilot\n", "", 1, "name", "required"),
        ("name: pilot", "name: a\nname: b", 2, "", "given twice"),
        ("  visualization", "\tvisualization", 4, "", "not tabs"),
        ("name: pilot", "name:\xa0pilot", 2, "", "no-break space"),
        ("name: pilot", "name: a\nstrings: {nope: x}", 2, "strings.nope", "earmark strings"),
    ],
)
def test_a_fault_is_named_with_its_line_field_and_what_is_allowed(old, new, line, field, says):
    with pytest.raises(StudyFileError) as refusal:
        parse(GOOD.replace(old, new))
    (problem,) = refusal.value.problems
    assert (problem.line, problem.field) == (line, field)
    assert says in problem.message


def test_a_fault_in_a_questionnaire_names_that_file():
    questions = "- {id: a, type: text, text: A}\n- {id: b, type: lickert, text: B}\n"
    with pytest.raises(StudyFileError, match=r"q\.yaml, line 2, \[2\]\.type: .*'likert'"):
        parse(GOOD + "  - questionnaire: q.yaml\n", q=questions)


def test_values_keep_the_spelling_they_were_given():
    options = "[yes, no, 1.10, 007, 1:30, off]"
    step = f"  - questionnaire: [{{id: a, type: single, text: 12, options: {options}}}]\n"
    (question,) = parse(GOOD + step).steps[-1].questions
    assert (question.text, question.options) == ("12", ["yes", "no", "1.10", "007", "1:30", "off"])


def test_letter_case_and_windows_files_change_nothing(tmp_path):
    typed = GOOD.replace("participants_per_cell", "Participants per cell").replace("true", "Yes")
    typed = typed.replace("visualization: [waveform", "Visualization: [Waveform")
    typed = typed.replace("- annotate", "- Annotate").replace("\n", "\r\n")
    (tmp_path / "mine.yml").write_bytes(typed.encode("utf-8-sig"))
    study, clean = load_study(tmp_path / "mine.yml"), parse(GOOD)
    assert (study.between, study.places, study.steps) == (clean.between, clean.places, clean.steps)


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("a: " + "[" * 30 + "]" * 30, "nested deeper"),
        ("a: " + "[" * 100_000, "nest"),
        ("a: &a [*a]", "nested deeper"),
        (
            "a0: &a0 [x]\n"
            + "".join(f"a{n}: &a{n} [{f'*a{n - 1}, ' * 9}]\n" for n in range(1, 12)),
            "more values",
        ),
        ("#" * 300_000, "over the limit"),
        ("", "required"),
        ("- a list", "key: value"),
    ],
    ids=["deep", "very deep", "cycle", "aliases", "large", "empty", "list"],
)
def test_files_past_a_limit_are_refused(text, says):
    with pytest.raises(EarmarkError, match=says):
        parse(text)


@pytest.mark.parametrize(
    "label, text",
    [("car_horn", "Car horn"), ("keysDrop", "Keys drop"), ("TV", "TV"), ("McCoy", "McCoy")],
)
def test_a_folders_name_is_shown_as_words(label, text):
    assert label_text(label) == text
