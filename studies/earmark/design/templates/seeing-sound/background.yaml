title: About you
questions:
  - {id: age, type: number, text: "How old are you, in years?", min: 18, max: 120, required: false}
  - id: gender
    type: single
    text: What is your gender?
    options: [Woman, Man, Another gender, Prefer not to say]
    required: false
  - id: audio_technology_experience
    type: likert
    text: How much experience do you have with audio technology?
    low: None
    high: A great deal
  - id: musical_instrument_experience
    type: likert
    text: How much experience do you have of playing an instrument?
    low: None
    high: A great deal
  - id: sound_labeling_experience
    type: likert
    text: How much experience do you have of labelling sounds?
    low: None
    high: A great deal
