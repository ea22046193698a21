"""JSON views for the participant's path, where DRF's dispatch would be a fifth of the work."""

from typing import Any

from django.http import HttpRequest, HttpResponse, HttpResponseBase
from pydantic_core import to_json
from rest_framework.exceptions import MethodNotAllowed, UnsupportedMediaType
from rest_framework.views import APIView

from earmark.http.api import Model, read_json, validated
from earmark.http.rest import explain_error

JSON = "application/json"


class DirectAPI(APIView):
    """DRF describes these in the schema, and words their refusals, but does not run them.

    A handler takes Django's own request, and returns the reply's body, or None for no content.
    """

    http_method_names = ["get", "head", "post", "put", "delete"]
    permission_classes = []

    def dispatch(self, request: HttpRequest, *args: Any, **route: Any) -> HttpResponseBase:
        method = (request.method or "").lower()
        headers = {"Content-Type": JSON, "Cache-Control": "no-store"}
        try:
            if method not in self.http_method_names or not hasattr(self, method):
                headers["Allow"] = ", ".join(self.allowed_methods)
                raise MethodNotAllowed(method.upper())
            body = getattr(self, method)(request, **route)
            status = 204 if body is None else 200
        except Exception as error:
            if not (refusal := explain_error(error, {})):
                raise
            body, status = refusal.data, refusal.status_code
            headers = {**refusal.headers, **headers}
        return HttpResponse(b"" if body is None else to_json(body), status=status, headers=headers)


def body_of(request: HttpRequest, model: type[Model]) -> Model:
    if request.body and request.content_type != JSON:
        raise UnsupportedMediaType(request.content_type or "")
    return validated(model, read_json(request.body or b"{}"))
