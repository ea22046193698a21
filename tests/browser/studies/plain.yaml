name: plain
participants_per_cell: 100
soundscapes: {sounds: builtin, labels: [bell, dog, siren], per_cell: 2, duration: 10}
steps:
  - consent: May we keep your answers?
  - annotate: {visualization: waveform, proximity: true}
