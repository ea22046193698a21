// A person's labels in a search.
import { callOnce, Refusal, randomId } from "../shared/http";
import { type Span, toMillisecond } from "../shared/time";
import { DeviceStorage } from "./device-storage";
import { type PendingSave, SaveQueue, type SaveState } from "./save-queue";

export type Verdict = "target" | "other" | "none";

/** A region's latest label. */
export interface RegionState extends Span {
  region: string;
  key: string;
  verdict: Verdict;
}

export interface Label extends RegionState {
  replaces: string | null;
  at: number;
}

export interface LabelsListener {
  onChange(): void;
  /** The region is no longer as this page left it, so undoing would erase another tab's answer. */
  onChangedElsewhere(region: string): void;
  onRefused(refusal: Refusal): void;
}

const FINAL_REFUSALS = ["invalid", "closed", "not_found"];

export class Labels {
  /** As the person sees them: the server's, and over those what is still unsent. */
  regions: Map<string, RegionState>;
  /** Changes whenever a label is written or stored. */
  version = 0;
  private stored: Map<string, RegionState>;
  private readonly queue: SaveQueue<Label>;

  constructor(
    private readonly api: string,
    stored: RegionState[],
    private readonly listener: LabelsListener,
    signal: AbortSignal,
    storage = new DeviceStorage(),
  ) {
    const send = (saves: PendingSave<Label>[], attempt: AbortSignal) => this.send(saves, attempt);
    const sender = { batch: 100, send, isAwaited: () => true, onChange: () => listener.onChange() };
    this.queue = new SaveQueue(`earmark-search:${api}:label:`, storage, sender, signal);
    this.queue.adoptPending();
    this.stored = byRegion(stored);
    this.regions = byRegion([...stored, ...this.queue.ownPending]);
  }

  get saveState(): SaveState {
    return this.queue.state;
  }

  /** Answers that lost to a different one from another tab, oldest first. */
  get overruled(): Label[] {
    const labels = this.queue.aside.map(({ content }) => content);
    return labels.filter((label) => !saysTheSame(label, this.regions.get(label.region)));
  }

  write(region: string, verdict: Verdict, span: Span, at: number): void {
    const label: Label = {
      key: randomId(),
      region,
      replaces: this.regions.get(region)?.key ?? null,
      verdict,
      onset: toMillisecond(span.onset),
      offset: toMillisecond(span.offset),
      at,
    };
    this.regions.set(region, label);
    this.version++;
    this.queue.keep(label.key, label);
  }

  /** Give an overruled answer again, or let it go. */
  resolve(label: Label, giveAgain: boolean, at: number): void {
    if (giveAgain) {
      this.listener.onChangedElsewhere(label.region);
      this.write(label.region, label.verdict, label, at);
    }
    this.queue.discardAside(label.key);
    this.listener.onChange();
  }

  /** Take the server's regions, unless something was labelled since they were asked for. */
  refresh(stored: RegionState[], askedAt: number): void {
    if (askedAt !== this.version) return;
    this.stored = byRegion(stored);
    this.merge();
  }

  /** Resolves once the server has answered for every label given in this browser. */
  flush(): Promise<void> {
    return this.queue.flush();
  }

  private async send(saves: PendingSave<Label>[], signal: AbortSignal): Promise<void> {
    const labels = saves.map(({ content }) => content);
    let refusal: Refusal | undefined;
    try {
      const reply = await callOnce<{ regions: RegionState[]; overruled: string[] }>(
        "POST",
        `${this.api}labels/`,
        { body: { labels }, signal, keepalive: true },
      );
      for (const region of reply.regions) this.stored.set(region.region, region);
      for (const label of labels.filter(({ key }) => reply.overruled.includes(key))) {
        if (!saysTheSame(label, this.stored.get(label.region))) {
          this.queue.setAside(label.key, label);
        }
        if (label.replaces) this.queue.discardAside(label.replaces);
      }
    } catch (error) {
      if (!(error instanceof Refusal && error.code)) throw error;
      if (!FINAL_REFUSALS.includes(error.code)) {
        // A login that has ended, say. The labels wait until that is put right.
        this.listener.onRefused(error);
        throw error;
      }
      if (error.code === "invalid" && saves.length > 1) {
        // One bad label must not take the others with it.
        for (const save of saves) await this.send([save], signal);
        return;
      }
      refusal = error;
    }
    for (const save of saves) this.queue.settle(save);
    this.merge();
    if (refusal) this.listener.onRefused(refusal);
  }

  private merge(): void {
    const before = this.regions;
    this.regions = byRegion([...this.stored.values(), ...this.queue.ownPending]);
    this.version++;
    for (const [region, { key }] of before) {
      if (this.regions.get(region)?.key !== key) this.listener.onChangedElsewhere(region);
    }
    this.listener.onChange();
  }
}

function byRegion(regions: RegionState[]): Map<string, RegionState> {
  return new Map(regions.map((region) => [region.region, region]));
}

function saysTheSame(a: RegionState, b: RegionState | undefined): boolean {
  return a.verdict === b?.verdict && a.onset === b.onset && a.offset === b.offset;
}
