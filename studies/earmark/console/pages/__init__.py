"""The console's views. Each calls the same functions as the API and the commands."""
