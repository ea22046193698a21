"""Reads forms and query strings into the models that the API takes."""

from typing import Any

from django.http import HttpRequest, QueryDict

from earmark.authoring.uploads import Given
from earmark.base import EarmarkError
from earmark.http.api import Model, validated


def read(model: type[Model], fields: QueryDict, **more: Any) -> Model:
    """A field left empty takes its default."""
    return validated(model, {name: value for name, value in fields.items() if value} | more)


def is_on(fields: QueryDict, name: str) -> bool:
    return str(fields.get(name, "")).lower() in ("1", "true", "on", "yes")


def text(fields: QueryDict, name: str) -> str:
    value = str(fields.get(name, ""))
    if "\0" in value:
        raise EarmarkError(f"The {name} holds a NUL character.")
    return value


def uploaded(request: HttpRequest) -> list[Given]:
    """The `files`, under `folder`. Browsers send only a file's name, so `paths` may say more."""
    given = request.FILES.getlist("files")
    paths = request.POST.getlist("paths") or [file.name or "" for file in given]
    if not given or len(paths) != len(given):
        raise EarmarkError("Choose one or more files. If you give `paths`, give one a file.")
    folder = text(request.POST, "folder").strip().rstrip("/")
    return [(f"{folder}/{p}" if folder else p, file) for p, file in zip(paths, given, strict=True)]
