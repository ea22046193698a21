"""How a running study and its people are doing."""
