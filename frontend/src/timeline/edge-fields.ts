// The fields in which the selected region's start and end are typed, and a box's frequencies.
import { h } from "../shared/dom";
import type { Host } from "../shared/host";
import { decimalsOf } from "../shared/time";
import type { Side } from "./band";
import type { Edge } from "./geometry";
import type { Region } from "./layers";

export type Field = Edge | Side;

export interface EdgeListener {
  onType(field: Field, typed: string): void;
  /** An arrow key: one step up or down, or ten with Shift. */
  onStep(field: Field, steps: number): void;
  /** Enter or Esc: the keyboard goes back to the track. */
  onLeave(): void;
}

const NAMES = {
  onset: "start_seconds",
  offset: "end_seconds",
  low_hz: "low_hertz",
  high_hz: "high_hertz",
};

export function isSide(field: Field): field is Side {
  return field === "low_hz" || field === "high_hz";
}

export class EdgeFields {
  readonly element: HTMLElement;
  private readonly inputs = new Map<Field, HTMLInputElement>();
  private region?: Region;
  /** The field that holds typing which is yet to be taken. */
  private typing?: Field;

  constructor(
    { text, signal }: Host,
    private readonly listener: EdgeListener,
    withBand = false,
  ) {
    this.element = h("div", { class: withBand ? "edges with-band" : "edges" });
    for (const field of Object.keys(NAMES) as Field[]) {
      if (isSide(field) && !withBand) continue;
      this.inputs.set(field, this.input(field));
      this.element.append(h("label", {}, text(NAMES[field]), this.inputs.get(field)));
    }
    // A finger moves the focus late or never, so the time is taken before the touch can act.
    const onPress = ({ target }: Event) => {
      const fields = this.inputs.values();
      if (!this.element.contains(target as Node)) for (const field of fields) field.blur();
    };
    addEventListener("pointerdown", onPress, { capture: true, signal });
  }

  show(region: Region | undefined): void {
    if (region?.id !== this.region?.id) this.typing = undefined;
    this.region = region;
    for (const [edge, input] of this.inputs) {
      const time = (seconds: Edge) => region?.[seconds].toFixed(decimalsOf(region));
      const value = String((isSide(edge) ? region?.[edge] : time(edge)) ?? "");
      // Setting `value` would drop the selection with which the field is about to be typed over.
      if (edge !== this.typing && input.value !== value)
        input.setRangeText(value, 0, input.value.length);
      input.disabled = !region;
    }
  }

  private take(): void {
    const edge = this.typing;
    this.typing = undefined;
    if (edge) this.listener.onType(edge, this.inputs.get(edge)?.value ?? "");
    this.show(this.region);
  }

  private onKey(edge: Field, event: KeyboardEvent): void {
    const { key, shiftKey, isComposing } = event;
    if (isComposing || !["Enter", "Escape", "ArrowUp", "ArrowDown"].includes(key)) return;
    event.preventDefault();
    if (key === "Escape") this.typing = undefined;
    this.take();
    if (key === "Enter" || key === "Escape") this.listener.onLeave();
    else this.listener.onStep(edge, (key === "ArrowUp" ? 1 : -1) * (shiftKey ? 10 : 1));
  }

  private input(edge: Field): HTMLInputElement {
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
