"""Marking the sounds of a scene."""
