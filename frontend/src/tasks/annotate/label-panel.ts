// The panel in which the selected region gets its label, its proximity and its exact times.
import { h, setText } from "../../shared/dom";
import type { Text } from "../../shared/text";
import { enable } from "../../timeline/controls";
import { KEYS, keyHint } from "../../timeline/keys";
import { type LabelChoice, PROXIMITIES, type Proximity, type Sound } from "./annotation";
import { proximityText, toneOf } from "./wording";

export interface PanelListener {
  onLabel(value: string): void;
  onProximity(value: Proximity): void;
}

export class LabelPanel {
  readonly element: HTMLElement;
  private readonly heading = h("h2");
  private readonly groups: Record<"label" | "proximity", HTMLElement>;
  private readonly chips = {
    label: new Map<string, HTMLElement>(),
    proximity: new Map<string, HTMLElement>(),
  };
  private region?: Sound;

  constructor(
    labels: LabelChoice[],
    asksProximity: boolean,
    edgeFields: HTMLElement,
    private readonly text: Text,
    private readonly listener: PanelListener,
  ) {
    for (const [i, { value, text: name }] of labels.entries()) {
      const chip = {
        class: `chip ${toneOf(value, labels)}`,
        onclick: () => this.choose(value),
      };
      const swatch = h("span", { class: "swatch" });
      this.chips.label.set(value, h("button", chip, swatch, name, keyHint(KEYS.label.shown[i])));
    }
    for (const [i, value] of PROXIMITIES.entries()) {
      const chip = { class: "chip", onclick: () => listener.onProximity(value) };
      const name = proximityText(value, text);
      this.chips.proximity.set(value, h("button", chip, name, keyHint(KEYS.proximity.shown[i])));
    }
    this.groups = { label: this.group("label"), proximity: this.group("proximity") };
    this.element = h(
      "div",
      { class: "card editor" },
      h("div", { class: "panel-head" }, this.heading),
      this.groups.label,
      asksProximity && this.groups.proximity,
      edgeFields,
    );
  }

  /** `flagged` is a field that the person has been told is missing. */
  show(region: Sound | undefined, number: number, flagged?: "label" | "proximity"): void {
    this.region = region;
    const { text } = this;
    setText(this.heading, region ? text("sound_number", { number }) : text("none_selected"));
    this.element.classList.toggle("idle", !region);
    for (const field of ["label", "proximity"] as const) {
      this.groups[field].classList.toggle("flagged", field === flagged);
      for (const [value, chip] of this.chips[field]) {
        chip.setAttribute("aria-pressed", String(region?.[field] === value));
        enable(chip, region !== undefined);
      }
    }
  }

  focus(field: "label" | "proximity"): void {
    this.groups[field].scrollIntoView({ block: "nearest" });
    this.groups[field].querySelector("button")?.focus({ preventScroll: true });
  }

  private choose(label: string): void {
    this.listener.onLabel(label);
    // On a phone the next question is below the fold.
    if (this.region?.proximity === null) this.groups.proximity.scrollIntoView({ block: "nearest" });
  }

  private group(field: "label" | "proximity"): HTMLElement {
    const id = `${field}-question`;
    return h(
      "div",
      { class: `field ${field}-field`, role: "group", "aria-labelledby": id },
      h("p", { id }, this.text(`${field}_question`)),
      h("div", { class: "chips" }, ...this.chips[field].values()),
    );
  }
}
