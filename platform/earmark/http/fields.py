"""Reads a request's form, query, files and address, for pages and the API alike."""

from typing import Any

from django.conf import settings
from django.core.files import File
from django.http import HttpRequest, QueryDict
from pydantic import BaseModel

from earmark.base import EarmarkError
from earmark.http.api import validated

MOST_FILE_BYTES = 4 * 10**9


def read[Model: BaseModel](model: type[Model], fields: QueryDict, **more: Any) -> Model:
    """A field left empty takes its default."""
    return validated(model, {name: value for name, value in fields.items() if value} | more)


def is_on(fields: QueryDict, name: str) -> bool:
    return str(fields.get(name, "")).lower() in ("1", "true", "on", "yes")


def text(fields: QueryDict, name: str) -> str:
    value = str(fields.get(name, ""))
    if "\0" in value:
        raise EarmarkError(f"The {name} holds a NUL character.")
    return value


def whole_number(text: str, what: str) -> int:
    if not (text.strip().isdecimal() and len(text) < 10):
        raise EarmarkError(f"{what} must be a whole number, not '{text[:30]}'.")
    return int(text)


def uploaded(request: HttpRequest) -> list[tuple[str, File[bytes]]]:
    """The `files`, under `folder`. Browsers send only a file's name, so `paths` may say more."""
    given = request.FILES.getlist("files")
    paths = request.POST.getlist("paths") or [file.name or "" for file in given]
    if not given or len(paths) != len(given):
        raise EarmarkError("Choose one or more files. If you give `paths`, give one a file.")
    folder = text(request.POST, "folder").strip().rstrip("/")
    return [(f"{folder}/{p}" if folder else p, file) for p, file in zip(paths, given, strict=True)]


def site_of(request: HttpRequest) -> str:
    return settings.PUBLIC_URL or request.build_absolute_uri("/").removesuffix("/")


def absolute(request: HttpRequest, link: str) -> str:
    return site_of(request) + link if link.startswith("/") else link
