"""What the Django apps share: API conventions and stored files."""
