name: steps
title: Every step
participants_per_cell: 20
soundscapes: {sounds: builtin, labels: [bell, dog, siren], per_cell: 1, duration: 4}
steps:
  - consent: {text: "# Consent\n\nMay we keep your answers?", version: second}
  - screening: {test: tones, items: 2, tries: 2}
  - volume
  - screening: {test: headphones, items: 2}
  - screening: {test: pick-class, label: dog, items: 2, mistakes: 1}
  - calibration: {levels: [0, 12], labels: [siren]}
  - instructions: |
      # How it works

      Drag, then **label**. ![A marked sound](picture.svg) [More](https://example.org/)
  - practice: {trials: 1, feedback: true, min_seconds: 60, min_score: 0.5}
  - annotate: {visualization: spectrogram}
  - questionnaire:
      - {id: ease, type: likert, text: It was easy., low: Disagree, high: Agree, points: 11}
      - {id: effort, type: slider, text: "How tiring was it?", low: Not at all, high: Very}
      - {id: mood, type: slider, text: "How was your mood?", required: false}
      - {id: gear, type: single, text: "Listening with?", options: [Headphones, "<b>Earbuds</b>"]}
      - {id: past, type: multiple, text: "Have you?", options: [Sung, Mixed, Recorded]}
      - {id: years, type: number, text: "Years of music?", min: 0, max: 100}
      - {id: remarks, type: text, text: "Anything else?", required: false}
