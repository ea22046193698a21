"""What the search API takes and gives."""

from typing import Literal

from pydantic import BaseModel, Field

from earmark.http.api import Body, Identifier, Seconds
from earmark.tasks.search.switches import Switches

MAX_LABELS_A_CALL = 200

Verdict = Literal["target", "other", "none"]
EXPORTS = {"audacity": "Audacity", "raven": "Raven", "csv": "CSV", "jams": "JAMS"}


class NewLabel(Body):
    key: Identifier = Field(description="Random. Sending the same key again changes nothing.")
    region: Identifier = Field(description="A suggestion's id, or a random one for a drawn region.")
    replaces: Identifier | None = Field(None, description="The region's latest key, if it has one.")
    verdict: Verdict
    onset: Seconds
    offset: Seconds
    at: Seconds = Field(0, description="Seconds of work on this search so far.")


class NewLabels(Body):
    labels: list[NewLabel] = Field(max_length=MAX_LABELS_A_CALL)


class LabelledRegion(BaseModel):
    """A region's latest label. `at` is when it was given its present verdict."""

    region: str
    key: str
    verdict: Verdict
    onset: float
    offset: float
    at: float


class Regions(BaseModel):
    regions: list[LabelledRegion]


class Labelled(Regions):
    overruled: list[str] = Field(description="Keys of labels whose `replaces` was not the latest.")


class StoredSuggestion(BaseModel):
    """Listen from `start` to `end`. If the sound is there, it is likely `onset` to `offset`."""

    id: str
    start: float
    end: float
    onset: float
    offset: float
    confidence: float | None = Field(
        description="The chance of a target, or with `ised` its relevance. Null if switched off."
    )


class Suggestions(BaseModel):
    suggestions: list[StoredSuggestion]


class SearchOutlook(BaseModel):
    """How many targets are left, most likely `low` to `high`. Null if too early or switched off."""

    remaining: float | None
    low: int | None
    high: int | None
    stop: bool


class Status(BaseModel):
    state: Literal["ready", "indexing", "failed"]
    share: float = 1
    error: str = ""


class SearchState(Regions, Suggestions):
    status: Status
    duration: float | None
    suggests: bool
    method: str
    switches: Switches
    has_example: bool
    closed: bool
    rounds: int


class SpanWanted(BaseModel):
    start: Seconds
    end: Seconds


class PeaksWanted(SpanWanted):
    count: int = Field(1000, ge=1, le=4000)


class Peaks(BaseModel):
    peaks: list[float]
