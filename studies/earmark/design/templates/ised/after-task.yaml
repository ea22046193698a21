title: About the search that you have just done
questions:
  - id: understood_task
    type: slider
    text: I had a clear understanding of the task.
    low: Strongly disagree
    high: Strongly agree
  - id: understood_interface
    type: slider
    text: I understood how to use this interface to achieve the given goal.
    low: Strongly disagree
    high: Strongly agree
  - id: satisfied
    type: slider
    text: I was satisfied with using this interface.
    low: Strongly disagree
    high: Strongly agree
  - id: labelled_easily
    type: slider
    text: I was able to label target sound events easily.
    low: Strongly disagree
    high: Strongly agree
