import { h } from "../../shared/dom";
import type { Text } from "../../shared/text";
import { button, oncePerPress } from "../../timeline/controls";
import type { Tag, TagScreen } from "./types";

export function lacksConfidence({ answer, confidence }: Tag, screen: TagScreen): boolean {
  return screen.confidence !== null && answer !== "not sure" && confidence === null;
}

/** A row of buttons from 1 to `points`. They are not radios, since arrow keys seek in the clip. */
export class ConfidenceScale {
  readonly element: HTMLElement;
  private readonly buttons: HTMLElement[];

  constructor(points: number, label: string, text: Text, onChoose: (value: number) => void) {
    this.buttons = Array.from({ length: points }, (_, i) => {
      const choose = button("", () => onChoose(i + 1));
      choose.append(String(i + 1));
      return oncePerPress(choose);
    });
    const name = text("tag_confidence_in", { label });
    this.element = h(
      "div",
      { class: "confidence", role: "group", "aria-label": name },
      h("div", { class: "joined" }, ...this.buttons),
      h(
        "p",
        { class: "ends" },
        h("span", {}, text("tag_guess")),
        h("span", {}, text("tag_certain")),
      ),
    );
  }

  show(value: number | null): void {
    for (const [i, choose] of this.buttons.entries()) {
      choose.setAttribute("aria-pressed", String(value === i + 1));
    }
  }

  focus(): void {
    this.element.scrollIntoView({ block: "nearest" });
    this.buttons[0]?.focus({ preventScroll: true });
  }
}
