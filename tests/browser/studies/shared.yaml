name: shared
participants_per_cell: 50
soundscapes: {sounds: builtin, labels: [bell], per_cell: 1, duration: 2}
recruitment: {service: lab}
steps:
  - consent: May we keep your answers?
  - questionnaire: [{id: remarks, type: text, text: "Anything else?"}]
  - annotate
