title: Comparing the two
questions:
  - id: easier_to_use
    type: single
    text: Which interface was easier to use?
    options: [Searching by ear, Searching with suggestions]
  - id: easier_to_learn
    type: single
    text: Which interface was easier to learn?
    options: [Searching by ear, Searching with suggestions]
  - id: comments
    type: text
    text: Is there anything that you would like to tell us about the interfaces or the tasks?
    required: false
