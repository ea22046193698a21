name: strict
title: Geräusche
language: de
participants_per_cell: 20
soundscapes: {sounds: builtin, labels: [bell, dog], per_cell: 1, duration: 2}
labels: {bell: Glocke, dog: "Hund <i>&</i>"}
strings: {submit: Absenden, trial_title: "Aufnahme {number} von {of}"}
steps:
  - annotate:
      visualization: none
      proximity: true
      must_listen: true
      time_limit: 600
      aids: {zoom: false, speed: false, loop: false, region_playback: false, undo: false}
