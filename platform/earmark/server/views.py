"""The site's own few pages."""

import shutil

from django.conf import settings
from django.db import DatabaseError, InterfaceError, connection
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect
from django.views.decorators.cache import never_cache

from earmark.collect.models import Study
from earmark.db import commits
from earmark.db.locks import is_locked

LEAST_FREE_BYTES = 10_000_000


def front_page(request: HttpRequest) -> HttpResponse:
    return redirect("console:home")


@never_cache
def health(request: HttpRequest) -> JsonResponse:
    """200 only if an answer could be saved now."""
    if shutil.disk_usage(settings.HOME).free < LEAST_FREE_BYTES:
        return JsonResponse({"status": "the data folder's disk is full"}, status=503)
    try:
        _try_writing()
    except (DatabaseError, InterfaceError) as error:
        held = is_locked(error)
        status = "another process holds the database" if held else "the database takes no writes"
        return JsonResponse({"status": status}, status=503)
    return JsonResponse({"status": "ok"})


@commits.atomic
def _try_writing() -> None:
    if connection.vendor == "sqlite":
        with connection.cursor() as cursor:
            # This changes nothing, but SQLite writes a page for it.
            cursor.execute("PRAGMA user_version = 0")
    else:
        studies = Study.objects.filter(state=Study.State.OPEN).order_by("id").values_list("id")
        list(studies.select_for_update(no_key=True))
