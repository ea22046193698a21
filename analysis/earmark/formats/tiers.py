"""Praat's TextGrids and ELAN's files, which keep their regions in named tiers."""

from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

import pandas as pd
lazy from praatio.utilities.errors import PraatioException
lazy from praatio.utilities.textgrid_io import parseTextgridStr

from earmark.base import EarmarkError
from earmark.base.wording import few
from earmark.formats.names import folded
from earmark.formats.regions import REGION, LabelFile, check_times
from earmark.formats.tables import read_text


class _Tier(NamedTuple):
    name: str
    regions: list[tuple[float, float, str]]
    holds_events: bool
    """Not so a tier of points, or one that describes the regions of another."""


def read_textgrid(path: Path, wanted: Collection[str] = ()) -> LabelFile:
    # praatio drops the last interval of a short TextGrid that ends without a line break.
    text = "\n".join([*read_text(path).strip().splitlines(), ""])
    try:
        tiers = [
            _Tier(
                tier["name"],
                [(float(entry[0]), float(entry[-2]), entry[-1]) for entry in tier["entries"]],
                tier["class"] == "IntervalTier",
            )
            for tier in parseTextgridStr(text)["tiers"]
        ]
    except (PraatioException, LookupError, ValueError, TypeError, AttributeError) as error:
        raise EarmarkError(
            f"{path} cannot be read as a TextGrid. In Praat, use “Save as text file”."
        ) from error
    return _joined(path, tiers, wanted)


def read_eaf(path: Path, wanted: Collection[str] = ()) -> LabelFile:
    try:
        tiers = _eaf_tiers(ElementTree.fromstring(read_text(path).strip()))
    except (ElementTree.ParseError, KeyError, ValueError) as error:
        raise EarmarkError(f"{path} cannot be read as an ELAN file ({error}).") from error
    return _joined(path, tiers, wanted)


def _eaf_tiers(document: ElementTree.Element) -> list[_Tier]:
    if document.tag != "ANNOTATION_DOCUMENT":
        raise ValueError("it is no ANNOTATION_DOCUMENT")
    # ELAN's clock starts this far into a recording that was lined up with a video.
    sounds = [m for m in document.iter("MEDIA_DESCRIPTOR") if "audio" in m.get("MIME_TYPE", "")]
    origin = float(sounds[0].get("TIME_ORIGIN", 0)) if sounds else 0
    seconds = {
        slot.attrib["TIME_SLOT_ID"]: (origin + float(slot.get("TIME_VALUE", "nan"))) / 1000
        for slot in document.iter("TIME_SLOT")
    }
    by_id = {a.attrib["ANNOTATION_ID"]: a for a in document.iterfind("TIER/ANNOTATION/*")}

    def region(annotation: ElementTree.Element, tier: str) -> tuple[float, float, str]:
        timed, left = annotation, len(by_id)
        while (parent := timed.get("ANNOTATION_REF")) and (left := left - 1):
            timed = by_id[parent]
        onset, offset = (seconds[timed.attrib[f"TIME_SLOT_REF{n}"]] for n in (1, 2))
        # With a tier for each class, the regions need no text.
        return onset, offset, (annotation.findtext("ANNOTATION_VALUE") or "").strip() or tier

    return [
        _Tier(
            tier.attrib["TIER_ID"],
            [region(a, tier.attrib["TIER_ID"]) for a in tier.iterfind("ANNOTATION/*")],
            "PARENT_REF" not in tier.attrib,
        )
        for tier in document.iter("TIER")
    ]


def _joined(path: Path, tiers: list[_Tier], wanted: Collection[str]) -> LabelFile:
    notes = []
    if wanted:
        chosen = [tier for tier in tiers if folded(tier.name) in map(folded, wanted)]
        if not chosen:
            names = few(tier.name for tier in tiers)
            raise EarmarkError(f"{path} has no tier {few(wanted)}. Its tiers are: {names}.")
    else:
        filled = [tier for tier in tiers if tier.regions]
        chosen = [tier for tier in tiers if tier.holds_events] or tiers
        if len(filled) > 1 or any(tier not in chosen for tier in filled):
            others = few(tier.name for tier in filled if tier not in chosen)
            notes.append(
                f"The tiers read were {few(tier.name for tier in chosen)}"
                f"{others and f', and not {others}'}. To choose, name the `tiers`."
            )
    for tier in chosen:
        for onset, offset, _ in tier.regions:
            check_times(onset, offset, f"{path}, tier {tier.name}")
    regions = sorted(region for tier in chosen for region in tier.regions)
    return LabelFile(path, pd.DataFrame(regions, columns=REGION), notes)
