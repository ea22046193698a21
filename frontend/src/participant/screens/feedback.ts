import { playbackNotes } from "../../playback/notes";
import { h } from "../../shared/dom";
import { comparison } from "../../tasks/annotate/comparison";
import type { Screens } from "../types";
import type { Context, View } from "../view";

export function feedback(
  screen: Screens["feedback"] & { slowdown?: number },
  context: Context,
): View {
  const { text } = context;
  const { element, mount } = comparison(screen, context);
  // Rounded down, so that a score that fell short never reads as the pass mark.
  const percent = Math.floor(100 * (screen.score ?? 0) + 1e-9);
  const verdict = [
    screen.score !== null && text("feedback_score", { percent }),
    screen.again && text("feedback_again"),
  ].filter(Boolean);
  return {
    title: text("feedback_title"),
    lead: text("feedback_body"),
    body: h(
      "div",
      { class: "stack" },
      verdict.length > 0 && h("p", { class: "notice" }, verdict.join(" ")),
      playbackNotes(screen.slowdown ?? 1, undefined, text),
      element,
    ),
    wide: true,
    action: text(screen.again ? "practise_again" : "continue"),
    mount,
    answer: () => ({}),
  };
}
