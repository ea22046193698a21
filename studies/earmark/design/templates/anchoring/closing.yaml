title: A few last questions
questions:
  - id: effort
    type: likert
    text: Getting each scene right took a lot of effort.
    low: Strongly disagree
    high: Strongly agree
  - id: accuracy
    type: likert
    text: My final marks were accurate.
    low: Strongly disagree
    high: Strongly agree
  - {id: comments, type: text, text: "Is there anything else you would like to tell us?", required: false}
