"""Find every instance of a sound in a long recording, from one example and a listener's answers."""

from earmark.search.index import Index
from earmark.search.indexing import build_index
from earmark.search.outlook import Outlook
from earmark.search.search import METHODS, Search
from earmark.search.spans import Span, Suggestion

__all__ = ["METHODS", "Index", "Outlook", "Search", "Span", "Suggestion", "build_index"]
