"""Users, their logins and their API tokens."""
