"""Serves the browser module of a task from another package."""

from django.http import FileResponse, Http404, HttpRequest
from django.views.decorators.cache import cache_control
from django.views.decorators.http import require_safe

from earmark.base.task_types import installed_tasks, load_task


@require_safe
@cache_control(no_cache=True)
def task_module(request: HttpRequest, name: str) -> FileResponse:
    if name not in installed_tasks() or not (module := load_task(name).module):
        raise Http404("There is no such task.")
    return FileResponse(module.open("rb"), content_type="text/javascript; charset=utf-8")
