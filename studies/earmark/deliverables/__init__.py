"""Reports, exports and archives of a study."""
