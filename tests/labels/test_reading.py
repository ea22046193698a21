"""A study's labels, from YAML and from tables."""

import json
import random

import pytest

from earmark.base import EarmarkError
from earmark.design import load_study, parse_study
from earmark.design.description import info_of
from earmark.design.study import read_resolved

START = "name: a\nparticipants_per_cell: 1\nsoundscapes: {}\n"
NESTED = """
labels:
  animals:
    - dog: {definition: "Barks, or growls.", example: sounds/dog.wav}
    - birds: [mésange, owl]
  machines:
    drill:
    saw:
  rain:
"""
HIERARCHY = {
    "dog": ["animals"],
    "mésange": ["animals", "birds"],
    "owl": ["animals", "birds"],
    "drill": ["machines"],
    "saw": ["machines"],
}


def study(labels, steps="[annotate]", **texts):
    return parse_study({"study.yaml": f"{START}steps: {steps}\n{labels}\n", **texts})


def from_table(text, setting="t.csv"):
    return study(f"labels: {setting}", **{"t.csv": text}).labels


def test_groups_definitions_and_examples_are_stored_resolved():
    design = study(NESTED)
    for labels in (design.labels, read_resolved(design.resolved()).labels):
        assert list(labels.values()) == ["Dog", "Mésange", "Owl", "Drill", "Saw", "Rain"]
        assert labels.hierarchy == HIERARCHY
        assert labels.examples == {"dog": "sounds/dog.wav"}
        assert labels.labels["dog"].definition == "Barks, or growls."


@pytest.mark.parametrize(
    ("written", "stored"),
    [
        ("[car_horn, 7, car_horn]", {"car_horn": "Car horn", "7": "7"}),
        ("{text: A message, table: 1.10}", {"text": "A message", "table": "1.10"}),
    ],
)
def test_plain_labels_are_stored_as_they_always_were(written, stored):
    assert json.loads(study(f"labels: {written}").resolved())["labels"] == stored


def test_any_hierarchy_survives_being_stored():
    rng = random.Random(0)
    names = ["text", "labels", "example", "other", "table"]
    for _ in range(30):
        paths = [rng.choices(names, k=rng.randrange(4)) for _ in range(12)]
        rows = [f"l{n},{' > '.join(path) or '-'},{'d' * (n % 2)}" for n, path in enumerate(paths)]
        table = "\n".join(["label,group,definition", *rows])
        design = study("labels: t.csv", **{"t.csv": table})
        again = read_resolved(design.resolved()).labels
        assert list(again.labels.items()) == list(design.labels.labels.items())
        assert again.hierarchy == {f"l{n}": path for n, path in enumerate(paths) if path}


@pytest.mark.parametrize(
    "table",
    [
        "label,group\ndog,animals\nmésange,animals > birds\ndrill,machines\nowl,Animals>Birds\n"
        "saw,machines\nrain,",
        "Our labels\n\nSub-group;Group;Class\n;animals;dog\nbirds;animals;mésange\n"
        "birds;animals;owl\n;machines;drill\n;machines;saw\nNA;NA;rain",
        # merged cells
        "Level 1,Level 2,Label\n,,rain\nanimals,,dog\n,birds,mésange\n,,owl\n"
        "machines,,drill\n,,saw",
        "name|parent\nanimals|\ndog|animals\nmésange|birds\nowl|birds\nbirds|animals\n"
        "drill|machines\nsaw|machines\nrain|",
        "id,label,parent_id\n1,animals,\n2,dog,1\n3,birds,1\n4,mésange,3\n5,owl,3\n6,machines,\n"
        "7,drill,6\n8,saw,6\n9,rain,",
    ],
)
def test_tables_as_people_keep_them(table):
    labels = from_table(table)
    assert labels.hierarchy == HIERARCHY
    assert set(labels) == {*HIERARCHY, "rain"}


def test_a_spreadsheet_in_the_windows_encoding(tmp_path):
    table = "Order;Family;Species code;Common name;Description;File\r\n"
    table += "Passeriformes;Paridae;gretit1;Mésange;Ti-tu, ti-tu;sounds\\tit.wav\r\n"
    (tmp_path / "birds.csv").write_bytes(table.encode("cp1252"))
    (tmp_path / "study.yaml").write_text(f"{START}steps: [annotate]\nlabels: birds.csv")
    assert load_study(tmp_path).labels.written()["Passeriformes"]["labels"]["Paridae"] == {
        "text": "Paridae",
        "labels": {
            "gretit1": {
                "text": "Mésange",
                "definition": "Ti-tu, ti-tu",
                "example": "sounds/tit.wav",
            }
        },
    }


def test_columns_can_be_named_and_groups_offered():
    table = "Art,label,Ort\nHund,x,Tiere\nBellen,y,Tiere > Hund"
    named = "{table: t.csv, label: art, groups: [Ort], offer_groups: true}"
    assert from_table(table, named).hierarchy == {
        "Hund": ["Tiere", "Hund"],
        "Bellen": ["Tiere", "Hund"],
    }
    assert list(from_table("dog\ncar horn\n")) == ["dog", "car horn"]


def test_a_task_may_name_groups():
    design = study(NESTED, "[annotate: {labels: [birds, rain, machines, owl]}]")
    assert design.asked_labels(design.task, []) == ["mésange", "owl", "rain", "drill", "saw"]
    twice = "labels: {land: {other: [a]}, sea: {other: [b]}}"
    design = study(twice, "[annotate: {labels: [sea > other]}]")
    assert design.asked_labels(design.task, []) == ["b"]
    with pytest.raises(EarmarkError, match="'other' could be 'land > other', 'sea > other'"):
        study(twice, "[annotate: {labels: [other]}]")


def test_a_fault_does_not_list_every_label():
    many = f"labels: [{', '.join(f'Sound{n}' for n in range(500))}]"
    with pytest.raises(EarmarkError, match=r"Did you mean 'Sound7'.* and 488 more") as raised:
        study(many, "[annotate: {labels: [sound7]}]").check_labels([])
    assert len(str(raised.value)) < 250


@pytest.mark.parametrize(
    ("labels", "table", "message"),
    [
        ("\n  a: [dog]\n  b: [dog]", "", "line 7, labels.b.1.: 'dog' is given twice, first in a"),
        ("{dog: {defintion: Barks}}", "", "unknown key 'defintion'. Did you mean 'definition'"),
        ("[{label: dog, definition: Barks}]", "", "write `- LABEL:`"),
        ("{pets: []}", "", "this group has no labels"),
        ("[dog, dog: [bark]]", "", "'dog' is a label and a group"),
        ("t.xlsx", "", r"name a table of them \(.csv"),
        ("none.csv", "", "there is no file 'none.csv'"),
        ("t.csv", "label,group\ndog,a\nDog,b", "line 3: 'Dog' is given twice, first on line 2"),
        ("t.csv", "label,parent\na,b\nb,a", "t.csv, line 2: 'a' is among its own parents"),
        ("t.csv", "label,definition\na,b\n,c", "t.csv, line 3: this row has no label"),
        ("t.csv", "Art,Ort\na,b", "no column 'label'.*are: Art, Ort. Name the labels' column"),
        ("{table: t.csv, groups: [Kind]}", "label,x\na,b", "there is no column 'Kind'"),
    ],
)  # fmt: skip
def test_faults_are_named(labels, table, message):
    with pytest.raises(EarmarkError, match=message):
        study(f"labels: {labels}", **{"t.csv": table})


def test_the_methods_describe_the_labels_without_listing_them():
    rows = [f"kind {n},family {n // 50} > genus {n // 10},Some words" for n in range(500)]
    design = study(
        "labels: t.csv\nbetween: {labels: {some: [family 1, genus 20], one: [kind 3]}}",
        **{"t.csv": "\n".join(["label,group,definition", *rows])},
    )
    said = " ".join(info_of(design).methods["Interface"])
    assert "“some”, only the 60 labels under family 1 and genus 20 could be given." in said
    assert "arranged in 10 groups, nested 2 deep (60 in all)" in said
    assert "each label had a definition" in said
    assert "found them by typing, through the groups" in said
