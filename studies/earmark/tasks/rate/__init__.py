"""Questions about each clip."""
