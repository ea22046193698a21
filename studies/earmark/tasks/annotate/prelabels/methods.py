"""Pre-labels, as a paper's methods describe them."""

from earmark.report.wording import listed
from earmark.tasks.annotate.settings import AnnotateSettings


def describe_prelabels(settings: AnnotateSettings) -> str:
    if not (source := settings.prelabels):
        return "each scene began with nothing marked"
    if source.file:
        least = source.min_confidence
        origin = f"read from {source.file}"
        origin += f" where the confidence was {least:g} or more" if least else ""
    else:
        origin = "made from the truth with " + (listed(source.errors) or "no errors")
    return f"each scene began with pre-labels, {origin}, which they could keep, change or delete"
