// A label as a button.
import { h } from "../shared/dom";
import { enable } from "../timeline/controls";
import { keyHint } from "../timeline/keys";
import type { Chosen, LabelChoice } from "./types";

const TONES = 10;

export function toneOf(label: string | null, labels: LabelChoice[]): string {
  const index = labels.findIndex(({ value }) => value === label);
  return index < 0 ? "tone-none" : `tone-${index % TONES}`;
}

export function chip(
  { value, text }: LabelChoice,
  labels: LabelChoice[],
  onclick: () => void,
  key?: string,
): HTMLElement {
  const look = { type: "button", class: `chip ${toneOf(value, labels)}`, "data-label": value };
  return h("button", { ...look, onclick }, h("span", { class: "swatch" }), text, keyHint(key));
}

/** Mark every label's button below `parent`. */
export function showChosen(parent: HTMLElement, { values, unsure, enabled }: Chosen): void {
  for (const button of parent.querySelectorAll<HTMLElement>("[data-label]")) {
    const value = button.dataset.label ?? "";
    const pressed = unsure.includes(value) ? "mixed" : values.includes(value);
    button.setAttribute("aria-pressed", String(pressed));
    enable(button, enabled);
  }
}
