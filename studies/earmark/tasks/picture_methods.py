"""A study's spectrograms, as a paper's methods describe them."""

from collections.abc import Iterable, Sequence
from typing import Any

from earmark.audio.frequency_axis import hertz_text
from earmark.audio.picture_style import AUDIBLE_TOP_HZ, RANGE_DB, Style
from earmark.audio.picture_tiles import shortest_window
from earmark.base import Json
from earmark.base.wording import words
from earmark.design import StudyFile
from earmark.design.picture import Picture
from earmark.report.wording import listed
from earmark.tasks.drawings import Drawing, Sound, has_tiles

_SCALES = {"mel": "mel", "linear": "linear", "log": "logarithmic"}
_PCEN = (
    "per-channel energy normalisation (time constant 0.4 s, gain 0.98, bias 2, power 0.5) in "
    "place of decibels"
)

Condition = tuple[tuple[str, str], ...]
"""The factors that choose a picture, each with its level."""


def spectrogram_methods(
    design: StudyFile, kind: str, stimuli: Sequence[Sound], about: Json
) -> list[str]:
    """What every condition shares, then what each has of its own. `stimuli` may be unknown yet."""
    shown = list(_spectrograms(design, kind))
    zooms = has_tiles(about) and any(
        settings.offers_zoom(stimulus) for _, settings in shown for stimulus in stimuli
    )
    pictures = {condition: settings.picture for condition, settings in shown}
    said = {condition: _clauses(picture, stimuli, zooms) for condition, picture in pictures.items()}
    if not said:
        return []
    shared = [c for c in next(iter(said.values())) if all(c in own for own in said.values())]
    subject = "The spectrogram" + (f" of the “{kind}” task" if len(design.task_kinds) > 1 else "")
    sentences = [f"{subject} had {listed(shared)}."]
    for condition, clauses in said.items():
        if own := [clause for clause in clauses if clause not in shared]:
            named = listed(f"{words(factor)} “{level}”" for factor, level in condition)
            sentences.append(f"With {named}, it had {listed(own)}.")
    return sentences


def _spectrograms(design: StudyFile, kind: str) -> Iterable[tuple[Condition, Any]]:
    """Each condition that shows one, with its `ClipSettings`."""
    steps = [task for task in design.tasks if task.kind == kind]
    factors = [
        name
        for name in design.setting_factors
        if any("picture" in changes for changes in design.factors[name].values())
    ]
    for levels in design.task_conditions():
        for step in (step for step in steps if step.applies(levels)):
            settings: Any = design.under(step, levels)
            if settings.visualization == "spectrogram":
                named = {name: levels[name] for name in factors}
                if len(steps) > 1:
                    named |= step.when or {"step": design.step_names[id(step)]}
                yield tuple(named.items()), settings


def _clauses(picture: Picture, stimuli: Sequence[Sound], zooms: bool) -> list[str]:
    styles = {Drawing("spectrogram", picture).style(stimulus) for stimulus in stimuli}
    sized = _of_styles(styles, zooms) if styles else _as_set(picture)
    tilt = f"a tilt of +3 dB an octave up to {hertz_text(AUDIBLE_TOP_HZ)}"
    if picture.pcen:
        levels = _PCEN
    elif picture.dynamic_range_db:
        levels = f"a dynamic range of {picture.dynamic_range_db:g} dB below each clip’s peak"
    else:
        least, most = RANGE_DB
        levels = f"a dynamic range from each clip’s peak to its noise floor ({least} to {most} dB)"
    colours = "a colour map from dark blue through red to pale yellow"
    if picture.colour_map:
        colours = f"Matplotlib’s colour map “{picture.colour_map}”"
    return [*sized, tilt, levels, colours]


def _of_styles(styles: set[Style], zooms: bool) -> list[str]:
    """A study can hold audible clips and ultrasonic ones, which are drawn differently."""
    groups = {
        " for audible clips": [style for style in styles if not style.shows_ultrasound],
        " for ultrasonic clips": [style for style in styles if style.shows_ultrasound],
    }
    clauses: list[str] = []
    for say in (_axis, lambda group: _window(group, zooms)):
        texts = {whose: say(group) for whose, group in groups.items() if group}
        distinct = set(texts.values())
        clauses += distinct if len(distinct) == 1 else [t + whose for whose, t in texts.items()]
    return clauses


def _axis(styles: list[Style]) -> str:
    scales = listed(sorted({_SCALES[style.axis.scale] for style in styles}), "or")
    low = _spread([hertz_text(hz) for hz in sorted(style.axis.low_hz for style in styles)])
    high = _spread([hertz_text(hz) for hz in sorted(style.axis.high_hz for style in styles)])
    return f"a {scales} frequency axis from {low} to {high}"


def _window(styles: list[Style], zooms: bool) -> str:
    lengths = sorted(1000 * style.window / style.rate for style in styles)
    text = f"a Hann window of {_spread([_milliseconds(length) for length in lengths])}"
    if zooms and any(shortest_window(style) < style.window for style in styles):
        shortest = min(1000 * shortest_window(style) / style.rate for style in styles)
        text += f" (shortened on zooming in, to no less than {_milliseconds(shortest)})"
    return text


def _as_set(picture: Picture) -> list[str]:
    limits = [
        f" {word} {hertz_text(hz)}"
        for word, hz in (("from", picture.low_hz), ("up to", picture.high_hz))
        if hz is not None
    ]
    scale = _SCALES[picture.scale] if picture.scale else "mel (for ultrasound, linear)"
    window = f"of {_milliseconds(picture.window_ms)}" if picture.window_ms else "suited to the clip"
    return [f"a {scale} frequency axis{''.join(limits)}", f"a Hann window {window}"]


def _milliseconds(length: float) -> str:
    return f"{float(f'{length:.3g}'):g} ms"


def _spread(ordered: list[str]) -> str:
    first, last = ordered[0], ordered[-1]
    return first if first == last else f"between {first} and {last}"
