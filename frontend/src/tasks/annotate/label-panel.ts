// The panel in which the selected region gets its label, its answers and its exact times.
import type { LabelPicker } from "../../labels/picker";
import { h, setText } from "../../shared/dom";
import type { Text } from "../../shared/text";
import type { Sound } from "./annotation";

export class LabelPanel {
  readonly element: HTMLElement;
  private readonly heading = h("h2");
  private readonly group: HTMLElement;

  /** `below` is shown under the labels. */
  constructor(
    readonly picker: LabelPicker,
    below: HTMLElement[],
    private readonly text: Text,
  ) {
    this.group = h(
      "div",
      { class: "field label-field", role: "group", "aria-labelledby": "label-question" },
      h("p", { id: "label-question" }, text("label_question")),
      picker.element,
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
    this.picker.show(region?.label ? [region.label] : [], { enabled: region !== undefined });
  }

  focus(): void {
    this.group.scrollIntoView({ block: "nearest" });
    this.picker.focus();
  }
}
