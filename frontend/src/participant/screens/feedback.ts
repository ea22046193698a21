import { playbackNotes } from "../../playback/notes";
import { h } from "../../shared/dom";
import { comparison } from "../../tasks/annotate/comparison";
import { tagFeedback } from "../../tasks/tag/feedback";
import type { Screens } from "../types";
import type { Context, View } from "../view";

// How each task lays an answer beside the truth.
const OF_TASK = {
  annotate: { compare: comparison, lead: "feedback_body", wide: true },
  tag: { compare: tagFeedback, lead: "tag_feedback_body", wide: false },
};

export function feedback(
  screen: Screens["feedback"] & { slowdown?: number },
  context: Context,
): View {
  const { text } = context;
  // A researcher's own task may give feedback in the annotator's form.
  const { compare, lead, wide } = OF_TASK[screen.task as keyof typeof OF_TASK] ?? OF_TASK.annotate;
  const { element, mount } = compare(screen as never, context);
  // Rounded down, so that a score that fell short never reads as the pass mark.
  const percent = Math.floor(100 * (screen.score ?? 0) + 1e-9);
  const verdict = [
    screen.score !== null && text("feedback_score", { percent }),
    screen.again && text("feedback_again"),
  ].filter(Boolean);
  return {
    title: text("feedback_title"),
    lead: text(screen.truth === null ? "feedback_no_truth" : lead),
    body: h(
      "div",
      { class: "stack" },
      verdict.length > 0 && h("p", { class: "notice" }, verdict.join(" ")),
      playbackNotes(screen.slowdown ?? 1, undefined, text),
      element,
    ),
    wide,
    action: text(screen.again ? "practise_again" : "continue"),
    mount,
    answer: () => ({}),
  };
}
