"""Simulated people, who take part through the real HTTP API."""
