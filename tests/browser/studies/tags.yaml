name: tags
participants_per_cell: 5
soundscapes: {per_cell: 1, duration: 2, sample_rate: 8000, labels: [dog, knock, siren], event_count: 1}
steps:
  - practice
  - tag: {not_sure: true, confidence: true, visualization: spectrogram}
  - tag: {ask: one-at-a-time, not_sure: true, confidence: true, must_listen: true}
  - tag: {ask: exactly-one, not_sure: true, visualization: waveform}
