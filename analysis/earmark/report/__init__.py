"""The report: one page, with its results, figures and tables beside it."""

lazy from earmark.report.build import build_report

__all__ = ["build_report"]
