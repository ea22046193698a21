"""What became of a trial's pre-labels. The server decides, from what it showed."""

import math

from earmark.analysis.prelabel_errors import survived
from earmark.base import EarmarkError, Json
from earmark.tasks.annotate.boxes import BAND, band_fields
from earmark.tasks.annotate.prelabels.sets import set_of
from earmark.tasks.annotate.settings import AnnotateSettings
from earmark.tasks.base import Trial

KEPT, CHANGED, NEW, DELETED = "kept", "changed", "new", "deleted"
# The most by which a browser's rounding can move each.
SLACK = {"onset": 0.00051, "offset": 0.00051, "low_hz": 0.51, "high_hz": 0.51}

AnnotateTrial = Trial[AnnotateSettings]


def shown(trial: AnnotateTrial) -> list[Json]:
    """All that the browser is told of them."""
    return [
        {name: region[name] for name in ("prelabel", "onset", "offset", "label")}
        | (_band(region, trial.stimulus.rate / 2) if trial.settings.boxes else {})
        for region in set_of(trial).regions
    ]


def _band(region: Json, highest: float) -> Json:
    """A model may give frequencies that this recording cannot hold."""
    return band_fields({name: min(region[name], highest) for name in BAND if name in region})


def with_provenance(trial: AnnotateTrial, stored: Json) -> Json:
    """Each region gains its `provenance`. In a study with no pre-labels, none has either field."""
    regions = [dict(region) for region in stored["regions"]]
    claims = [region.pop("prelabel", None) for region in regions]
    free = {prelabel["prelabel"]: prelabel for prelabel in shown(trial)}
    for number, (region, claim) in enumerate(zip(regions, claims, strict=True), 1):
        if claim is None:
            continue
        if claim not in free:
            raise EarmarkError(
                f"Region {number} is said to be pre-label {claim}, which this trial does not have "
                "or another region already is."
            )
        is_kept = _is_same(region, free.pop(claim))
        region |= {"provenance": KEPT if is_kept else CHANGED, "prelabel": claim}
    if not trial.study.about.get("has_prelabels"):
        return stored | {"regions": regions}
    for region in (region for region in regions if "provenance" not in region):
        # A script may send pre-labels back without their numbers.
        twin = next((n for n, prelabel in free.items() if _is_same(region, prelabel)), None)
        region |= {"provenance": KEPT if twin else NEW, "prelabel": twin}
        free.pop(twin, None)
    source = trial.settings.prelabels
    return stored | {"regions": regions, "prelabel_set": source.name if source else "none"}


def _is_same(region: Json, prelabel: Json) -> bool:
    """Answering a question about a region does not change it."""
    return region["label"] == prelabel["label"] and all(
        (region.get(name) is None) == (prelabel.get(name) is None)
        and abs((region.get(name) or 0) - (prelabel.get(name) or 0)) <= slack
        for name, slack in SLACK.items()
    )


def with_fates(trial: AnnotateTrial, answer: Json) -> list[Json]:
    """The pre-labels as they were shown, each with its `fate` and any `error`."""
    own = set_of(trial)
    fates = {region.get("prelabel"): region.get("provenance") for region in answer["regions"]}
    errors = {error["prelabel"]: error["error"] for error in own.errors}
    return [
        prelabel
        | ({"confidence": region["confidence"]} if "confidence" in region else {})
        | {"fate": fates.get(region["prelabel"], DELETED)}
        | {"error": errors.get(region["prelabel"], "")}
        for prelabel, region in zip(shown(trial), own.regions, strict=True)
    ]


def errors_of(trial: AnnotateTrial, answer: Json) -> list[Json]:
    source, truth = trial.settings.prelabels, trial.truth
    planted = bool(source and not source.file)
    return [
        error | {"planted": planted, "survived": survived(error, answer["regions"], truth)}
        for error in set_of(trial).errors
    ]


def columns(answer: Json) -> Json:
    return {"prelabel_set": answer["prelabel_set"]} if "prelabel_set" in answer else {}


def rows(trial: AnnotateTrial, answer: Json) -> dict[str, list[Json]]:
    """Only tables that have rows, so that other studies' exports gain none."""
    if "prelabel_set" not in answer:
        return {}
    tables = {"prelabels": with_fates(trial, answer), "prelabel_errors": errors_of(trial, answer)}
    # A column that held only None would be exported as text.
    return {
        name: [{k: math.nan if v is None else v for k, v in row.items()} for row in table]
        for name, table in tables.items()
        if table
    }


def summary(trial: AnnotateTrial, answer: Json) -> str:
    """For the console."""
    fates = [prelabel["fate"] for prelabel in with_fates(trial, answer)]
    errors = errors_of(trial, answer)
    if not (fates or errors):
        return ""
    counts = ", ".join(f"{fates.count(fate)} {fate}" for fate in (KEPT, CHANGED, DELETED))
    new = sum(region["provenance"] == NEW for region in answer["regions"])
    sentence = f"Pre-labels: {counts}. New regions: {new}."
    if errors:
        kind = "Planted errors" if errors[0]["planted"] else "Errors in the pre-labels"
        left = sum(error["survived"] for error in errors)
        sentence += f" {kind} that survived: {left} of {len(errors)}."
    return sentence
