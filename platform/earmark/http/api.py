"""How every API reads a request and words a refusal: `{code, detail}`."""

import json
import logging
import re
from errno import EDQUOT, EFBIG, ENOSPC
from typing import Annotated, Any

import pydantic
from django.conf import settings
from django.core.exceptions import RequestDataTooBig
from django.db import DataError, InterfaceError, OperationalError

from earmark.base import EarmarkError

MAX_JSON_DEPTH = 12
LARGEST = 2**63
# Neither database stores these in JSON, and an answer must not be lost over one character.
UNSTORABLE = re.compile("[\x00\ud800-\udfff]")

Identifier = Annotated[str, pydantic.Field(min_length=1, max_length=64)]
Seconds = Annotated[float, pydantic.Field(ge=0, le=1e8)]
logger = logging.getLogger(__name__)


class Refusal(EarmarkError):
    """A request that is understood, and cannot be granted."""

    def __init__(self, code: str, detail: str, status: int = 409, **extra: object) -> None:
        super().__init__(detail)
        self.code, self.status, self.extra = code, status, extra

    @property
    def body(self) -> dict[str, object]:
        return {"code": self.code, "detail": str(self), **self.extra}

    @property
    def headers(self) -> dict[str, str]:
        if self.status == 401:
            return {"WWW-Authenticate": "Bearer"}
        return {"Retry-After": "1"} if self.status in (429, 503) else {}


class Body(pydantic.BaseModel):
    """The base of request bodies. A misspelt field must not turn into a default."""

    model_config = pydantic.ConfigDict(strict=True, extra="forbid", defer_build=True)


class ErrorBody(pydantic.BaseModel):
    code: str
    detail: str


def validated[Model: pydantic.BaseModel](model: type[Model], data: object) -> Model:
    try:
        return model.model_validate(data)
    except pydantic.ValidationError as error:
        first = error.errors()[0]
        where = " ".join(str(part + 1) if isinstance(part, int) else part for part in first["loc"])
        raise EarmarkError(f"{where or 'The request'}: {first['msg']}.") from None


def read_json(content: bytes) -> Any:
    """Gives only JSON that can be stored, within the limit of nesting."""
    try:
        return _made_storable([json.loads(content)], MAX_JSON_DEPTH)[0]
    except RecursionError:
        problem = f"JSON is nested deeper than the limit of {MAX_JSON_DEPTH}."
    except ValueError as error:
        problem = f"The JSON cannot be read: {error}."
    raise Refusal("parse_error", problem, 400)


def _made_storable(holder: Any, depth: int) -> Any:
    """Mends a list or a dict in place."""
    if depth < 0:
        raise RecursionError
    is_dict = type(holder) is dict
    if is_dict and not "".join(holder).isprintable():
        mended = {UNSTORABLE.sub("\ufffd", key): value for key, value in holder.items()}
        holder.clear()
        holder.update(mended)
    for key, value in holder.items() if is_dict else enumerate(holder):
        kind = type(value)
        if kind is str:
            if not value.isprintable():
                holder[key] = UNSTORABLE.sub("\ufffd", value)
        elif kind is dict or kind is list:
            _made_storable(value, depth - 1)
        elif value is not None and not -LARGEST < value < LARGEST:
            raise ValueError("a number is too large")
    return holder


def too_large(limit: int | None = None) -> Refusal:
    limit = limit or settings.DATA_UPLOAD_MAX_MEMORY_SIZE
    return Refusal("too_large", f"The request is over the limit of {limit} bytes.", 413)


def as_refusal(error: Exception) -> Refusal | None:
    """What to tell a client about a fault that any view can meet."""
    if isinstance(error, RequestDataTooBig):
        return too_large()
    if isinstance(error, DataError):
        return Refusal("invalid", "A value is too long, or has a character that is not text.", 400)
    no_room = isinstance(error, OSError) and error.errno in (ENOSPC, EDQUOT, EFBIG)
    if no_room or isinstance(error, OperationalError | InterfaceError | ConnectionError):
        logger.error("The database or the storage is unavailable: %s", error)
        return Refusal("unavailable", "The site cannot reach its data just now. Try again.", 503)
    return error if isinstance(error, Refusal) else None
