// Many labels: a field to type in, those used last, and the groups.
import { h, keyedChildren, setText } from "../shared/dom";
import type { Host } from "../shared/host";
import { KEYS, keyHint } from "../timeline/keys";
import { chip, showChosen } from "./chips";
import { LabelList } from "./label-list";
import { matcher } from "./matching";
import { RecentLabels } from "./recent";
import type { Chosen, LabelChoice, LabelSet, PickerOptions } from "./types";

export class Finder {
  readonly element: HTMLElement;
  private readonly field: HTMLInputElement;
  private readonly list: LabelList;
  private readonly recent: RecentLabels;
  private readonly status = h("p", { class: "visually-hidden", role: "status" });
  private readonly chips = h("div", { class: "chips" });
  private chosen: Chosen = { values: [], unsure: [], enabled: true };
  private match?: (typed: string) => LabelChoice[];
  private found: LabelChoice[] = [];

  constructor(
    private readonly set: LabelSet,
    private readonly host: Host,
    private readonly options: PickerOptions,
  ) {
    const { text } = host;
    this.recent = new RecentLabels(set.vocabulary ?? "");
    this.field = h("input", {
      type: "search",
      placeholder: text("labels_find", { count: set.labels.length }),
      "aria-label": text("labels_find", { count: set.labels.length }),
      "aria-description": text("labels_find_help"),
      autocomplete: "off",
      autocapitalize: "off",
      autocorrect: "off",
      spellcheck: "false",
      enterkeyhint: "done",
      onpointerup: ({ pointerType }: PointerEvent) => {
        // What is found must fit between the field and a phone's keyboard.
        if (pointerType === "touch") setTimeout(() => this.field.scrollIntoView());
      },
      oninput: () => this.find(),
      onkeydown: (event: KeyboardEvent) => this.onKey(event),
    });
    this.list = new LabelList(set, host, {
      onPick: (value) => this.pickFromList(value),
      onRows: () => showChosen(this.list.element, this.chosen),
      onLeave: () => this.focus(),
    });
    const heading = text(options.several ? "labels_chosen" : "labels_recent");
    this.element = h(
      "div",
      { class: "picker finder", tabindex: -1 },
      h(
        "div",
        { class: "finder-side" },
        h("div", { class: "finder-field" }, this.field, keyHint(KEYS.findLabel.shown[0])),
        h(
          "div",
          { class: "label-recent", role: "group", "aria-label": heading },
          h("p", { class: "chips-name", "aria-hidden": "true" }, heading),
          this.chips,
        ),
      ),
      this.list.element,
      this.status,
    );
    this.list.browse();
    this.show(this.chosen);
  }

  /** Those that the digit keys choose, in order. */
  get keyed(): string[] {
    return this.recent.values;
  }

  show(chosen: Chosen): void {
    this.chosen = chosen;
    this.showChips();
    showChosen(this.element, chosen);
  }

  focus(): void {
    this.field.focus({ preventScroll: true });
    this.field.select();
    this.list.reveal();
  }

  pick(value: string, via = "recent"): void {
    if (this.chosen.enabled && !this.has(value)) {
      this.recent.use(value);
      this.host.log("label_found", { label: value, via });
    }
    this.options.onPick(value);
    this.show(this.chosen);
  }

  private has(value: string): boolean {
    return this.chosen.values.includes(value) || this.chosen.unsure.includes(value);
  }

  /** What is chosen is always among them, recent or not. */
  private showChips(): void {
    const { labels } = this.set;
    const { keyed, chips: parent } = this;
    const values = [...keyed, ...this.chosen.values, ...this.chosen.unsure];
    const hadFocus = parent.contains(document.activeElement);
    const shown = [...new Set(values)].flatMap(
      (v) => labels.find(({ value }) => value === v) ?? [],
    );
    const keyOf = ({ value }: LabelChoice) => KEYS.label.shown[keyed.indexOf(value)];
    const build = (label: LabelChoice) => {
      const made = chip(label, labels, () => this.pick(label.value), keyOf(label));
      made.title = label.definition ?? "";
      return made;
    };
    keyedChildren(parent, shown, (label) => `${keyOf(label)} ${label.value}`, build);
    parent.parentElement?.toggleAttribute("hidden", !shown.length);
    if (hadFocus && !parent.contains(document.activeElement)) this.release();
  }

  private find(): void {
    const typed = this.field.value.trim();
    this.element.classList.toggle("typing", typed !== "");
    this.match ??= matcher(this.set);
    this.found = typed ? this.match(typed) : [];
    if (!typed) {
      setText(this.status, "");
      this.list.browse();
      return;
    }
    const { text } = this.host;
    const [best] = this.found;
    const heading = text(best ? "labels_found" : "labels_none", { count: this.found.length });
    this.list.showFound(this.found, heading);
    const next = best ? text("labels_best", { label: best.text }) : "";
    setText(this.status, `${heading}. ${next}`);
  }

  private clear(): void {
    if (!this.field.value) return;
    this.field.value = "";
    this.find();
  }

  /** Give the keys back to the task. */
  private release(): void {
    this.element.focus({ preventScroll: true });
  }

  private pickFromList(value: string): void {
    const wasEnabled = this.chosen.enabled;
    const focused = document.activeElement;
    const top = () => this.list.element.getBoundingClientRect().top;
    const before = top();
    this.pick(value, this.field.value.trim() ? "typing" : "groups");
    // A new line of recent labels must not move the list from under the finger.
    if (this.options.several) scrollBy(0, top() - before);
    if (this.options.several || !wasEnabled) return;
    // The task may have moved the focus on to its next question.
    if (document.activeElement === focused) this.release();
    this.clear();
    this.announce(value);
  }

  private announce(value: string): void {
    const label = this.set.labels.find((label) => label.value === value)?.text ?? value;
    setText(
      this.status,
      this.host.text(this.has(value) ? "label_chosen" : "label_removed", { label }),
    );
  }

  private onKey(event: KeyboardEvent): void {
    if (event.isComposing || event.ctrlKey || event.metaKey) return;
    const [best] = this.found;
    if (event.key === "ArrowDown") this.list.enter();
    else if (event.key === "Escape" && this.field.value) this.clear();
    else if (event.key === "Escape") this.release();
    else if (event.key === "Enter" && best) {
      // Typing a label's name never takes it away.
      if (!(this.options.several && this.has(best.value))) this.pickFromList(best.value);
      if (!this.chosen.enabled) return;
      this.clear();
      this.announce(best.value);
    } else return;
    event.preventDefault();
    event.stopPropagation();
  }
}
