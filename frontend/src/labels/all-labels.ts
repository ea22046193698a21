// A few labels, all in view.
import { h } from "../shared/dom";
import type { Host } from "../shared/host";
import { KEYS } from "../timeline/keys";
import { chip, showChosen } from "./chips";
import { exampleButton } from "./help";
import { type Chosen, type LabelChoice, type LabelSet, pathText } from "./types";

export class AllLabels {
  readonly element: HTMLElement;

  constructor(
    private readonly set: LabelSet,
    private readonly host: Host,
    readonly pick: (value: string) => void,
  ) {
    const { labels, label_groups: groups } = set;
    const byGroup = new Map<string, HTMLElement[]>();
    for (const [i, label] of labels.entries()) {
      const path = pathText(label, groups);
      if (!byGroup.has(path)) byGroup.set(path, []);
      byGroup.get(path)?.push(chip(label, labels, () => pick(label.value), KEYS.label.shown[i]));
    }
    const rows = [...byGroup].map(([path, chips]) =>
      path && byGroup.size > 1
        ? h(
            "div",
            { class: "chips", role: "group", "aria-label": path },
            h("span", { class: "chips-name", "aria-hidden": "true" }, path),
            ...chips,
          )
        : h("div", { class: "chips" }, ...chips),
    );
    this.element = h("div", { class: "picker" }, ...rows, this.meanings(labels));
  }

  /** Those that the digit keys choose, in order. */
  get keyed(): string[] {
    return this.set.labels.map(({ value }) => value);
  }

  show(chosen: Chosen): void {
    showChosen(this.element, chosen);
  }

  focus(): void {
    this.element.querySelector("button")?.focus({ preventScroll: true });
  }

  private meanings(labels: LabelChoice[]): HTMLElement | undefined {
    const described = labels.filter(({ definition, example }) => definition || example);
    if (!described.length) return;
    const row = (label: LabelChoice) =>
      h(
        "li",
        {},
        h(
          "div",
          { class: "label-row" },
          h("span", { class: "name" }, label.text),
          label.definition && h("span", { class: "definition" }, label.definition),
        ),
        exampleButton(label, this.host),
      );
    return h(
      "details",
      { class: "label-meanings" },
      h("summary", {}, this.host.text("label_meanings")),
      h("ul", { class: "label-list" }, ...described.map(row)),
    );
  }
}
