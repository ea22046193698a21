"""What the experimenter is told when a sound is not played just as it was recorded."""

from collections.abc import Collection

from earmark.base.wording import few

_NAMED = 5


def slowed(files: Collection[str]) -> list[str]:
    if not files:
        return []
    return [
        f"Sound above 20 kHz was found in {few(files, _NAMED)}. Where a task's `slowdown` is "
        "`auto`, every recording of the same sample rate is played slowed."
    ]


def slowed_scenes(files: Collection[str]) -> list[str]:
    text = "Sound above 20 kHz was found in {}. Where `slowdown` is `auto`, every scene is slowed."
    return _naming(files, text)


def folded(files: Collection[str]) -> list[str]:
    text = (
        "There are more than two channels in {}. The first is played on the left, the second on "
        "the right and the others on both sides, added so that nothing cancels."
    )
    return _naming(files, text)


def too_fast(files: Collection[str], rate: int) -> list[str]:
    return _naming(files, f"Sound above {rate // 2000} kHz is left out of {{}}.")


def cancelling(files: Collection[str]) -> list[str]:
    text = (
        "Scenes are mono, and the channels of {} cancel each other. Where they do, one is added "
        "with the opposite sign."
    )
    return _naming(files, text)


def cut_off(files: Collection[str], rate: int) -> list[str]:
    text = (
        f"Much of {{}} lies above {rate // 2} Hz, and is lost from the scenes. Raise sample_rate."
    )
    return _naming(files, text)


def _naming(files: Collection[str], text: str) -> list[str]:
    return [text.format(few(files, _NAMED))] if files else []
