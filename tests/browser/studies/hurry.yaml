name: hurry
participants_per_cell: 20
within: {task: [knock]}
soundscapes:
  {per_cell: 1, duration: 70, events_per_class: 4, labels: [knock, dog], max_polyphony: 1,
   sample_rate: 16000}
steps: [consent: Do you agree?, search: {time_limit: 600}]
