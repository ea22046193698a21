import os
from collections.abc import Iterable
from typing import Any

from django.conf import settings
from django.core.wsgi import get_wsgi_application
from django.urls import get_resolver

from earmark.design.strings import default_strings
from earmark.server.shortcut import ParticipantHandler

# Up to this size the server's own event loop sends a response, so a slow line holds no thread.
HAND_OVER_BYTES = 4 << 20

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "earmark.server.settings")
_site = get_wsgi_application()
_participants = ParticipantHandler()
# Load the views and the participant's words now, so that the first visitors do not wait for it.
get_resolver().url_patterns  # noqa: B018
default_strings()


def application(environ: Any, start_response: Any) -> Iterable[bytes]:
    is_participant = environ["PATH_INFO"].startswith(settings.PARTICIPANT_PATHS)
    response: Any = (_participants if is_participant else _site)(environ, start_response)
    if isinstance(response, list):
        return response
    if response.streaming and not 0 <= int(response.get("Content-Length", -1)) <= HAND_OVER_BYTES:
        return response  # type: ignore[no-any-return]
    try:
        return list(response)
    finally:
        response.close()
