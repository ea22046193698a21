from earmark.analysis import annotators, questionnaires, sample
from earmark.analysis.dataset import Dataset
from earmark.analysis.stats import need
from earmark.base.task_types import installed_tasks
from earmark.base.wording import words
from earmark.report.parts import Section, Study, Text
from earmark.report.wording import count, p_value


def build(study: Study) -> Section:
    data, section = study.data, Section("sample", "Sample", is_exploratory=False)
    trials = data.main_trials(None)
    section.headline = sizes = {
        "participants": len(data.people),
        "trials": len(trials),
        "annotations": len(data.regions_of(trials)),
    }
    arrived = count(len(data.participants), "person", "people")
    if len(data.people):
        everyone = len(data.people) == len(data.participants)
        who = arrived if everyone else f"Of {arrived} who arrived, {len(data.people):,}"
        marked = f"marked {count(sizes['annotations'], 'region')} in"
        did = marked if sizes["annotations"] and trials["task_type"].nunique() == 1 else "answered"
        done = "were analysed" if data.info.plan and not everyone else "completed the study"
        section.finding(f"{who} {done} and {did} {count(sizes['trials'], 'trial')}.")
    else:
        completed = study.before_exclusions and len(study.before_exclusions.people)
        nobody = "is left to analyse" if completed else "has completed the study yet"
        section.finding(f"Nobody {nobody}; {arrived} arrived.")

    for name in sorted(set(data.trials["task_type"].unique()) - set(installed_tasks())):
        section.finding(
            f"The task “{name}” is not installed, so its own sections are missing. Install its "
            "package and build the report again."
        )

    with section.part("From arrival to analysis"):
        flow = sample.flow(data)
        section.blocks.append(Text("flow", flow.to_dict("records")))
        section.table("flow", flow, "Every way out of the study, with its rule.", folded=True)
    with section.part("Balance"):
        cells = sample.balance(data)
        fewest, most = cells["analysed"].min(), cells["analysed"].max()
        spread = f"{fewest:,} to " if fewest < most else ""
        section.text(
            f"Each of the {len(cells)} cells has {spread}{count(most, 'person', 'people')}."
        )
        shown = [c for c in cells.columns if c not in ("active", "surplus") or cells[c].any()]
        caption = "People in each cell."
        section.table("balance", cells, caption, columns=shown, folded=len(cells) > 6)
        if (cells.get("planned", 0) > cells["analysed"]).any():
            short = int((cells["planned"] > cells["analysed"]).sum())
            section.finding(
                f"The sample is short of its plan in {short} of {count(len(cells), 'cell')}."
            )
    with section.part("Drop-out by condition"):
        _losses(section, study, "dropped_out", "dropout", "Drop-out", "left or withdrew")
    if (data.participants["status"].isin(["excluded", "screened_out"])).any():
        with section.part("Exclusion by condition"):
            _losses(section, study, "excluded", "exclusion", "Exclusion", "were excluded")
    with section.part("Flags"):
        _flags(section, data)
    with section.part("Demographics and questionnaires"):
        _questionnaires(section, data)
    return section


def _losses(section: Section, study: Study, way: str, name: str, noun: str, verb: str) -> None:
    left = sample.dropout(study.data, study.seed, way)
    section.table(name, left, f"People who {verb} after being given a cell, with Fisher’s test.")
    for row in left[left["p_holm"] < 0.05].drop_duplicates("factor").to_dict("records"):
        section.finding(
            f"{noun} depended on {words(row['factor'])} ({p_value(row['p_holm'])}), so the people "
            "left at its levels may differ."
        )


def _flags(section: Section, data: Dataset) -> None:
    need(len(data.people), "Nobody has completed the study.")
    people = annotators.flagged(data)
    raised = people[people.map(len) > 0].map("; ".join).reset_index(name="flags")
    section.text(
        f"Flagged for speeding, not listening or a failed check: {len(raised):,} of "
        f"{count(len(people), 'person', 'people')}. A flag alone excludes nobody."
    )
    if len(raised):
        section.table("flagged", raised, "Flagged people.", folded=len(raised) > 10)


def _questionnaires(section: Section, data: Dataset) -> None:
    asked = questionnaires.questions(data)
    need(asked, "There are no questionnaire answers.")
    kinds = [
        ("ratings", questionnaires.NUMERIC, questionnaires.rating_summary, "Ratings and numbers."),
        ("choices", questionnaires.CHOICES, questionnaires.choice_summary, "Choices."),
    ]
    for name, types, summarise, caption in kinds:
        if any(question["type"] in types for question in asked.values()):
            with section.part():
                table = summarise(data)
                table.insert(1, "text", [words(asked[q]["text"]) for q in table["question"]])
                shown = [c for c in table.columns[1:] if c != "condition" or table[c].any()]
                headings = {"text": "Question", "value": "Answer"}
                section.table(name, table, caption, headings, columns=shown, folded=len(table) > 24)
    if written := sum(question["type"] == "text" for question in asked.values()):
        section.text(
            f"Free text ({count(written, 'question')}) can identify people, so it is only in the "
            "export’s answers.csv."
        )
