"""Settings, URLs, the `earmark` command and serving."""
