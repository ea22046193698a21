"""The database's upgrades and its quick writes."""
