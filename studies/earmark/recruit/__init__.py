"""Arrivals, completion and payment: one small adapter a service."""
