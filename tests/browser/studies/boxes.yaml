name: boxes
participants_per_cell: 100
soundscapes: {sounds: builtin, labels: [bell, dog], per_cell: 1, duration: 10}
steps:
  - practice
  - annotate: {boxes: true}
