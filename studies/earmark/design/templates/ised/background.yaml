title: About you
questions:
  - id: audio_editing_months
    type: number
    text: For how many months have you used software to edit or label audio?
    min: 0
    max: 1000
  # The report splits its results by any `single` question with "experience" in its id.
  - id: labelling_experience
    type: single
    text: Have you used software to label sound events before?
    options: ["Yes", "No"]
