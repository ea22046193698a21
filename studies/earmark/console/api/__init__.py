"""The experimenter's REST API. It calls the same functions as the pages and the commands."""
