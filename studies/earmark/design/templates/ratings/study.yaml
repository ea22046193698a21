# How a place sounds: do louder or more frequent sounds change what people think of it?
# Everyone rates every scene: 2 x 2 conditions of 4 scenes each.
name: ratings
title: How does this place sound?
seed: 3
participants_per_cell: 24

within:
  snr: {soft: [0, 4], loud: [14, 18]}
  event_count: {few: 2, many: 6}

soundscapes:
  # The built-in sounds are synthetic. For real places, put `recordings: {folder: ...}` here.
  sounds: builtin
  per_cell: 4
  duration: 8

steps:
  - consent: consent.md
  - volume
  - instructions: instructions.md
  - practice
  - rate: {questions: scales.yaml, must_listen: true}
  - questionnaire: closing.yaml

analysis:
  hypothesis: People like a place less when its sounds are louder.
  outcome: liking
  contrasts:
    - {name: Level, compare: {snr: [loud, soft]}}
    - {name: Number of sounds, compare: {event_count: [many, few]}}
  smallest_effect: 0.5
