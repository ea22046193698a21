from typing import Any

from django import template
from django.utils.html import format_html, format_html_join

register = template.Library()

# Path below the study's own, title, and whether only owners see it.
TABS = (
    ("", "Overview", False),
    ("design/", "Design", False),
    ("uploads/", "Uploads", False),
    ("stimuli/", "Stimuli", False),
    ("rehearse/", "Rehearse", True),
    ("launch/", "Launch", True),
    ("recruit/", "Recruit", True),
    ("people/", "People", False),
    ("payments/", "Payments", True),
    ("results/", "Results", False),
    ("manage/", "Manage", True),
)


@register.simple_tag(takes_context=True)
def study_tabs(context: template.Context) -> list[dict[str, Any]]:
    request = context["request"]
    home = f"/console/studies/{request.study.name}/"
    section = request.path.removeprefix(home).partition("/")[0]
    return [
        {"url": home + path, "title": title, "current": path.rstrip("/") == section}
        for path, title, owners in TABS
        if request.is_owner or not owners
    ]


@register.filter
def duration(seconds: float | None) -> str:
    if seconds is None:
        return "–"
    minutes, rest = divmod(round(seconds), 60)
    if minutes >= 60:
        return f"{minutes // 60} h {minutes % 60} min"
    if minutes:
        return f"{minutes} min {rest} s" if rest else f"{minutes} min"
    return f"{rest} s"


@register.filter
def percent(share: float | None) -> str:
    return "–" if share is None else f"{share:.0%}"


@register.filter
def score(value: float | None) -> str:
    return "–" if value is None else f"{value:.2f}"


@register.filter
def words(name: str) -> str:
    text = "SNR" if name == "snr" else str(name).replace("_", " ")
    return text[:1].upper() + text[1:]


@register.filter
def share(part: int, total: int) -> str:
    """A width, such as `12.5%`."""
    return f"{100 * part / total:.1f}%" if total else "0%"


# In a template, `cell.values` would give the level of a factor that is named `values`.
@register.filter
def values(cell: dict[str, str] | None) -> list[str]:
    return list((cell or {}).values())


@register.filter
def pairs(cell: dict[str, str] | None) -> list[tuple[str, str]]:
    return list((cell or {}).items())


@register.filter
def levels(cell: dict[str, str]) -> str:
    return " · ".join(f"{words(factor)}: {level}" for factor, level in cell.items())


@register.filter
def with_code(text: str) -> str:
    """What a message puts in `backticks` is set as code."""
    parts = enumerate(text.split("`"))
    marked = ([format_html("<code>{}</code>", part) if at % 2 else part] for at, part in parts)
    return format_html_join("", "{}", marked)
