name: long
participants_per_cell: 5
soundscapes: {sounds: builtin, labels: [bell, dog], per_cell: 1, duration: 180, sample_rate: 16000}
steps:
  - annotate: {visualization: waveform}
