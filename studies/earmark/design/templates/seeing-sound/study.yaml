# The design of Cartwright, Salamon, Seals, Nov and Bello, "Investigating the effect of
# sound-event loudness on crowdsourced audio annotations" (2018): 3 x 3 x 2 cells of 30 people.
name: seeing-sound
title: Marking sounds in short scenes
seed: 2017
participants_per_cell: 30

between:
  visualization: [waveform, spectrogram, none]
  max_polyphony: {low: 1, mid: 2, high: [3, 4]}
  gini_polyphony: {concentrated: [0.5, 1], spread: [0, 0.5]}

soundscapes:
  # The built-in sounds are synthetic. For real ones, name a folder that has a folder a class.
  sounds: builtin
  per_cell: 10
  duration: 10
  snr: [uniform, 3, 9]
  reverb: 0.2

steps:
  - consent: consent.md
  - screening: tones
  - questionnaire: background.yaml
  - instructions: instructions.md
  - practice: {trials: 1, feedback: true}
  - annotate: {proximity: true, order: balanced-latin-square}
  - questionnaire: closing.yaml
