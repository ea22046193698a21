// A list of questions to fill in: a questionnaire, or the ratings of one clip.
import { pointAt } from "../participant/screens/choices";
import { h } from "../shared/dom";
import type { Text } from "../shared/text";
import {
  answersFrom,
  CONTROLS,
  type Entries,
  type Entry,
  entryIn,
  optionalMark,
  problem,
} from "./controls";
import type { Question } from "./question";

interface Row {
  question: Question;
  element: HTMLElement;
  error: HTMLElement;
}

export class QuestionForm {
  readonly element: HTMLElement;
  readonly rows: Row[];

  constructor(
    private readonly questions: Question[],
    public entries: Entries,
    private readonly text: Text,
    private readonly onChange: (question: Question) => void,
  ) {
    this.rows = questions.map((question, i) => this.row(question, i));
    this.element = h("div", { class: "card" }, ...this.rows.map((row) => row.element));
  }

  get answers(): Entries {
    return answersFrom(this.questions, this.entries, this.text);
  }

  /** Show each problem, and go to the first. Gives the message for it. */
  check(): string | undefined {
    for (const { question, error } of this.rows) {
      error.textContent = problem(question, entryIn(this.entries, question.id), this.text);
    }
    const first = this.rows.find(({ error }) => error.textContent);
    if (!first) return;
    pointAt(first.element);
    return this.text("question_unfinished", { question: first.question.text });
  }

  private row(question: Question, i: number): Row {
    const { text } = this;
    const error = h("p", { class: "message", id: `problem-${i}` });
    const set = (entry: Entry) => {
      this.entries = { ...this.entries, [question.id]: entry };
      error.textContent = "";
      this.onChange(question);
    };
    const aria = { "aria-labelledby": `question-${i}`, "aria-describedby": error.id };
    const entry = entryIn(this.entries, question.id);
    const element = h(
      "fieldset",
      { class: "question", "data-question": question.id, "aria-describedby": error.id },
      h("legend", { id: `question-${i}` }, question.text, optionalMark(question, text)),
      ...CONTROLS[question.type]({ question, entry, set, aria, text }),
      error,
    );
    return { question, element, error };
  }
}
