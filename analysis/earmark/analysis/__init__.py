"""Annotation data as tidy tables, and the statistics on them. Needs no Django.

Names are imported on first use, so that `earmark.analysis.segments` costs a web worker nothing.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from earmark.analysis.dataset import Dataset as Dataset
    from earmark.analysis.export import write_export as write_export
    from earmark.analysis.info import StudyInfo as StudyInfo

_HOMES = {"Dataset": "dataset", "StudyInfo": "info", "write_export": "export"}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
