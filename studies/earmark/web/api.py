"""How every API reads a request and words a refusal: `{code, detail}`."""

import logging
import math
import re
from collections.abc import Mapping
from typing import IO, Any, TypeVar

import pydantic
from django.conf import settings
from django.core.exceptions import RequestDataTooBig
from django.db import InterfaceError, OperationalError
from rest_framework.exceptions import ParseError
from rest_framework.parsers import JSONParser
from rest_framework.response import Response

from earmark.base import EarmarkError

MAX_JSON_DEPTH = 12
# Neither database stores these in JSON, and an answer must not be lost over one character.
UNSTORABLE = re.compile("[\x00\ud800-\udfff]")

Model = TypeVar("Model", bound=pydantic.BaseModel)
logger = logging.getLogger(__name__)


class Refusal(EarmarkError):
    """A request that is understood, and cannot be granted."""

    def __init__(self, code: str, detail: str, status: int = 409, **extra: object) -> None:
        super().__init__(detail)
        self.code, self.status, self.extra = code, status, extra


class Body(pydantic.BaseModel):
    """The base of request bodies."""

    model_config = pydantic.ConfigDict(strict=True)


class ErrorBody(pydantic.BaseModel):
    code: str
    detail: str


def validated(model: type[Model], data: object) -> Model:
    try:
        return model.model_validate(data)
    except pydantic.ValidationError as error:
        first = error.errors()[0]
        where = " ".join(str(part + 1) if isinstance(part, int) else part for part in first["loc"])
        raise EarmarkError(f"{where or 'The request'}: {first['msg']}.") from None


class BoundedJSONParser(JSONParser):
    """Gives only JSON that can be stored, within the limit of nesting."""

    def parse(
        self,
        stream: IO[Any],
        media_type: str | None = None,
        parser_context: Mapping[str, Any] | None = None,
    ) -> Any:
        try:
            return _storable(super().parse(stream), MAX_JSON_DEPTH)
        except RecursionError:
            raise ParseError(f"JSON is nested deeper than the limit of {MAX_JSON_DEPTH}.") from None


def _storable(value: Any, depth: int) -> Any:
    if isinstance(value, str):
        return UNSTORABLE.sub("\ufffd", value)
    if isinstance(value, int | float):
        if not (abs(value) < 2**63 and math.isfinite(value)):
            raise ParseError("A number is too large.")
        return value
    if not depth:
        raise RecursionError
    if isinstance(value, list):
        return [_storable(item, depth - 1) for item in value]
    if isinstance(value, dict):
        return {_storable(key, 0): _storable(item, depth - 1) for key, item in value.items()}
    return value


def explain_error(error: Exception, context: dict[str, Any]) -> Response | None:
    # DRF's views import this module through the settings.
    from rest_framework.views import exception_handler

    if isinstance(error, RequestDataTooBig):
        limit = settings.DATA_UPLOAD_MAX_MEMORY_SIZE
        error = Refusal("too_large", f"The request is over the limit of {limit} bytes.", 413)
    if isinstance(error, Refusal):
        return Response({"code": error.code, "detail": str(error), **error.extra}, error.status)
    if isinstance(error, EarmarkError):
        return Response({"code": "invalid", "detail": str(error)}, 400)
    if isinstance(error, OperationalError | InterfaceError):
        logger.error("The database is unavailable: %s", error)
        body = {"code": "unavailable", "detail": "Nothing was saved. Try again."}
        return Response(body, 503, headers={"Retry-After": "1"})
    if response := exception_handler(error, context):
        code = getattr(error, "default_code", "not_found" if response.status_code == 404 else "")
        detail = response.data.get("detail") if isinstance(response.data, dict) else None
        response.data = {"code": code or "refused", "detail": str(detail or response.data)}
    return response
