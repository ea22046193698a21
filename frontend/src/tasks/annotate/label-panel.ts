// The panel in which the selected region gets its label, its answers and its exact times.
import { h, setText } from "../../shared/dom";
import type { Text } from "../../shared/text";
import { enable } from "../../timeline/controls";
import { KEYS, keyHint } from "../../timeline/keys";
import type { LabelChoice, Sound } from "./annotation";
import { toneOf } from "./wording";

export class LabelPanel {
  readonly element: HTMLElement;
  private readonly heading = h("h2");
  private readonly group: HTMLElement;
  private readonly chips = new Map<string, HTMLElement>();

  /** `below` is shown under the labels. */
  constructor(
    labels: LabelChoice[],
    below: HTMLElement[],
    private readonly text: Text,
    onLabel: (value: string) => void,
  ) {
    for (const [i, { value, text: name }] of labels.entries()) {
      const chip = { class: `chip ${toneOf(value, labels)}`, onclick: () => onLabel(value) };
      const swatch = h("span", { class: "swatch" });
      this.chips.set(value, h("button", chip, swatch, name, keyHint(KEYS.label.shown[i])));
    }
    this.group = h(
      "div",
      { class: "field label-field", role: "group", "aria-labelledby": "label-question" },
      h("p", { id: "label-question" }, text("label_question")),
      h("div", { class: "chips" }, ...this.chips.values()),
    );
    const head = h("div", { class: "panel-head" }, this.heading);
    this.element = h("div", { class: "card editor" }, head, this.group, ...below);
  }

  /** `isFlagged` if the person has been told that the label is missing. */
  show(region: Sound | undefined, number: number, isFlagged: boolean): void {
    const { text } = this;
    setText(this.heading, region ? text("sound_number", { number }) : text("none_selected"));
    this.element.classList.toggle("idle", !region);
    this.group.classList.toggle("flagged", isFlagged);
    for (const [value, chip] of this.chips) {
      chip.setAttribute("aria-pressed", String(region?.label === value));
      enable(chip, region !== undefined);
    }
  }

  focus(): void {
    this.group.scrollIntoView({ block: "nearest" });
    this.group.querySelector("button")?.focus({ preventScroll: true });
  }
}
