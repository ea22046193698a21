import { h } from "../../shared/dom";

export interface Choice<Value> {
  value: Value;
  text: string;
}

let groups = 0;

/** Radio buttons, or check boxes if `several`. `onChange` gets every value that is chosen. */
export function choices<Value>(
  options: Choice<Value>[],
  chosen: unknown[],
  onChange: (values: Value[]) => void,
  several = false,
): HTMLLabelElement[] {
  const name = `choice-${groups++}`;
  const onchange = () => onChange(options.filter((_, i) => inputs[i]?.checked).map((o) => o.value));
  const type = several ? "checkbox" : "radio";
  const inputs: HTMLInputElement[] = options.map(({ value }) =>
    h("input", { type, name, checked: chosen.includes(value), onchange }),
  );
  return options.map(({ text }, i) =>
    h("label", { class: "choice" }, inputs[i], h("span", {}, text)),
  );
}

export function numbered(count: number): Choice<number>[] {
  return Array.from({ length: count }, (_, i) => ({ value: i + 1, text: String(i + 1) }));
}

/** Bring a part of a form that needs more work into view, and put the keyboard there. */
export function pointAt(part: HTMLElement, control = "input, textarea"): void {
  part.scrollIntoView({ block: "center" });
  part.querySelector<HTMLElement>(control)?.focus({ preventScroll: true });
}
