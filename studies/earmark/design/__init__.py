"""The study file, its factors, cells and orders."""

from earmark.design.factors import StimulusCell
from earmark.design.reading import StudyFileError
from earmark.design.study import StudyFile, load_study, parse_study

__all__ = ["StimulusCell", "StudyFile", "StudyFileError", "load_study", "parse_study"]
