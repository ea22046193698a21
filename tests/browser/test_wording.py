"""Every word on a participant's screen comes from the strings that an experimenter can reword."""

import re
from pathlib import Path

from earmark.design.strings import default_strings

SOURCES = Path(__file__).resolve().parents[2] / "frontend/src"


def test_every_key_in_the_source_has_a_default():
    source = "".join(
        path.read_text() for path in SOURCES.rglob("*.ts") if not path.name.endswith(".test.ts")
    )
    used = set(re.findall(r'\btext\("(\w+)"', source))
    assert len(used) > 50
    assert used - default_strings().keys() == set()


def test_no_word_is_left_when_all_are_reworded(site, newcomer):
    strings = ", ".join(f'"{key}": "§"' for key in default_strings())
    url = site.add_study(
        "reworded",
        f"""
        name: reworded
        title: "§"
        language: ar
        participants_per_cell: 1
        soundscapes: {{sounds: builtin, labels: [bell, dog], per_cell: 1, duration: 2}}
        labels: {{bell: "§1", dog: "§2"}}
        strings: {{{strings}}}
        steps:
          - consent: "§"
          - practice
          - annotate: {{time_limit: 600}}
          - questionnaire: [{{id: a, type: slider, text: "§"}}]
        """,
    )
    person = newcomer().open(url)
    for kind in ["consent", "annotate", "feedback", "annotate", "questionnaire", "completed"]:
        person.at(kind)
        if kind == "annotate":
            person.mark(0.5, 1, "§1")
        if kind == "questionnaire":
            person.answer_anything()
        words = person.view.evaluate(
            """() => [...document.querySelectorAll("#app *:not(code)")].flatMap((element) => [
                element.title, element.ariaLabel, element.ariaValueText,
                ...[...element.childNodes].map((node) => node.nodeValue),
            ]).join(" ")"""
        )
        assert re.findall(r"[A-Za-z]{2,}", words) == []
        assert person.view.evaluate("document.dir") == "rtl"
        if kind != "completed":
            person.go_on()
