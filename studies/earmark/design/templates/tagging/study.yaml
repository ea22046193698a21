# Binary against multi-label tagging: is it worth asking about each label in turn?
# Simulated people find more sounds that way, give more false tags, and take longer.
name: tagging
title: Naming the sounds in short clips
seed: 15
participants_per_cell: 24

between:
  ask: {binary: one-at-a-time, multi-label: all-at-once}

soundscapes:
  # The built-in sounds are synthetic. For real ones, name a folder that has a folder a class.
  sounds: builtin
  per_cell: 12
  duration: 6
  event_count: [1, 4]

steps:
  - consent: consent.md
  - volume
  - instructions: {text: binary.md, when: {ask: binary}}
  - instructions: {text: multi-label.md, when: {ask: multi-label}}
  - practice: {trials: 1, feedback: true}
  - tag: {checks: 1}
  - questionnaire: closing.yaml

analysis:
  hypothesis: People who are asked about each label in turn miss fewer sounds.
  outcome: clip_recall
  contrasts:
    - name: Binary against multi-label
      compare: {ask: [binary, multi-label]}
  smallest_effect: 0.05
