"""A study with all its data as one zip file, to move it to another installation."""
