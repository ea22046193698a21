import type { Entries } from "../../questions/controls";
import { QuestionForm } from "../../questions/form";
import type { Screens } from "../types";
import { type Context, Unfinished, type View } from "../view";

export function questionnaire(
  screen: Screens["questionnaire"],
  context: Context<{ entries: Entries }>,
): View {
  const { text, draft } = context;
  const save = () => context.save({ entries: form.entries });
  const form: QuestionForm = new QuestionForm(screen.questions, draft.entries ?? {}, text, save);
  return {
    title: screen.title ?? text("questionnaire_title"),
    body: form.element,
    action: text("continue"),
    answer: () => {
      const unfinished = form.check();
      if (unfinished) throw new Unfinished(unfinished);
      return { answers: form.answers };
    },
  };
}
