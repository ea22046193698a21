"""The experimenter's and analyst's pages."""
