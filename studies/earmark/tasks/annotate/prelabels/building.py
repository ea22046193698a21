"""Makes every condition's pre-labels when the study is built, so that they never change."""

from collections.abc import Sequence
from pathlib import Path

from earmark.analysis.prelabel_errors import FALSE_ALARM, MISS, error_of, overlap
from earmark.analysis.segments import asked_truth
from earmark.base import EarmarkError, Json
from earmark.design import StudyFile
from earmark.design.vocabulary import label_text
from earmark.tasks.annotate.prelabels.planting import Scene, plant, shortfalls
from earmark.tasks.annotate.prelabels.reading import read_prelabels
from earmark.tasks.annotate.prelabels.sets import PrelabelSet, condition_of, write_sets
from earmark.tasks.annotate.prelabels.settings import Prelabels
from earmark.tasks.annotate.settings import AnnotateSettings
from earmark.tasks.base import Stimulus

# Half of what an answer may hold, which leaves room to add to them.
MOST_PRELABELS = 1000


def build_prelabels(
    design: StudyFile, stimuli: Sequence[Stimulus], about: Json, folder: Path
) -> None:
    variants = [settings for settings in design.variants("annotate") if settings.prelabels]
    conditions = {str(condition_of(settings)): settings for settings in variants}
    builder = _Builder(design, stimuli, about)
    made = [(condition_of(own), builder.sets_of(own)) for own in conditions.values()]
    for stimulus in stimuli:
        # A check has none, or it could be passed without listening.
        sets = [
            (condition, PrelabelSet() if stimulus.role == "check" else own[stimulus.key])
            for condition, own in made
        ]
        if (count := max(len(own.regions) for _, own in sets)) > MOST_PRELABELS:
            raise EarmarkError(
                f"{stimulus.key} has {count} pre-labels, and the limit is {MOST_PRELABELS}. "
                "Raise `min_confidence`, or cut the recording shorter."
            )
        write_sets(folder, stimulus.key, sets)
    about["has_prelabels"] = True
    about["warnings"] = list(dict.fromkeys([*about.get("warnings", ()), *builder.notes]))


class _Builder:
    def __init__(self, design: StudyFile, stimuli: Sequence[Stimulus], about: Json) -> None:
        self.design, self.stimuli, self.has_truth = design, stimuli, about["has_truth"]
        self.labels = {label: label_text(label) for label in about["labels"]}
        self.labels |= design.labels
        self.notes: list[str] = []

    def sets_of(self, settings: AnnotateSettings) -> dict[str, PrelabelSet]:
        assert settings.prelabels
        asked = self.design.asked_labels(settings, list(self.labels))
        make = self._from_file if settings.prelabels.file else self._from_truth
        return make(settings.prelabels, asked)

    def _from_truth(self, source: Prelabels, asked: list[str]) -> dict[str, PrelabelSet]:
        if not self.has_truth:
            raise EarmarkError("These recordings have no truth, so `prelabels` needs a `file`.")
        sets: dict[str, PrelabelSet] = {}
        for role in ("main", "practice"):
            scenes = {
                stimulus.key: Scene(stimulus.duration, asked_truth(stimulus.events, asked))
                for stimulus in self.stimuli
                if stimulus.role == role
            }
            sets |= (planted := plant(scenes, source, f"{self.design.seed} {role}"))
            if role == "main":
                self.notes += shortfalls(planted.values(), source)
        return sets

    def _from_file(self, source: Prelabels, asked: list[str]) -> dict[str, PrelabelSet]:
        regions, notes = read_prelabels(self.design, source, self.stimuli, self.labels)
        self.notes += notes
        sets = {}
        for stimulus in self.stimuli:
            truth = asked_truth(stimulus.events, asked) if self.has_truth else None
            sets[stimulus.key] = _compared(asked_truth(regions[stimulus.key], asked), truth)
        return sets


def _compared(regions: list[Json], truth: list[Json] | None) -> PrelabelSet:
    """With the file's own errors: regions that overlap no event of their class, and the reverse."""
    own = PrelabelSet()
    for region in regions:
        is_false = truth is not None and all(overlap(region, event) <= 0 for event in truth)
        own.add(region, FALSE_ALARM if is_false else "")
    own.errors += [
        error_of(MISS, None, event)
        for event in truth or ()
        if event["offset"] > event["onset"] and all(overlap(r, event) <= 0 for r in regions)
    ]
    return own.numbered()
