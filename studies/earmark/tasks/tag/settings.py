"""The settings of the `tag` step."""

from typing import Annotated, Literal

from earmark.design.section import Keyword
from earmark.tasks.clips import ClipSettings

CONFIDENCE_POINTS = 5


class TagSettings(ClipSettings):
    kind = "tag"
    has_feedback = True

    ask: Annotated[Literal["all-at-once", "one-at-a-time", "exactly-one"], Keyword] = "all-at-once"
    not_sure: bool = False
    confidence: bool = False

    @property
    def picks_labels(self) -> bool:
        return self.ask != "one-at-a-time"
