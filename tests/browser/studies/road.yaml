name: road
participants_per_cell: 1
between:
  visualization: [waveform, spectrogram, none]
soundscapes: {sounds: builtin, labels: [bell, dog, siren], per_cell: 2, duration: 10}
steps:
  - consent: May we keep your answers?
  - annotate: {proximity: true, order: fixed}
  - questionnaire: [{id: ease, type: likert, text: It was easy.}]
