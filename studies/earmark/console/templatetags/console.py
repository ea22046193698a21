from django import template
from django.urls import reverse
from django.utils.html import format_html, format_html_join
from django.utils.text import capfirst

from earmark.base import wording

register = template.Library()
register.filter(wording.duration)
register.filter(wording.score)

# Each tab's URL name, and whether only owners see it.
TABS = {
    "overview": False,
    "design": False,
    "uploads": False,
    "stimuli": False,
    "rehearse": True,
    "launch": True,
    "recruit": True,
    "people": False,
    "payments": True,
    "results": False,
    "manage": True,
}


@register.simple_tag(takes_context=True)
def study_url(context: template.Context, name: str, *parts: object) -> str:
    return reverse(f"console:{name}", args=[context["request"].study.name, *parts])


@register.simple_tag(takes_context=True)
def study_tabs(context: template.Context) -> list[tuple[str, str, bool]]:
    """Each tab's name and address, and whether this page lies under it."""
    request = context["request"]
    urls = {tab: study_url(context, tab) for tab in TABS if request.is_owner or not TABS[tab]}
    current = max((url for url in urls.values() if request.path.startswith(url)), key=len)
    return [(tab, url, url == current) for tab, url in urls.items()]


@register.filter
def words(name: str) -> str:
    return str(capfirst(wording.words(name)))


@register.filter
def percent(share: float | None) -> str:
    return "–" if share is None else f"{share:.0%}"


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
