// Answering a question from the keyboard, in a form or about a region.
import type { Question } from "./question";

export const DIGITS = [..."1234567890"];
const CHOICES = "input[type=radio], input[type=checkbox], .chip";

/** Press the digit's point or option in `part`. Gives whether that finishes the question. */
export function chooseByDigit(part: HTMLElement, question: Question, digit: string): boolean {
  const choice = part.querySelectorAll<HTMLElement>(CHOICES)[DIGITS.indexOf(digit)];
  choice?.click();
  choice?.focus({ preventScroll: true });
  return choice !== undefined && question.type !== "multiple";
}

export function goTo(part: HTMLElement): void {
  part.scrollIntoView({ block: "nearest" });
  const first = part.querySelector<HTMLElement>("input, textarea, button");
  (part.querySelector<HTMLElement>("input:checked") ?? first)?.focus({ preventScroll: true });
}

/** The arrows change a slider or a choice that has the focus, and do not move the playhead. */
export function keepArrowsIn(element: HTMLElement): void {
  element.addEventListener("keydown", (event) => {
    const isArrow = /^(Arrow|Home$|End$)/.test(event.key);
    if (isArrow && event.target instanceof HTMLInputElement) event.stopPropagation();
  });
}
