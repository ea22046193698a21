// One yes-or-no question for each label in turn, each with the time that it took.
import { labelHelp } from "../../labels/help";
import type { LabelChoice } from "../../labels/types";
import { fill, h, setText } from "../../shared/dom";
import { clamp, toMillisecond } from "../../shared/time";
import { button, caption, enable, oncePerPress } from "../../timeline/controls";
import type { Actions, KeyChanges } from "../../timeline/keys";
import { ConfidenceScale, lacksConfidence } from "./confidence";
import type { Form, Tag, TagContext } from "./types";
import { answerText } from "./wording";

const KEY_OF = { yes: "Y", no: "N", "not sure": "U" };

export class Questions implements Form {
  readonly element: HTMLElement;
  readonly actions: Actions;
  readonly keyChanges: KeyChanges;
  private readonly labels: LabelChoice[];
  private readonly tags: Map<string, Tag>;
  private readonly seconds: number[];
  private readonly answerButtons = new Map<Tag["answer"], HTMLElement>();
  private readonly counter = h("p", { class: "muted" });
  private readonly question = h("h2", { id: "tag-question", "aria-live": "polite" });
  private readonly help = h("div");
  private readonly rating = h("div", { class: "rating" });
  private readonly done = h("p", { class: "all-answered", role: "status" });
  private readonly back = button("quiet", () => this.goTo(this.at - 1));
  private readonly next = button("quiet", () => this.goTo(this.at + 1));
  private scale?: ConfidenceScale;
  private at: number;
  private since: number;

  constructor(
    private readonly context: TagContext,
    private readonly save: () => void,
  ) {
    const { screen, draft, text } = context;
    this.labels = screen.labels;
    this.tags = new Map(draft.tags?.map((tag) => [tag.label, tag]));
    this.seconds = this.labels.map((_, i) => draft.seconds?.[i] ?? 0);
    this.at = draft.at ?? 0;
    this.since = draft.since ?? 0;
    for (const answer of ["yes", "no", "not sure"] as const) {
      if (answer === "not sure" && !screen.not_sure) continue;
      const choose = oncePerPress(button("", () => this.say(answer)));
      caption(choose, null, answerText(answer, text), KEY_OF[answer]);
      this.answerButtons.set(answer, choose);
    }
    this.back.append(text("tag_back"));
    this.next.append(text("tag_next"));
    const several = this.labels.length > 1;
    this.element = h(
      "div",
      { class: "card tag-form", role: "group", "aria-labelledby": "tag-question" },
      several && h("div", { class: "question-place" }, this.counter, this.back, this.next),
      this.question,
      this.help,
      h("div", { class: "yes-or-no" }, ...this.answerButtons.values()),
      screen.confidence !== null && this.rating,
      several && this.done,
    );
    const digits = Array.from({ length: screen.confidence ?? 0 }, (_, i) => String(i + 1));
    this.actions = {
      yes: () => this.say("yes"),
      no: () => this.say("no"),
      notSure: screen.not_sure && (() => this.say("not sure")),
      confidence: digits.length > 0 && ((digit) => this.rate(Number(digit))),
      step: several && ((chord) => this.goTo(this.at + (chord === "arrowup" ? -1 : 1))),
    };
    this.keyChanges = {
      yes: { help: "yes" },
      no: { help: "no" },
      confidence: { chords: digits, shown: [`1 … ${digits.at(-1)}`], help: "tag_how_sure" },
      step: { help: "tag_help_step" },
    };
    this.showQuestion();
  }

  draft() {
    const { at, since } = this;
    return { tags: [...this.tags.values()], at, since, seconds: [...this.seconds] };
  }

  check(): string | undefined {
    if (this.firstOpen === this.labels.length) return;
    this.goTo(this.firstOpen);
    const unanswered = !this.tags.has(this.label.value);
    const message = unanswered ? "tag_unanswered" : "tag_confidence_missing";
    return this.context.text(message, { label: this.label.text });
  }

  answer() {
    this.countTime();
    const tags = this.labels.flatMap(({ value }, i) => {
      const tag = this.tags.get(value);
      return tag ? [{ ...tag, seconds: this.seconds[i] }] : [];
    });
    return { tags };
  }

  private get label(): LabelChoice {
    return this.labels[this.at] as LabelChoice;
  }

  /** The place of the first question that needs more, or the number of questions if none does. */
  private get firstOpen(): number {
    const place = this.labels.findIndex(({ value }) => {
      const tag = this.tags.get(value);
      return !tag || lacksConfidence(tag, this.context.screen);
    });
    return place < 0 ? this.labels.length : place;
  }

  private say(answer: Tag["answer"]): void {
    const { value: label } = this.label;
    const earlier = this.tags.get(label);
    this.context.log("tag", { label, answer });
    this.record(earlier?.answer === answer ? earlier : { label, answer, confidence: null });
  }

  private rate(confidence: number): void {
    const { context, label } = this;
    const tag = this.tags.get(label.value);
    if (!tag) context.say(context.text("tag_unanswered", { label: label.text }));
    if (!tag || tag.answer === "not sure") return;
    context.log("confidence", { label: label.value, confidence });
    this.record({ ...tag, confidence });
  }

  private record(tag: Tag): void {
    this.tags.set(tag.label, tag);
    this.goTo(this.at + 1);
  }

  /** Never past a question that needs more. */
  private goTo(place: number): void {
    this.countTime();
    const from = this.at;
    this.at = clamp(place, 0, Math.min(this.firstOpen, this.labels.length - 1));
    this.save();
    if (this.at === from) this.showAnswer();
    else this.showQuestion();
  }

  private countTime(): void {
    const now = this.context.elapsed();
    const spent = (this.seconds[this.at] ?? 0) + Math.max(0, now - this.since);
    this.seconds[this.at] = toMillisecond(spent);
    this.since = now;
  }

  private showQuestion(): void {
    const { context, label } = this;
    const { screen, text } = context;
    setText(this.counter, text("tag_place", { number: this.at + 1, of: this.labels.length }));
    setText(this.question, text("tag_question", { label: label.text }));
    fill(this.help, labelHelp(label, context));
    if (screen.confidence) {
      const hadFocus = this.rating.contains(document.activeElement);
      this.scale = new ConfidenceScale(screen.confidence, label.text, text, (n) => this.rate(n));
      fill(this.rating, h("h3", {}, text("tag_how_sure")), this.scale.element);
      if (hadFocus) this.answerButtons.get("yes")?.focus();
    }
    this.showAnswer();
  }

  private showAnswer(): void {
    const tag = this.tags.get(this.label.value);
    for (const [answer, choose] of this.answerButtons) {
      choose.setAttribute("aria-pressed", String(tag?.answer === answer));
    }
    this.scale?.show(tag?.confidence ?? null);
    this.rating.inert = !tag || tag.answer === "not sure";
    const { firstOpen, labels } = this;
    enable(this.back, this.at > 0);
    enable(this.next, this.at < Math.min(firstOpen, labels.length - 1));
    setText(this.done, firstOpen === labels.length ? this.context.text("tag_all_answered") : "");
  }
}
