"""Studies, places, the participant's steps and their answers."""
