// What a person can do in a search. The panels show this state and call these methods.

import type { Host } from "../../shared/host";
import { call, type Refusal, randomId } from "../../shared/http";
import { formatTime, loggedSpan, type Span, toMillisecond } from "../../shared/time";
import { Labels, type Verdict } from "../../sync/labels";
import type { RegionStore } from "../../timeline/region-editor";
import type { Viewport } from "../../timeline/viewport";
import { Adviser, overlap } from "./adviser";
import { Listening } from "./listening";
import type { Item, SearchOptions, SearchState, Suggestion } from "./types";
import { searchView, viewOf } from "./view";

const OPENING_MS = 700;

export class Search implements RegionStore<Item> {
  readonly host: Host;
  readonly labels: Labels;
  readonly adviser: Adviser;
  readonly listening: Listening;
  readonly view: Viewport;
  /** Something that went wrong, and for screen readers what just happened. */
  problem = "";
  news = "";
  onChange = () => {};
  isMarking = () => false;
  private selectedId?: string;
  /** The person has answered everything, so the next round plays as soon as it comes. */
  private eager = false;
  private advisedToStop = false;
  /** For each action, the regions as they were before it. */
  private history: Item[][] = [];

  constructor(
    readonly options: SearchOptions,
    readonly state: SearchState,
    private readonly signal: AbortSignal,
  ) {
    const { api, text, log } = options;
    this.host = { text, log, signal, say: (problem) => this.report(problem) };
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
    this.view = searchView(state.duration);
    this.listening = new Listening(this, api);
  }

  get selected(): Item | undefined {
    return this.adviser.item(this.selectedId);
  }

  /** All that is drawn, with the selection last and so on top. */
  get items(): Item[] {
    const { selected, adviser } = this;
    const others = [...adviser.labelled, ...adviser.waiting].filter(
      ({ id }) => id !== selected?.id,
    );
    return selected ? [...others, selected] : others;
  }

  /** The views in which the next suggestions will be shown. */
  get comingViews(): Span[] {
    const { waiting } = this.adviser;
    const at = Math.max(
      0,
      waiting.findIndex(({ id }) => id === this.selectedId),
    );
    return waiting.slice(at, at + 2).map((item) => {
      const [onset, seconds] = viewOf(item, this.view);
      return { onset, offset: onset + seconds };
    });
  }

  get canUndo(): boolean {
    return this.history.length > 0;
  }

  start(): void {
    const [first] = this.adviser.waiting;
    if (first) this.goTo(first.id);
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

  /** Select, and bring the view and the playhead there. */
  goTo(id: string | undefined, play = false): void {
    this.selectedId = id;
    this.eager = false;
    const item = this.selected;
    if (item) {
      this.view.moveTo(...viewOf(item, this.view));
      this.listening.cue(item, play);
      this.news = this.describe(item);
    }
    this.update();
  }

  /** Select without moving the view or the playhead. */
  select(id: string | undefined): void {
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
    if (next) this.goTo(next.id, true);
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

  /** `edges` are new ones, where a suggestion was redrawn. */
  judge(before: Item[], verdict: Verdict, edges?: Span): void {
    const { log, text } = this.options;
    const items = before.map((item) => ({ ...item, ...edges, verdict }));
    if (!this.write(items, before)) return;
    for (const item of items) {
      if (!item.suggestion)
        log(verdict === "none" ? "delete" : "label", { ...loggedSpan(item), verdict });
      else if (verdict === "other") log("reject", detailsOf(item.suggestion));
      else log("accept", { ...detailsOf(item.suggestion), onset: item.onset, offset: item.offset });
    }
    this.news = text(`search_judged_${verdict}`);
    this.update();
  }

  /** Drawing over the selected suggestion accepts it, with these edges. */
  create(span: Span): void {
    const item = this.selected;
    if (item?.verdict === "none" && overlap(item, span) > 0) {
      this.judge([item], "target", span);
      return;
    }
    const drawn: Item = { ...span, id: randomId(), verdict: "target" };
    if (!this.write([drawn], [{ ...drawn, verdict: "none" }])) return;
    this.options.log("create", loggedSpan(drawn));
    this.news = this.describe(drawn);
    this.select(drawn.id);
  }

  reshape(item: Item, { onset, offset }: Span, edit: "move" | "resize"): void {
    const changed = { ...item, onset, offset };
    if (onset === item.onset && offset === item.offset) return;
    if (!this.write([changed], [item])) return;
    this.options.log(edit, loggedSpan(changed));
    this.news = this.describe(changed);
    this.select(item.id);
  }

  undo(): void {
    const before = this.history.pop();
    if (!before?.[0] || !this.write(before)) return;
    this.options.log("undo", loggedSpan(before[0]));
    this.listening.stop();
    this.goTo(before[0].id);
  }

  private report(problem: string): void {
    this.problem = problem;
    this.update();
  }

  update(): void {
    if (this.signal.aborted) return;
    this.listening.prefetch(this.adviser.waiting);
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
    const plays = this.state.switches.plays_on || this.listening.touring;
    if (!next) this.listening.stop();
    this.goTo(next?.id, plays);
    this.eager = !next && this.state.switches.plays_on;
  }

  private onRound(suggestions: Suggestion[]): void {
    for (const suggestion of suggestions) {
      const shown = suggestion.confidence;
      const confidence = shown === null ? undefined : toMillisecond(shown);
      this.options.log("suggest", { ...detailsOf(suggestion), confidence });
    }
    const [first] = this.adviser.waiting;
    const idle = !this.selected && !this.listening.player.playing && !this.isMarking();
    if (first && idle) this.goTo(first.id, this.eager && !document.hidden);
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

function detailsOf({ id, start, end }: Suggestion): object {
  return { ...loggedSpan({ onset: start, offset: end }), suggestion: id };
}
