"""Finds the example sounds that a study's labels name."""

from earmark.audio import decode
from earmark.base import EarmarkError
from earmark.base.wording import few
from earmark.design import StudyFile
from earmark.design.reading import stays_inside

MAX_SECONDS = 30


def example_files(design: StudyFile) -> list[str]:
    """Each label's that has one, once all are known to be short sounds in the study's folder."""
    examples = design.labels.examples
    missing = [
        f"{name} (for '{label}')"
        for label, name in examples.items()
        if not (stays_inside(name) and (design.folder / name).is_file())
    ]
    if missing:
        raise EarmarkError(f"These examples are not in the study's folder: {few(missing, 5)}.")
    for label, name in examples.items():
        if (seconds := decode.probe(design.folder / name).duration) > MAX_SECONDS:
            raise EarmarkError(
                f"The example of '{label}', {name}, lasts {seconds:.1f} s. "
                f"Cut it to {MAX_SECONDS} s or less."
            )
    return list(examples.values())
