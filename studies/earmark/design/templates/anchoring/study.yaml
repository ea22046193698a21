# Do pre-labels save time, and do people leave their errors in? Three groups of 20 mark the same
# scenes: from nothing, from good pre-labels or from poor ones.
name: anchoring
title: Marking and checking sounds in short scenes
seed: 2027
participants_per_cell: 20

between:
  prelabels:
    none:
    # These are made from the truth. Each share is of the true events.
    # For a model's output, write `{file: model.csv, min_confidence: 0.5}`.
    good: {misses: 0.06, false_alarms: 0.06, shifts: 0.08, shift_seconds: 0.5}
    poor: {misses: 0.3, false_alarms: 0.3, shifts: 0.3, shift_seconds: 0.5}

soundscapes:
  # The built-in sounds are synthetic. For real ones, name a folder that has a folder a class.
  sounds: builtin
  per_cell: 20
  duration: 8
  event_count: 4
  max_polyphony: 2
  snr: [uniform, 3, 9]
  sample_rate: 22050

steps:
  - consent: consent.md
  - volume
  - instructions: instructions.md
  - practice
  - annotate
  - questionnaire: closing.yaml
