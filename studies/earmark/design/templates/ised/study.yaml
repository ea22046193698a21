# The experiment of Kim and Pardo, "A human-in-the-loop system for sound event detection and
# annotation" (2018): 20 people each do two 15-minute searches, one with suggestions and one without.
name: ised
title: Finding sounds in a long recording
seed: 2018
participants_per_cell: 20

within:
  # `interactive` is Earmark's method and screen. For the paper's own of both, write `ised`, here
  # and in the `when` below.
  interface: [manual, interactive]
  task: [knock, speech]
# Each person meets each interface and each task once, which makes four groups.
within_design: crossed

soundscapes:
  # The built-in sounds are synthetic. For real ones, name a folder that has a folder a class.
  sounds: builtin
  per_cell: 1
  duration: 720
  events_per_class: 18
  max_polyphony: 1
  snr: -6
  sample_rate: 22050

steps:
  - consent: consent.md
  - volume
  - screening: {test: pick-class, label: knock}
  - screening: {test: pick-class, label: speech}
  - questionnaire: background.yaml
  - each_block:
      - instructions: {text: manual.md, when: {interface: manual}}
      - instructions: {text: interactive.md, when: {interface: interactive}}
      - practice: {duration: 120, min_seconds: 240}
      - search: {time_limit: 900}
      - questionnaire: after-task.yaml
  - questionnaire: closing.yaml
