"""Saying which labels are in a clip."""
