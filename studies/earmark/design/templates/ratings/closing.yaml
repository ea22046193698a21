title: About you
questions:
  - id: age
    type: number
    text: How old are you?
    min: 18
    max: 120
    required: false
  - id: home
    type: single
    text: Where do you live?
    options: [In a city, In a town, In the country]
  - id: comments
    type: text
    text: Is there anything that you would like to tell us?
    required: false
