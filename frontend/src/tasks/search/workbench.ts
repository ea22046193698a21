// What a person can do in a search. The panels show this state and call these methods.

import { call, type Refusal, randomId } from "../../shared/http";
import { formatTime, toMillisecond } from "../../shared/time";
import { DeviceStorage } from "../../sync/device-storage";
import { Labels } from "../../sync/labels";
import { dragged, type Grip, SHORTEST_SECONDS, spanBetween } from "../../timeline/geometry";
import { Adviser, overlap } from "./adviser";
import { Listening } from "./listening";
import { Timeline } from "./timeline";
import type { Item, SearchOptions, SearchState, Span, Suggestion, Verdict } from "./types";

const OPENING_MS = 700;

export class Workbench {
  readonly storage = new DeviceStorage();
  readonly labels: Labels;
  readonly adviser: Adviser;
  readonly listening: Listening;
  readonly timeline: Timeline;
  /** Where a region that is being marked by key begins. */
  marking?: number;
  /** Something that went wrong, and for screen readers what just happened. */
  problem = "";
  news = "";
  onChange = () => {};
  private selectedId?: string;
  /** The person has answered everything, so the next round plays as soon as it comes. */
  private eager = false;
  private advisedToStop = false;
  private history: Item[][] = [];

  constructor(
    readonly options: SearchOptions,
    readonly state: SearchState,
    private readonly signal: AbortSignal,
  ) {
    const { api, text, log } = options;
    const onRefused = (refusal: Refusal) => this.refused(refusal);
    const onChange = () => {
      this.update();
      this.adviser.catchUp();
    };
    const onChangedElsewhere = (region: string) => {
      const steps = this.history.map((step) => step.filter(({ id }) => id !== region));
      this.history = steps.filter((step) => step.length);
    };
    const labelled = { onChange, onChangedElsewhere, onRefused };
    this.labels = new Labels(api, state.regions, labelled, signal);
    const onOutlook = ({ stop }: { stop: boolean }) => {
      if (stop !== this.advisedToStop) log("advice", { stop });
      this.advisedToStop = stop;
      this.update();
    };
    const advised = { onRound: (made: Suggestion[]) => this.onRound(made), onOutlook, onRefused };
    this.adviser = new Adviser(api, state, this.labels, advised, signal);
    this.timeline = new Timeline(
      api,
      state.duration,
      text,
      (to) => this.listening.seek(to),
      signal,
    );
    this.listening = new Listening(this, signal);
  }

  get selected(): Item | undefined {
    return this.adviser.item(this.selectedId);
  }

  get canUndo(): boolean {
    return this.history.length > 0;
  }

  start(): void {
    const [first] = this.adviser.waiting;
    if (first) this.select(first.id);
    else this.listening.resume();
    this.update();
    this.labels.flush();
    // With suggestions at hand, the server should draw the waveforms before it wakes its engine.
    setTimeout(() => this.adviser.catchUp(), first ? OPENING_MS : 0);
  }

  /** Learn what another tab has done meanwhile. */
  async refresh(): Promise<void> {
    const { version } = this.labels;
    const state = await call<SearchState>("GET", this.options.api, { signal: this.signal });
    this.adviser.refresh(state);
    this.labels.refresh(state.regions, version);
  }

  select(id: string | undefined, play = false): void {
    this.selectedId = id;
    this.eager = false;
    const item = this.selected;
    if (item) {
      this.timeline.reveal(item);
      this.listening.cue(item, play);
      this.news = this.describe(item);
    }
    this.update();
  }

  /** Select without moving the view or the playhead. */
  pick(id: string | undefined): void {
    this.selectedId = id;
    this.eager = false;
    this.update();
  }

  /** The previous or next in the list that the selection is in. */
  step(by: number): void {
    const { waiting, labelled } = this.adviser;
    const verdict = this.selected?.verdict ?? (waiting.length ? "none" : "target");
    const list = verdict === "none" ? waiting : labelled.filter((i) => i.verdict === verdict);
    const at = list.findIndex(({ id }) => id === this.selectedId);
    const next = list.at((at < 0 ? Math.min(by, 0) : at + by) % list.length);
    if (next) this.select(next.id, true);
  }

  /** Say whether the selection is the sound, and go on to the next suggestion. */
  answer(verdict: "target" | "other"): void {
    const item = this.selected;
    const { waiting } = this.adviser;
    const after = waiting[waiting.findIndex(({ id }) => id === item?.id) + 1];
    if (item && item.verdict !== verdict) this.judge([item], verdict);
    // A correction stays in view.
    if (item && item.verdict !== "none" && item.verdict !== verdict) return;
    if (this.state.suggests) this.advance(after?.id);
  }

  rejectHeard(): void {
    const heard = this.listening.heardAndWaiting;
    if (!heard.length) return;
    this.judge(heard, "other");
    this.advance();
  }

  /** A drawn region goes; a suggestion becomes a "no". */
  remove(item: Item): void {
    if (item.verdict === "none") this.answer("other");
    else this.judge([item], item.suggestion ? "other" : "none");
  }

  judge(items: Item[], verdict: Verdict): void {
    const { log, text } = this.options;
    const spans = items.map((item) => ({ ...item, verdict }));
    if (!this.write(spans, items)) return;
    for (const item of items) {
      if (!item.suggestion)
        log(verdict === "none" ? "delete" : "label", { ...timesOf(item), verdict });
      else if (verdict === "other") log("reject", detailsOf(item.suggestion));
      else log("accept", { ...detailsOf(item.suggestion), onset: item.onset, offset: item.offset });
    }
    this.news = text(`search_judged_${verdict}`);
    this.update();
  }

  /** Drawing over the selected suggestion accepts it, with these edges. */
  draw(span: Span): void {
    const item = this.selected;
    if (item?.verdict === "none" && overlap(item, span) > 0) {
      this.judge([{ ...item, onset: span.onset, offset: span.offset }], "target");
      return;
    }
    const drawn: Item = { ...span, id: randomId(), verdict: "target" };
    if (!this.write([drawn], [{ ...drawn, verdict: "none" }])) return;
    this.options.log("create", timesOf(drawn));
    this.news = this.describe(drawn);
    this.pick(drawn.id);
  }

  reshape(item: Item, { onset, offset }: Span, grip: Grip): void {
    const changed = { ...item, onset, offset };
    if (onset === item.onset && offset === item.offset) return;
    if (!this.write([changed], [item])) return;
    this.options.log(grip === "body" ? "move" : "resize", timesOf(changed));
    this.news = this.describe(changed);
    this.pick(item.id);
  }

  shift(grip: Grip, by: (item: Item) => number): void {
    const item = this.selected;
    if (item) this.reshape(item, dragged(item, grip, by(item), this.state.duration), grip);
  }

  /** Once where the sound starts, and once where it ends. */
  mark(): void {
    const [from, now] = [this.marking, this.listening.deck.position];
    this.marking = from === undefined ? now : undefined;
    this.timeline.showSketch();
    if (from !== undefined && Math.abs(now - from) >= SHORTEST_SECONDS) {
      this.draw(spanBetween(from, now, this.state.duration));
    }
    this.update();
  }

  escape(): void {
    if (this.marking === undefined) this.selectedId = undefined;
    this.marking = undefined;
    this.timeline.showSketch();
    this.update();
  }

  undo(): void {
    const before = this.history.pop();
    if (!before?.[0] || !this.write(before)) return;
    this.options.log("undo", timesOf(before[0]));
    this.listening.stop();
    this.select(before[0].id);
  }

  zoom(factor: number): void {
    this.timeline.zoom(factor);
    const { onset, offset } = this.timeline.view;
    this.options.log("zoom", timesOf({ onset, offset }));
    this.update();
  }

  report(problem: string): void {
    this.problem = problem;
    this.update();
  }

  update(): void {
    if (this.signal.aborted) return;
    const { labelled, waiting } = this.adviser;
    const { selected } = this;
    const others = [...labelled, ...waiting].filter(({ id }) => id !== selected?.id);
    this.timeline.showItems(selected ? [...others, selected] : others, selected?.id);
    const at = Math.max(
      0,
      waiting.findIndex(({ id }) => id === selected?.id),
    );
    for (const item of waiting.slice(at, at + 2)) this.timeline.prefetch(item);
    this.listening.prefetch(waiting);
    this.onChange();
  }

  private write(items: Item[], before?: Item[]): boolean {
    if (this.state.closed) return false;
    if (before) this.history.push(before);
    this.problem = "";
    const at = this.options.elapsed();
    for (const item of items) this.labels.write(item.id, item.verdict, item, at);
    return true;
  }

  private advance(preferred?: string): void {
    const { waiting } = this.adviser;
    const next = waiting.find(({ id }) => id === preferred) ?? waiting[0];
    if (!next) this.listening.stop();
    this.select(next?.id, true);
    this.eager = !next;
  }

  private onRound(suggestions: Suggestion[]): void {
    for (const suggestion of suggestions) {
      const confidence = toMillisecond(suggestion.confidence);
      this.options.log("suggest", { ...detailsOf(suggestion), confidence });
    }
    const [first] = this.adviser.waiting;
    const idle = !this.selected && !this.listening.deck.playing && this.marking === undefined;
    if (first && idle) this.select(first.id, this.eager && !document.hidden);
    else this.update();
  }

  private refused({ code, message }: Refusal): void {
    const over = code === "closed" || code === "not_found";
    this.state.closed ||= over;
    if (code !== "no_example") this.report(over ? this.options.text("search_closed") : message);
  }

  private describe(item: Item): string {
    const times = { start: formatTime(item.onset), end: formatTime(item.offset) };
    const { text } = this.options;
    return text("search_selected", { kind: text(`search_kind_${item.verdict}`), ...times });
  }
}

function timesOf({ onset, offset }: Span): { start: number; end: number } {
  return { start: toMillisecond(onset), end: toMillisecond(offset) };
}

function detailsOf({ id, start, end }: Suggestion): object {
  return { ...timesOf({ onset: start, offset: end }), suggestion: id };
}
