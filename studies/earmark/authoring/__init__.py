"""A study from its first draft to its launch."""
