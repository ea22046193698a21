// The questions about the selected region, and the keys that answer them.

import { answersFrom, type Entries, type Entry, problem } from "../../questions/controls";
import { chooseByDigit, DIGITS, goTo, keepArrowsIn } from "../../questions/keys";
import type { Question } from "../../questions/question";
import { h, isTyping } from "../../shared/dom";
import type { Host } from "../../shared/host";
import { type Actions, chordOf, KEYS, keyHint } from "../../timeline/keys";
import { type Annotation, type Mark, PROXIMITIES, type Sound } from "./annotation";
import { QuestionField } from "./question-field";
import { declared, proximity, type RegionQuestion } from "./region-questions";
import "./questions.css";

export interface Asked {
  proximity: boolean;
  questions?: Question[];
}

export class QuestionPanel {
  readonly element: HTMLElement;
  readonly actions: Actions;
  private readonly fields: QuestionField[];
  /** Those of the study file. Proximity has keys of its own. */
  private readonly own: QuestionField[];
  /** The one that the digits answer. With none, they choose a label. */
  private active?: QuestionField;
  private shownId?: number;

  /** `track` gets the keyboard back after the last question. */
  constructor(
    asked: Asked,
    private readonly annotation: Annotation,
    private readonly track: HTMLElement,
    private readonly host: Host,
  ) {
    const { text, signal } = host;
    const field = (question: RegionQuestion) =>
      new QuestionField(question, text, (id, entry) => this.answer(question, id, entry));
    const builtIn = asked.proximity && field(proximity(text));
    this.own = (asked.questions ?? []).map(declared).map(field);
    this.fields = builtIn ? [builtIn, ...this.own] : this.own;
    this.element = h("div", { class: "region-questions" }, ...this.fields.map((f) => f.element));
    const nearOrFar = (chord: string) => PROXIMITIES[KEYS.proximity.chords.indexOf(chord)] ?? "";
    this.actions = {
      proximity: builtIn && ((chord) => builtIn.choose(nearOrFar(chord))),
      nextQuestion: this.own.length > 0 && (() => this.next()),
    };
    this.own[0]?.element.firstElementChild?.append(" ", keyHint(KEYS.nextQuestion.shown[0]) ?? "");
    keepArrowsIn(this.element);
    addEventListener("keydown", (event) => this.onKey(event), { capture: true, signal });
    addEventListener("pointerdown", () => this.onPress(), { capture: true, signal });
    signal.addEventListener("abort", () => this.activate(undefined));
  }

  /** The first question that the region still needs a proper answer to. */
  missingFrom(mark: Mark): RegionQuestion | undefined {
    const questions = this.fields.map(({ question }) => question);
    return questions.find((question) => problem(question, question.entryOf(mark), this.host.text));
  }

  /** As the server takes them. Free text is not for the log. */
  answersOf(mark: Mark, { withText = true } = {}): Entries | undefined {
    if (!this.own.length) return;
    const questions = this.own.map(({ question }) => question);
    const kept = questions.filter(({ type }) => withText || type !== "text");
    return answersFrom(kept, mark.answers ?? {}, this.host.text);
  }

  /** Hand on what is being typed or slid. */
  flush(): void {
    for (const field of this.fields) field.flush();
  }

  show(region: Sound | undefined, flagged?: RegionQuestion): void {
    if (region?.id !== this.shownId) this.activate(undefined);
    this.shownId = region?.id;
    for (const field of this.fields) field.show(region, field.question === flagged);
  }

  focus(question: RegionQuestion): void {
    const field = this.fields.find((field) => field.question === question);
    this.activate(this.own.find((own) => own === field));
    if (field) goTo(field.element);
  }

  /** On a phone the next question is below the fold. */
  scrollToMissing(): void {
    const { selected } = this.annotation;
    const missing = selected && this.missingFrom(selected);
    const field = this.fields.find(({ question }) => question === missing);
    field?.element.scrollIntoView({ block: "nearest" });
  }

  private answer(question: RegionQuestion, id: number | undefined, entry: Entry): void {
    const { annotation, host } = this;
    const [region, selected] = [annotation.find(id), annotation.selected];
    if (id === undefined) host.say(host.text("select_first"));
    if (!region || host.signal.aborted) return;
    annotation.update(question.edit, region.id, question.withEntry(region, entry));
    // Typing may be handed on after its region was left, and an edit selects its region.
    annotation.select(selected?.id);
  }

  private activate(field: QuestionField | undefined): void {
    this.active?.element.classList.remove("active");
    this.active = field;
    field?.element.classList.add("active");
  }

  private next(): void {
    const current = this.active ?? this.typedIn();
    const field = this.own[current ? this.own.indexOf(current) + 1 : 0];
    if (!this.annotation.selected) this.host.say(this.host.text("select_first"));
    else if (field) this.focus(field.question);
    else this.leave();
  }

  private leave(): void {
    this.activate(undefined);
    this.track.focus({ preventScroll: true });
  }

  private typedIn(): QuestionField | undefined {
    return this.own.find(({ element }) => element.querySelector("input:focus, textarea:focus"));
  }

  private onPress(): void {
    this.flush();
    this.activate(undefined);
  }

  private onKey(event: KeyboardEvent): void {
    const [chord, typedIn] = [chordOf(event), this.typedIn()];
    if (!isTyping(event) && !/^(shift\+)?(arrow|page|home|end)/.test(chord)) this.flush();
    const field = typedIn ?? this.active;
    if (!field || event.isComposing || document.querySelector("dialog[open]")) return;
    if (this.element.closest("[inert]") || (isTyping(event) && !typedIn)) return;
    if (event.key === "Tab") this.activate(undefined);
    if (chord === "escape") this.leave();
    else if (chord === "enter") this.next();
    else if (!DIGITS.includes(chord) || isTyping(event)) return;
    else if (!event.repeat && chooseByDigit(field.element, field.question, chord)) this.next();
    event.preventDefault();
    event.stopPropagation();
  }
}
