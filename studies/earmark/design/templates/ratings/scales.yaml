# Asked about each scene. These are examples, not a validated instrument.
- id: liking
  type: likert
  points: 5
  text: How much do you like the sound of this place?
  low: Not at all
  high: Very much
- id: activity
  type: slider
  text: How much seems to be going on?
  low: Nothing
  high: A great deal
- id: stay
  type: single
  ordered: true
  text: How long would you sit here?
  options: [Not at all, A few minutes, Half an hour, All afternoon]
