// The fields in which the selected region's start and end are typed.
import { h } from "../shared/dom";
import type { Host } from "../shared/host";
import { parseTime } from "../shared/time";
import type { Edge } from "./geometry";
import type { Region } from "./layers";

export interface EdgeListener {
  /** `seconds` is NaN if what was typed is no time. */
  onType(edge: Edge, seconds: number): void;
  onStep(edge: Edge, seconds: number): void;
  /** Enter or Esc: the keyboard goes back to the track. */
  onLeave(): void;
}

const EDGES = ["onset", "offset"] as const;
const FINE_STEP = 0.01;

export class EdgeFields {
  readonly element: HTMLElement;
  private readonly inputs = { onset: this.input("onset"), offset: this.input("offset") };
  private region?: Region;
  /** The field that holds typing which is yet to be taken. */
  private typing?: Edge;

  constructor(
    { text, signal }: Host,
    private readonly listener: EdgeListener,
  ) {
    this.element = h(
      "div",
      { class: "edges" },
      h("label", {}, text("start_seconds"), this.inputs.onset),
      h("label", {}, text("end_seconds"), this.inputs.offset),
    );
    // A finger moves the focus late or never, so the time is taken before the touch can act.
    const onPress = ({ target }: Event) => {
      const fields = Object.values(this.inputs);
      if (!this.element.contains(target as Node)) for (const field of fields) field.blur();
    };
    addEventListener("pointerdown", onPress, { capture: true, signal });
  }

  show(region: Region | undefined): void {
    if (region?.id !== this.region?.id) this.typing = undefined;
    this.region = region;
    for (const edge of EDGES) {
      const [input, value] = [this.inputs[edge], region?.[edge].toFixed(2) ?? ""];
      // Setting `value` would drop the selection with which the field is about to be typed over.
      if (edge !== this.typing && input.value !== value)
        input.setRangeText(value, 0, input.value.length);
      input.disabled = !region;
    }
  }

  private take(): void {
    const edge = this.typing;
    this.typing = undefined;
    if (edge) this.listener.onType(edge, parseTime(this.inputs[edge].value));
    this.show(this.region);
  }

  private onKey(edge: Edge, event: KeyboardEvent): void {
    const { key, shiftKey, isComposing } = event;
    if (isComposing || !["Enter", "Escape", "ArrowUp", "ArrowDown"].includes(key)) return;
    event.preventDefault();
    if (key === "Escape") this.typing = undefined;
    this.take();
    if (key === "Enter" || key === "Escape") this.listener.onLeave();
    else this.listener.onStep(edge, (key === "ArrowUp" ? 1 : -1) * (shiftKey ? 10 : 1) * FINE_STEP);
  }

  private input(edge: Edge): HTMLInputElement {
    return h("input", {
      type: "text",
      inputmode: "decimal",
      enterkeyhint: "done",
      class: "time",
      autocomplete: "off",
      oninput: () => {
        this.typing = edge;
      },
      onblur: () => this.take(),
      onkeydown: (event: KeyboardEvent) => this.onKey(edge, event),
    });
  }
}
