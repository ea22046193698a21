// The list of one group's members, or of the labels that were found.
import { fill, h } from "../shared/dom";
import type { Host } from "../shared/host";
import { toneOf } from "./chips";
import { exampleButton } from "./help";
import { groupsOf, type LabelChoice, type LabelSet, pathText } from "./types";

/** Rows are made this many at a time, so that a long list costs no more than a short one. */
const PAGE = 40;

// Like the recent labels, this choice outlasts a trial.
let isUnfolded = false;

export interface ListListener {
  onPick(value: string): void;
  /** Rows have been made. */
  onRows(): void;
  /** The keyboard has gone out at the top. */
  onLeave(): void;
}

export class LabelList {
  readonly element: HTMLElement;
  private readonly trail = h("div", { class: "label-trail" });
  private readonly rows = h("ul", { class: "label-list" });
  private waiting: (() => HTMLElement)[] = [];
  private group?: number;
  private isBrowsing = true;
  // After a click, the arrows and Space still belong to the recording.
  private wasClicked = false;

  constructor(
    private readonly set: LabelSet,
    private readonly host: Host,
    private readonly listener: ListListener,
  ) {
    const head = h("div", { class: "label-head" }, this.trail, this.unfolder());
    this.element = h("div", { class: "label-browser" }, head, this.rows);
    this.element.addEventListener("pointerdown", () => {
      this.wasClicked = true;
    });
    this.rows.addEventListener("keydown", (event) => this.onKey(event));
    this.element.addEventListener("keyup", ({ key }) => {
      if (key === "Tab") this.wasClicked = false;
    });
    this.rows.addEventListener("focusin", ({ target }) => this.tabTo(target as HTMLElement));
  }

  /** Show the group that was open last. */
  browse(): void {
    const { labels, label_groups: groups = [] } = this.set;
    const inner = [...groups.keys()].filter((number) => groups[number]?.group === this.group);
    const own = labels.filter((label) => label.group === this.group);
    const open = groupsOf({ group: this.group }, groups);
    const step = (group?: number) => {
      const name = group === undefined ? this.host.text("labels_all") : groups[group]?.text;
      return group === this.group
        ? h("span", {}, name)
        : h("button", { type: "button", onclick: () => this.open(group) }, name);
    };
    this.isBrowsing = true;
    fill(this.trail, step(), ...open.map(step));
    this.replace([
      ...inner.map((number) => () => this.groupRow(number)),
      ...own.map((label) => () => this.labelRow(label)),
    ]);
  }

  showFound(found: LabelChoice[], heading: string): void {
    const where = (label: LabelChoice) => pathText(label, this.set.label_groups);
    this.isBrowsing = false;
    fill(this.trail, h("span", {}, heading));
    this.replace(found.map((label) => () => this.labelRow(label, where(label))));
    // Enter chooses this one.
    this.rows.firstElementChild?.classList.add("best");
  }

  enter(): void {
    this.wasClicked = false;
    this.focusRow(this.rows.firstElementChild);
  }

  /** Scroll the page only if it must, since that takes the recording out of view. */
  reveal(): void {
    const { top, bottom } = this.element.getBoundingClientRect();
    if (top < 0 || bottom > innerHeight) this.element.scrollIntoView({ block: "nearest" });
  }

  /** A definition has one line until this is pressed, so that more labels are in view. */
  private unfolder(): HTMLElement | undefined {
    const { labels, label_groups: groups = [] } = this.set;
    if (![...labels, ...groups].some(({ definition }) => definition)) return;
    const show = (unfolded: boolean) => {
      isUnfolded = unfolded;
      button.setAttribute("aria-pressed", String(unfolded));
      this.rows.classList.toggle("folded", !unfolded);
    };
    const onclick = () => show(!isUnfolded);
    const name = this.host.text("labels_unfold");
    const button = h("button", { type: "button", class: "label-unfold", onclick }, name);
    show(isUnfolded);
    return button;
  }

  private open(group?: number): void {
    const left = this.group;
    this.group = group;
    this.browse();
    this.focusRow(this.rows.querySelector(`[data-group="${left}"]`) ?? this.rows.firstElementChild);
  }

  private replace(rows: (() => HTMLElement)[]): void {
    this.waiting = rows;
    fill(this.rows);
    this.addPage();
    if (this.rows.isConnected) this.rows.scrollTop = 0;
    const first = this.rows.querySelector("button");
    if (first) this.tabTo(first);
  }

  private addPage(): HTMLElement | undefined {
    const page = this.waiting.splice(0, PAGE).map((make) => make());
    this.rows.append(...page);
    if (this.waiting.length) this.rows.append(this.moreRow());
    for (const button of this.rows.querySelectorAll("button")) button.tabIndex = -1;
    this.listener.onRows();
    return page[0];
  }

  private moreRow(): HTMLElement {
    const onclick = () => {
      row.remove();
      this.focusRow(this.addPage());
    };
    const name = this.host.text("labels_more", { count: this.waiting.length });
    const row = h(
      "li",
      {},
      h("button", { type: "button", class: "label-row more", onclick }, name),
    );
    return row;
  }

  private groupRow(number: number): HTMLElement {
    const { labels, label_groups: groups = [] } = this.set;
    const { text, definition } = groups[number] ?? {};
    const count = labels.filter((label) => groupsOf(label, groups).includes(number)).length;
    const button = h(
      "button",
      { type: "button", class: "label-row group", onclick: () => this.open(number) },
      h("span", { class: "name" }, text),
      h("span", { class: "count", "aria-hidden": "true" }, String(count)),
      h("span", { class: "visually-hidden" }, this.host.text("labels_group", { count })),
      definition && h("span", { class: "definition" }, definition),
    );
    return h("li", { "data-group": number }, button);
  }

  private labelRow(label: LabelChoice, where = ""): HTMLElement {
    const { value, text, definition } = label;
    const button = h(
      "button",
      {
        type: "button",
        class: `label-row ${toneOf(value, this.set.labels)}`,
        "data-label": value,
        title: definition,
        onclick: () => this.listener.onPick(value),
      },
      h("span", { class: "name" }, h("span", { class: "swatch" }), text),
      where && h("span", { class: "where" }, where),
      definition && h("span", { class: "definition" }, definition),
    );
    return h("li", {}, button, exampleButton(label, this.host));
  }

  /** Tab stops at one row only. */
  private tabTo(target: HTMLElement): void {
    const row = target.closest("li");
    if (!row) return;
    for (const button of this.rows.querySelectorAll("button")) {
      button.tabIndex = row.contains(button) ? 0 : -1;
    }
  }

  private focusRow(row?: Element | null): void {
    if (!(row instanceof HTMLElement)) return;
    const { rows } = this;
    row.querySelector("button")?.focus({ preventScroll: true });
    const lowest = row.offsetTop + row.offsetHeight - rows.clientHeight;
    rows.scrollTop = Math.min(row.offsetTop, Math.max(rows.scrollTop, lowest));
    this.reveal();
  }

  private onKey(event: KeyboardEvent): void {
    const target = event.target as HTMLElement;
    const row = target.closest("li");
    if (!row || this.wasClicked || event.ctrlKey || event.metaKey || event.altKey) return;
    const { previousElementSibling: above, nextElementSibling: below } = row;
    const back = () => {
      if (target.previousElementSibling) this.focusRow(row);
      else if (this.isBrowsing && this.group !== undefined) {
        this.open(this.set.label_groups?.[this.group]?.group);
      }
    };
    const actions: Record<string, () => void> = {
      ArrowDown: () => this.focusRow(below),
      ArrowUp: () => (above ? this.focusRow(above) : this.listener.onLeave()),
      ArrowRight: () =>
        row.dataset.group ? target.click() : row.querySelectorAll("button")[1]?.focus(),
      ArrowLeft: back,
      // In the annotator this key would delete the region that is being labelled.
      Backspace: () => (this.isBrowsing ? back() : this.listener.onLeave()),
      Home: () => this.focusRow(this.rows.firstElementChild),
      End: () => this.focusRow(this.rows.lastElementChild),
      Escape: () => this.listener.onLeave(),
      " ": () => event.repeat || target.click(),
    };
    if (!Object.hasOwn(actions, event.key)) return;
    event.preventDefault();
    event.stopPropagation();
    actions[event.key]?.();
  }
}
