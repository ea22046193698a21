"""A whole installation in one file."""
