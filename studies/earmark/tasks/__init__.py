"""What a participant does with one stimulus."""
