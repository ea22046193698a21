"""Regions that are already marked when a trial begins. docs/prelabels.md describes them."""
