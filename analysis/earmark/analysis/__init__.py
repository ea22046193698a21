"""Annotation data as tidy tables, and the statistics on them. Needs no Django."""

lazy from earmark.analysis.dataset import Dataset
lazy from earmark.analysis.export import write_export
lazy from earmark.analysis.info import StudyInfo

__all__ = ["Dataset", "StudyInfo", "write_export"]
