"""The pages and API of recruiting and paying."""
