// The task of answering questions about a whole clip.

import { type Entries, entryIn, isBlank } from "../../questions/controls";
import { QuestionForm } from "../../questions/form";
import { chooseByDigit, DIGITS, goTo, keepArrowsIn } from "../../questions/keys";
import type { Question } from "../../questions/question";
import { keyHint, watchKeys } from "../../timeline/keys";
import { Clip, type ClipScreen, type Heard } from "../clip";
import type { MountedTask, TaskContext } from "../task";
import "./rate.css";

interface RateScreen extends ClipScreen {
  questions: Question[];
}

interface RateDraft {
  entries: Entries;
  heard: Heard;
}

export default async function rate(
  context: TaskContext<RateScreen, RateDraft>,
): Promise<MountedTask> {
  const { root, screen, draft, text } = context;
  const save = () => context.save({ entries: form.entries, heard: clip.heardSpans });
  const clip: Clip = new Clip(context, { heard: draft.heard, onHeard: save });
  const form: QuestionForm = new QuestionForm(screen.questions, draft.entries ?? {}, text, save);
  for (const { question, element } of form.rows) {
    const value = () => (question.type === "text" ? undefined : entryIn(form.entries, question.id));
    const log = () => context.log("answer", { question: question.id, value: value() });
    element.addEventListener("change", log);
  }
  const actions = { ...clip.actions, ...answerKeys(form), submit: context.submit };
  root.classList.add("rater");
  const keys = watchKeys(root, context, actions);
  // Open, the list would stand between the last question and Submit.
  keys.removeAttribute("open");
  root.append(clip.element, form.element, keys);
  await clip.mount();
  return {
    check: () => clip.check() ?? form.check(),
    answer: () => ({ answers: form.answers, heard: clip.heard }),
  };
}

/** A digit answers the question that has the focus, or else the first that is still open. */
function answerKeys(form: QuestionForm) {
  const { rows } = form;
  const focused = () => rows.findIndex(({ element }) => element.contains(document.activeElement));
  const open = () => rows.findIndex(({ question }) => isBlank(entryIn(form.entries, question.id)));
  const moveTo = (index: number) => rows[index] && goTo(rows[index].element);
  for (const { element } of rows) {
    for (const [i, option] of element.querySelectorAll(".options .choice").entries()) {
      option.append(keyHint(DIGITS[i]) ?? "");
    }
  }
  keepArrowsIn(form.element);
  form.element.addEventListener("keydown", (event) => {
    const isPlain = !(event.ctrlKey || event.metaKey || event.isComposing);
    if (event.key !== "Enter" || !isPlain || !(event.target instanceof HTMLInputElement)) return;
    event.preventDefault();
    moveTo(focused() + 1);
  });
  return {
    nextQuestion: () => moveTo(focused() < 0 ? Math.max(open(), 0) : (focused() + 1) % rows.length),
    choose: (digit: string) => {
      const index = focused() < 0 ? open() : focused();
      const row = rows[index];
      if (!row) return;
      moveTo(chooseByDigit(row.element, row.question, digit) ? index + 1 : -1);
    },
  };
}
