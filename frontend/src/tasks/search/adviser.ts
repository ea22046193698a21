// The machine's side: rounds of suggestions, fetched before they are needed, and the outlook.

import { call, Refusal } from "../../shared/http";
import type { Span } from "../../shared/time";
import type { Labels } from "../../sync/labels";
import type { Item, Outlook, SearchState, Suggestion } from "./types";

export interface AdviserListener {
  onRound(suggestions: Suggestion[]): void;
  onOutlook(outlook: Outlook): void;
  onRefused(refusal: Refusal): void;
}

/** The next round is made while this many suggestions still wait, from the answers so far. */
const FETCH_AT = 1;

export class Adviser {
  outlook?: Outlook;
  private suggestions = new Map<string, Suggestion>();
  private rounds = 0;
  private working = false;
  /** The labels' version when the server last had nothing to suggest, and last gave an outlook. */
  private exhaustedAt = -1;
  private advisedAt = -1;
  private cached?: { version: number; count: number; items: Item[]; waiting: Item[] };

  constructor(
    private readonly api: string,
    private readonly state: SearchState,
    private readonly labels: Labels,
    private readonly listener: AdviserListener,
    private readonly signal: AbortSignal,
  ) {
    this.refresh(state);
  }

  refresh({ rounds, suggestions }: SearchState): void {
    if (rounds < this.rounds) return;
    this.rounds = rounds;
    this.suggestions = new Map(suggestions.map((suggestion) => [suggestion.id, suggestion]));
  }

  item(id: string | undefined): Item | undefined {
    if (id === undefined) return;
    const [region, suggestion] = [this.labels.regions.get(id), this.suggestions.get(id)];
    const span = region ?? suggestion;
    if (!span || (!suggestion && region?.verdict === "none")) return;
    const verdict = region?.verdict ?? "none";
    return { id, onset: span.onset, offset: span.offset, verdict, suggestion };
  }

  /** Everything that has a verdict, from the start of the recording to its end. */
  get labelled(): Item[] {
    return this.lists().items;
  }

  /** The unanswered suggestions, best first, but for those since marked another way. */
  get waiting(): Item[] {
    return this.lists().waiting;
  }

  get hasFound(): boolean {
    return this.labelled.some(({ verdict }) => verdict === "target");
  }

  get hasExample(): boolean {
    return this.state.has_example || this.hasFound;
  }

  get exhausted(): boolean {
    return this.exhaustedAt === this.labels.version;
  }

  /** Fetch whatever the labels so far call for. */
  async catchUp(): Promise<void> {
    if (this.working || !this.state.suggests || this.state.closed) return;
    this.working = true;
    const { labels, signal } = this;
    const { estimate, stop_advice, plays_on } = this.state.switches;
    const [fetchAt, advises] = [plays_on ? FETCH_AT : 0, estimate || stop_advice];
    try {
      while (!signal.aborted) {
        await labels.flush();
        const { version } = labels;
        if (!this.hasExample) break;
        if (this.waiting.length <= fetchAt && !this.exhausted) await this.fetchRound(version);
        else if (advises && this.advisedAt !== version) await this.fetchOutlook(version);
        else break;
      }
    } catch (error) {
      if (error instanceof Refusal) this.listener.onRefused(error);
    } finally {
      this.working = false;
    }
  }

  private async fetchRound(version: number): Promise<void> {
    const number = this.rounds + 1;
    const url = `${this.api}rounds/${number}/`;
    const reply = await call<{ suggestions: Suggestion[] }>("PUT", url, { signal: this.signal });
    for (const suggestion of reply.suggestions) this.suggestions.set(suggestion.id, suggestion);
    if (reply.suggestions.length) this.rounds = Math.max(this.rounds, number);
    else this.exhaustedAt = version;
    this.listener.onRound(reply.suggestions);
  }

  private async fetchOutlook(version: number): Promise<void> {
    const outlook = await call<Outlook>("GET", `${this.api}outlook/`, { signal: this.signal });
    this.advisedAt = version;
    this.outlook = outlook;
    this.listener.onOutlook(outlook);
  }

  private lists(): { items: Item[]; waiting: Item[] } {
    const [{ version }, count] = [this.labels, this.suggestions.size];
    if (this.cached?.version === version && this.cached.count === count) return this.cached;
    const itemsOf = (ids: Iterable<string>) => [...ids].flatMap((id) => this.item(id) ?? []);
    const items = itemsOf(this.labels.regions.keys())
      .filter(({ verdict }) => verdict !== "none")
      .sort((a, b) => a.onset - b.onset);
    const marked = (item: Item) =>
      items.some((other) => other.verdict === "target" && overlap(item, other) > length(item) / 2);
    const waiting = itemsOf(this.suggestions.keys()).filter(
      (item) => item.verdict === "none" && !marked(item),
    );
    this.cached = { version, count, items, waiting };
    return this.cached;
  }
}

function length({ onset, offset }: Span): number {
  return offset - onset;
}

export function overlap(a: Span, b: Span): number {
  return Math.min(a.offset, b.offset) - Math.max(a.onset, b.onset);
}
