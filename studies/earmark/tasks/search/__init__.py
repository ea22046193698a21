"""Stored searches for a sound in a long recording."""
