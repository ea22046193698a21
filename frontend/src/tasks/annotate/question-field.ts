// One question's controls, which show the answer of whichever region is selected.
import { CONTROLS, type Entry, ends, optionalMark, problem } from "../../questions/controls";
import { DIGITS } from "../../questions/keys";
import { fill, h, setText } from "../../shared/dom";
import type { Text } from "../../shared/text";
import { enable } from "../../timeline/controls";
import { keyHint } from "../../timeline/keys";
import type { Sound } from "./annotation";
import type { RegionQuestion } from "./region-questions";

/** Typing and sliding become one edit when they pause, and not one for each key or pixel. */
const PAUSE_MS = 700;

export class QuestionField {
  readonly element: HTMLElement;
  private readonly chips: HTMLElement[];
  private readonly control = h("div", { class: "question" });
  private readonly error = h("p", { class: "message" });
  private readonly headingId: string;
  private region?: Sound;
  /** The region and the entry that `control` holds. */
  private held?: { id?: number; entry: Entry };
  private pending?: { id: number; entry: Entry; timer: number };

  constructor(
    readonly question: RegionQuestion,
    private readonly text: Text,
    private readonly onEntry: (regionId: number | undefined, entry: Entry) => void,
  ) {
    const { id, type, edit, chips } = question;
    this.headingId = `${edit}-${id}-question`;
    this.chips = chips.map(({ value, text, key }, i) => {
      const hint = type !== "likert" && keyHint(key ?? DIGITS[i]);
      return h("button", { class: "chip", onclick: () => this.choose(value) }, text, hint);
    });
    const scale = type === "likert" ? ends(question) : [];
    const buttons = h("div", { class: "chips" }, ...this.chips);
    this.element = h(
      "div",
      {
        class: `field ${edit}-field`,
        role: "group",
        "aria-labelledby": this.headingId,
        "data-question": id,
        "data-type": type,
        onchange: () => this.flush(),
        onfocusout: () => this.flush(),
      },
      h("p", { id: this.headingId }, question.text, optionalMark(question, text)),
      chips.length ? h("div", { class: "answer" }, buttons, ...scale) : this.control,
      this.error,
    );
  }

  show(region: Sound | undefined, isFlagged: boolean): void {
    const { question, text } = this;
    this.region = region;
    const entry = region && question.entryOf(region);
    this.element.classList.toggle("flagged", isFlagged);
    const isWrong = entry !== undefined && (isFlagged || !this.element.matches(":focus-within"));
    setText(this.error, isWrong && !this.chips.length ? problem(question, entry, text) : "");
    for (const [i, chip] of this.chips.entries()) {
      chip.setAttribute("aria-pressed", String([entry].flat().includes(question.chips[i]?.value)));
      enable(chip, region !== undefined);
    }
    const isHeld = this.held && this.held.id === region?.id && this.held.entry === entry;
    const isTyping = this.pending && this.pending.id === region?.id;
    if (!this.chips.length && !isHeld && !isTyping) this.build(region, entry);
  }

  /** Hand on what is being typed or slid. */
  flush(): void {
    if (!this.pending) return;
    const { id, entry, timer } = this.pending;
    clearTimeout(timer);
    this.pending = undefined;
    if (id === this.region?.id) this.held = { id, entry };
    this.onEntry(id, entry);
  }

  /** A second press takes back a choice that was not needed. */
  choose(value: string | number): void {
    const { question, region } = this;
    const old = region && question.entryOf(region);
    let entry: Entry = old === value && !question.required ? undefined : value;
    if (question.type === "multiple") {
      const chosen = [old].flat();
      entry = question.options.filter((option) => chosen.includes(option) !== (option === value));
    }
    this.onEntry(region?.id, entry);
  }

  private build(region: Sound | undefined, entry: Entry): void {
    const { question, text } = this;
    this.held = { id: region?.id, entry };
    const set = (entry: Entry) => {
      if (!region) return;
      if (this.pending?.id !== region.id) this.flush();
      clearTimeout(this.pending?.timer);
      this.pending = {
        id: region.id,
        entry,
        timer: window.setTimeout(() => this.flush(), PAUSE_MS),
      };
    };
    const aria = { "aria-labelledby": this.headingId };
    const parts = CONTROLS[question.type]({ question, entry, set, aria, text });
    parts[0]?.toggleAttribute("disabled", !region);
    fill(this.control, ...parts);
  }
}
