from collections import defaultdict
from typing import Any

import numpy as np

from earmark.analysis.box_scores import has_boxes
from earmark.analysis.stats import need
from earmark.base.wording import words
from earmark.report import listening
from earmark.report.box_panels import box_panels
from earmark.report.charts import colour
from earmark.report.parts import Section, Study, Text


def build(study: Study) -> Section:
    data, section = study.data, Section("scenes", "Scenes")
    with section.part():
        names = listening.scenes(data)
        need(names, "No completed participant has an annotation trial.")
        if (total := data.analysed["stimulus"].nunique()) > len(names):
            section.text(f"These are {len(names)} of the {total:,} scenes, evenly spread.")
        section.text("The sound is a reduced copy, for checking answers by ear.")
        code = {label: index for index, label in enumerate(data.labels)}
        marks: dict[Any, list[Any]] = defaultdict(list)
        for table, key in ((data.events, "stimulus"), (data.regions, "trial")):
            own = table[table["stimulus"].isin(names)][[key, "onset", "offset", "label"]].round(3)
            for owner, onset, offset, label in own.to_numpy().tolist():
                marks[owner].append([onset, offset, code[label]])
        varying = [name for name in data.info.factors if name not in data.info.stimulus_factors]
        trials = data.analysed[data.analysed["stimulus"].isin(names)].sort_values(
            [*varying, "participant"]
        )
        answers = defaultdict(list)
        for trial, scene, person, *levels in trials[
            ["stimulus", "participant", *varying]
        ].itertuples():
            offer = int(data.offers.number[trial])
            answers[scene].append([person, ", ".join(levels), marks[trial], offer, trial])
        about = data.stimuli.set_index("stimulus").fillna({"duration": 0})
        scenes = [
            {
                "name": name,
                "levels": ", ".join(str(about.at[name, f]) for f in data.info.stimulus_factors),
                "duration": about.at[name, "duration"],
                "truth": marks[name] if name in data.with_truth else None,
                "answers": answers[name],
            }
            for name in names
        ]
        labels = [[words(label), colour(index)] for label, index in code.items()]
        unasked = [np.flatnonzero(~asks).tolist() for asks in data.offers.asks]
        if any(unasked):
            section.text("A class has a line only for each person who was offered it.")
        content: dict[str, Any] = {"scenes": scenes, "labels": labels, "unasked": unasked}
        content["panels"] = box_panels(data, names) if has_boxes(data) else {}
        section.blocks.append(Text("player", content))
    return section
