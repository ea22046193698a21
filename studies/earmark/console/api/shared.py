from collections.abc import Callable
from typing import Any

from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from pydantic import BaseModel
from pydantic_core import to_jsonable_python
from rest_framework.response import Response

from earmark.http.api import ErrorBody

REFUSALS = dict.fromkeys((400, 401, 403, 404, 409), ErrorBody)
FILE = {"type": "string", "format": "binary"}
BYTES = OpenApiTypes.BINARY
REHEARSAL = OpenApiParameter("rehearsal", bool, description="The rehearsal, not the real study.")
WORKER_IDS = OpenApiParameter("worker_ids", bool, description="Add worker ids. For owners only.")


def documented[Handler: Callable[..., Any]](
    name: str, gives: Any, takes: Any = None, status: int = 200, query: list[Any] | None = None
) -> Callable[[Handler], Handler]:
    """Describe an operation for OpenAPI."""
    answer = (status, "*/*") if gives is BYTES else status
    return extend_schema(
        operation_id=name,
        tags=["console"],
        request=takes,
        parameters=query,
        responses={answer: gives, **REFUSALS},
    )


def multipart(required: list[str], **fields: Any) -> dict[str, Any]:
    return {"multipart/form-data": {"type": "object", "properties": fields, "required": required}}


def query_of(model: type[BaseModel]) -> list[OpenApiParameter]:
    fields = model.model_json_schema()["properties"]
    return [
        OpenApiParameter(name, field.get("anyOf", [field])[0], description=field.get("description"))
        for name, field in fields.items()
    ]


def reply(answer: object, status: int = 200) -> Response:
    return Response(to_jsonable_python(answer), status, headers={"Cache-Control": "no-store"})
