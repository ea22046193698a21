import os
from collections.abc import Iterable
from functools import partial
from typing import Any

from django.conf import settings
from django.core.wsgi import get_wsgi_application
from django.db.backends.signals import connection_created
from django.urls import resolve

from earmark.db.locks import limit_wait
from earmark.design.strings import default_strings

# Up to this size the server's own event loop sends a response, so a slow line holds no thread.
HAND_OVER_BYTES = 4 << 20

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "earmark.server.settings")
_site = get_wsgi_application()
connection_created.connect(partial(limit_wait, seconds=settings.LOCK_WAIT_SECONDS), weak=False)
# Load the views and the participant's words now, so that the first visitors do not wait for it.
resolve("/healthz")
default_strings()


def application(environ: Any, start_response: Any) -> Iterable[bytes]:
    response: Any = _site(environ, start_response)
    if response.streaming and not 0 <= int(response.get("Content-Length", -1)) <= HAND_OVER_BYTES:
        return response  # type: ignore[no-any-return]
    try:
        return list(response)
    finally:
        response.close()
