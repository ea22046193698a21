"""The report: one page, with its results, figures and tables beside it.

`build_report` is imported on first use, so that `painter` can start before the heavy imports.
"""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from earmark.report.build import build_report

__all__ = ["build_report"]


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from earmark.report.build import build_report

    return build_report
