"""The measured band of each mixed event, for studies in which people draw boxes."""

from functools import cache

from earmark.audio.bandwidth import occupied_band
from earmark.design import StudyFile
from earmark.soundscapes.event_sounds import EventSounds
from earmark.soundscapes.scenes import Excerpt, Scene, events_of
from earmark.soundscapes.threads import in_threads


def add_bands(study: StudyFile, scenes: list[Scene], sounds: EventSounds, workers: int) -> None:
    """Each event is measured alone, over its span, after its pitch shift, stretch and reverb."""
    if not any(task.needs_bands for task in study.variants()):
        return

    @cache
    def band(excerpt: Excerpt) -> tuple[int, int]:
        sound = sounds[excerpt]
        return occupied_band(sound.samples[: sound.span], sounds.settings.sample_rate)

    def measure(scene: Scene) -> None:
        for index, event in enumerate(events_of(scene)):
            assert event.excerpt
            low, high = band(event.excerpt)
            scene["events"][index] = event._replace(low_hz=low, high_hz=high)

    list(in_threads(measure, scenes, workers))
