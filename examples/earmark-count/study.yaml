# Do people lose count when sounds overlap, and does a second listening help?
name: counting
title: Counting sounds
participants_per_cell: 10
between:
  plays: [1, 3]
within:
  max_polyphony: {apart: 1, overlapping: 3}
soundscapes:
  sounds: builtin
  per_cell: 5
  event_count: [3, 6]
steps:
  - instructions: Listen to each scene, and say how many times you heard each sound.
  - practice
  - count:
      prompt: How many times did you hear each sound?
