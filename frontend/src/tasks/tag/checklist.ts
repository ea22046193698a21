// All the labels at once, of which a person chooses any number, or exactly one.
import { LabelPicker } from "../../labels/picker";
import { h, keyedChildren } from "../../shared/dom";
import { button, caption } from "../../timeline/controls";
import type { Actions, KeyChanges } from "../../timeline/keys";
import { ConfidenceScale, lacksConfidence } from "./confidence";
import type { Form, Tag, TagContext } from "./types";

interface Details {
  doubt?: HTMLElement;
  scale?: ConfidenceScale;
}

export class Checklist implements Form {
  readonly element: HTMLElement;
  readonly actions: Actions;
  readonly keyChanges: KeyChanges;
  private readonly several: boolean;
  private readonly picker: LabelPicker;
  private readonly declineButton = button("chip", () => this.decline());
  private readonly chosenList = h("ul");
  private readonly chosenPart: HTMLElement;
  private readonly details = new Map<string, Details>();
  private tags: Tag[];
  private declined: boolean;

  constructor(
    private readonly context: TagContext,
    private readonly save: () => void,
  ) {
    const { screen, draft, text } = context;
    const several = screen.ask === "all-at-once";
    this.several = several;
    this.tags = structuredClone(draft.tags ?? []);
    this.declined = draft.declined ?? false;
    this.picker = new LabelPicker(screen, context, {
      several,
      onPick: (label) => this.pick(label),
    });
    caption(this.declineButton, null, text(several ? "tag_none" : "not_sure"), several ? "N" : "U");
    const heading = h("h3", {}, text("tag_how_sure"));
    this.chosenPart = h("div", { class: "chosen-tags" }, heading, this.chosenList);
    this.element = h(
      "div",
      { class: "card tag-form", role: "group", "aria-labelledby": "tag-question" },
      h("h2", { id: "tag-question" }, text(several ? "tag_all" : "tag_one")),
      this.picker.element,
      (several || screen.not_sure) && h("div", {}, this.declineButton),
      this.chosenPart,
    );
    const doubtLast = () => this.doubt(this.tags.at(-1));
    this.actions = {
      ...this.picker.actions,
      no: several && (() => this.decline()),
      notSure: screen.not_sure && (several ? doubtLast : () => this.decline()),
      confidence: screen.confidence !== null && (() => this.raiseLast()),
    };
    this.keyChanges = {
      ...this.picker.keyChanges,
      no: { help: "tag_none" },
      notSure: { help: several ? "tag_help_doubt" : "not_sure" },
    };
    this.show();
  }

  draft() {
    return { tags: structuredClone(this.tags), declined: this.declined };
  }

  check(): string | undefined {
    const { screen, text } = this.context;
    if (!this.tags.length && !this.declined) {
      this.picker.focus();
      return text(this.several ? "tag_choose_any" : "tag_choose_one");
    }
    const unrated = this.tags.find((tag) => lacksConfidence(tag, screen));
    if (!unrated) return;
    this.details.get(unrated.label)?.scale?.focus();
    return text("tag_confidence_missing", { label: this.nameOf(unrated) });
  }

  answer() {
    return { tags: this.tags, not_sure: this.declined && !this.several };
  }

  private pick(label: string): void {
    const wasChosen = this.tags.some((tag) => tag.label === label);
    if (wasChosen && !this.several) return;
    const others = this.several ? this.tags.filter((tag) => tag.label !== label) : [];
    this.tags = wasChosen ? others : [...others, { label, answer: "yes", confidence: null }];
    this.declined = false;
    this.changed("tag", { label, answer: wasChosen ? "no" : "yes" });
  }

  private decline(): void {
    // A slip of the finger must not cost the labels already chosen, so those go one by one.
    if (this.several && this.tags.length) {
      this.context.say(this.context.text("tag_not_none"));
      return;
    }
    this.declined = !this.declined;
    this.tags = [];
    this.changed(this.several ? "tag_none" : "tag_not_sure", { on: this.declined });
  }

  private doubt(tag: Tag | undefined): void {
    if (!tag) return;
    tag.answer = tag.answer === "yes" ? "not sure" : "yes";
    tag.confidence = null;
    this.changed("tag", { label: tag.label, answer: tag.answer });
  }

  private rate(tag: Tag, confidence: number): void {
    Object.assign(tag, { answer: "yes", confidence });
    this.changed("confidence", { label: tag.label, confidence });
  }

  /** The digits choose labels, so one key steps through the scale. */
  private raiseLast(): void {
    const last = this.tags.at(-1);
    if (last) this.rate(last, ((last.confidence ?? 0) % (this.context.screen.confidence ?? 1)) + 1);
  }

  private changed(type: string, details: object): void {
    this.context.log(type, details);
    this.save();
    this.show();
  }

  private nameOf({ label }: Tag): string {
    return this.context.screen.labels.find(({ value }) => value === label)?.text ?? label;
  }

  private row(tag: Tag): HTMLElement {
    const { screen, text } = this.context;
    const [name, details]: [string, Details] = [this.nameOf(tag), {}];
    if (screen.confidence) {
      details.scale = new ConfidenceScale(screen.confidence, name, text, (n) => this.rate(tag, n));
    }
    if (screen.not_sure && this.several) {
      details.doubt = button("", () => this.doubt(tag));
      details.doubt.append(text("not_sure"));
      details.doubt.setAttribute("aria-label", `${text("not_sure")}: ${name}`);
    }
    this.details.set(tag.label, details);
    return h("li", {}, h("span", { class: "name" }, name), details.scale?.element, details.doubt);
  }

  private show(): void {
    const { screen } = this.context;
    const labels = (tags: Tag[]) => tags.map(({ label }) => label);
    const unsure = labels(this.tags.filter(({ answer }) => answer === "not sure"));
    this.picker.show(labels(this.tags), { unsure });
    this.declineButton.setAttribute("aria-pressed", String(this.declined));
    const asksMore = screen.confidence !== null || (screen.not_sure && this.several);
    const listed = asksMore ? this.tags : [];
    this.chosenPart.hidden = !listed.length;
    keyedChildren(
      this.chosenList,
      listed,
      ({ label }) => label,
      (tag) => this.row(tag),
    );
    for (const { label, answer, confidence } of listed) {
      const { doubt, scale } = this.details.get(label) ?? {};
      doubt?.setAttribute("aria-pressed", String(answer === "not sure"));
      scale?.show(confidence);
    }
  }
}
