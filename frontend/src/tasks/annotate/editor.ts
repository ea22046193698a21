// The panel in which the selected region gets its label, its proximity and its exact times.
import { h, setText } from "../../shared/dom";
import { parseNumber } from "../../shared/number";
import type { Text } from "../../shared/text";
import { keyHint } from "../../timeline/keys";
import { setEnabled } from "../../timeline/toolbar";
import { type Label, PROXIMITIES, type Proximity, type Region } from "./annotation";
import { proximityText, toneOf } from "./wording";

export const LABEL_KEYS = [..."1234567890"];
export const PROXIMITY_KEYS = ["N", "F", "U"];

type Edge = "onset" | "offset";

export interface EditorListener {
  onLabel(value: string): void;
  onProximity(value: Proximity): void;
  onEdge(id: number, edge: Edge, seconds: number): void;
}

const FINE_STEP = 0.01;

export class Editor {
  readonly element: HTMLElement;
  private readonly heading = h("h2");
  private readonly groups: Record<"label" | "proximity", HTMLElement>;
  private readonly chips = {
    label: new Map<string, HTMLElement>(),
    proximity: new Map<string, HTMLElement>(),
  };
  private readonly edges: Record<Edge, HTMLInputElement>;
  private region?: Region;

  constructor(
    labels: Label[],
    asksProximity: boolean,
    private readonly text: Text,
    private readonly listener: EditorListener,
  ) {
    for (const [i, { value, text: name }] of labels.entries()) {
      const chip = {
        class: `chip ${toneOf(value, labels)}`,
        onclick: () => this.choose(value),
      };
      const swatch = h("span", { class: "swatch" });
      this.chips.label.set(value, h("button", chip, swatch, name, keyHint(LABEL_KEYS[i])));
    }
    for (const [i, value] of PROXIMITIES.entries()) {
      const chip = { class: "chip", onclick: () => listener.onProximity(value) };
      const name = proximityText(value, text);
      this.chips.proximity.set(value, h("button", chip, name, keyHint(PROXIMITY_KEYS[i])));
    }
    this.groups = { label: this.group("label"), proximity: this.group("proximity") };
    this.edges = { onset: this.edgeInput("onset"), offset: this.edgeInput("offset") };
    const times = h(
      "div",
      { class: "edges" },
      h("label", {}, text("start_seconds"), this.edges.onset),
      h("label", {}, text("end_seconds"), this.edges.offset),
    );
    this.element = h(
      "div",
      { class: "card editor" },
      h("div", { class: "panel-head" }, this.heading),
      this.groups.label,
      asksProximity && this.groups.proximity,
      times,
    );
  }

  /** `flagged` is a field that the person has been told is missing. */
  draw(region: Region | undefined, number: number, flagged?: "label" | "proximity"): void {
    this.region = region;
    const { text } = this;
    setText(this.heading, region ? text("sound_number", { number }) : text("none_selected"));
    this.element.classList.toggle("idle", !region);
    for (const field of ["label", "proximity"] as const) {
      this.groups[field].classList.toggle("flagged", field === flagged);
      for (const [value, chip] of this.chips[field]) {
        chip.setAttribute("aria-pressed", String(region?.[field] === value));
        setEnabled(chip, region !== undefined);
      }
    }
    this.drawEdges();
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

  private drawEdges(): void {
    for (const edge of ["onset", "offset"] as const) {
      this.edges[edge].value = this.region?.[edge].toFixed(2) ?? "";
      this.edges[edge].disabled = !this.region;
    }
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

  private edgeInput(edge: Edge): HTMLInputElement {
    const take = (step = 0) => {
      const seconds = parseNumber(input.value.replace(",", ".")) + step;
      if (this.region && Number.isFinite(seconds))
        this.listener.onEdge(this.region.id, edge, seconds);
      this.drawEdges();
    };
    const onkeydown = (event: KeyboardEvent) => {
      if (event.key !== "ArrowUp" && event.key !== "ArrowDown") return;
      event.preventDefault();
      take((event.key === "ArrowUp" ? 1 : -1) * (event.shiftKey ? 10 : 1) * FINE_STEP);
    };
    const attributes = { type: "text", inputmode: "decimal", class: "time", autocomplete: "off" };
    const input: HTMLInputElement = h("input", {
      ...attributes,
      onchange: () => take(),
      onkeydown,
    });
    return input;
  }
}
