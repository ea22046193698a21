title: A few last questions
questions:
  - id: ease
    type: likert
    text: It was easy to say which sounds were there.
    low: Strongly disagree
    high: Strongly agree
  - id: listened_with
    type: single
    text: What did you listen with?
    options: [Headphones, Earbuds, Loudspeakers]
  - {id: comments, type: text, text: "Is there anything else you would like to tell us?", required: false}
