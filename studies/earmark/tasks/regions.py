"""What the tasks whose answer is a list of regions share."""

from collections.abc import Callable

from earmark.analysis.segments import segment_f
from earmark.tasks.base import Answer, Json, Task, TaskType, Trial

# A browser rounds times, and its idea of a duration differs a little from ours.
END_SLACK = 0.05


class RegionTask[Settings: Task, Given: Answer](TaskType[Settings, Given]):
    def score(self, trial: Trial[Settings], answer: Json) -> float | None:
        return segment_f(_spans(trial.truth), _spans(answer["regions"]))

    def score_by(
        self, trial: Trial[Settings], answer: Json, class_of: Callable[[str], str]
    ) -> float | None:
        truth, given = (
            [(onset, offset, class_of(label)) for onset, offset, label in _spans(regions)]
            for regions in (trial.truth, answer["regions"])
        )
        return segment_f(truth, given)

    def rows(self, trial: Trial[Settings], answer: Json) -> dict[str, list[Json]]:
        return {"annotations": answer["regions"]}

    def regions(self, answer: Json) -> list[Json]:
        return list(answer["regions"])

    def describe(self, trial: Trial[Settings], answer: Json) -> str:
        return ""


def _spans(regions: list[Json]) -> list[tuple[float, float, str]]:
    return [(region["onset"], region["offset"], region["label"]) for region in regions]
