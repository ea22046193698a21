// A person's labels. Each is kept on this device until the server has it.
import type { Shelf } from "../participant/storage";
import { call, Refusal, randomId } from "../shared/http";
import { toMillisecond } from "../shared/time";
import type { Label, Region, Span, Verdict } from "./types";

export interface LedgerListener {
  onChange(): void;
  /** Another tab had labelled the region since this one last saw it. */
  onOverruled(): void;
  onRefused(refusal: Refusal): void;
}

type Storage = Pick<Shelf, "read" | "write" | "remove" | "names" | "durable">;

const BATCH = 100;

export class Ledger {
  /** As the person sees them: the server's, and over those what is still unsent. */
  regions = new Map<string, Region>();
  /** Changes whenever a label is written or stored. */
  version = 0;
  failing = false;
  private stored: Map<string, Region>;
  private unsent: Label[];
  private sending?: Promise<void>;
  private order = 0;
  private readonly prefix: string;

  constructor(
    private readonly api: string,
    stored: Region[],
    private readonly shelf: Storage,
    private readonly listener: LedgerListener,
    private readonly signal: AbortSignal,
  ) {
    this.prefix = `earmark-search:${api}:label:`;
    this.stored = byId(stored);
    const kept: [number, Label][] = shelf
      .names(this.prefix)
      .map((name) => JSON.parse(shelf.read(name) ?? "null"))
      .filter(Boolean);
    this.unsent = kept.sort(([a], [b]) => a - b).map(([, label]) => label);
    this.merge();
  }

  get saved(): boolean {
    return this.unsent.length === 0;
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
    this.order = Math.max(this.order + 1, Date.now());
    // One item a label, so that two tabs never write over each other.
    this.shelf.write(this.prefix + label.key, JSON.stringify([this.order, label]));
    this.unsent.push(label);
    this.changed();
    this.flush();
  }

  /** Take the server's regions, unless something was labelled since they were asked for. */
  refresh(stored: Region[], askedAt: number): void {
    if (askedAt !== this.version) return;
    this.stored = byId(stored);
    this.changed();
  }

  /** Resolves once the server has answered for every label. */
  async flush(): Promise<void> {
    while (!this.saved && !this.signal.aborted) {
      this.sending ??= this.send(this.unsent.slice(0, BATCH)).finally(() => {
        this.sending = undefined;
      });
      await this.sending;
    }
  }

  private async send(labels: Label[]): Promise<void> {
    const { signal, listener } = this;
    const onRetry = () => {
      this.failing = true;
      listener.onChange();
    };
    try {
      const options = { body: { labels }, signal, onRetry, keepalive: true };
      const reply = await call<{ regions: Region[] }>("POST", `${this.api}labels/`, options);
      const ours = byId(labels);
      for (const region of reply.regions) this.stored.set(region.region, region);
      this.settle(labels);
      if (reply.regions.some(({ region, key }) => ours.get(region)?.key !== key)) {
        listener.onOverruled();
      }
    } catch (error) {
      if (!(error instanceof Refusal)) return;
      if (error.status === 400 && labels.length > 1) {
        // One bad label must not take the others with it.
        for (const label of labels) await this.send([label]);
        return;
      }
      if (["invalid", "closed", "not_found"].includes(error.code)) {
        this.settle(labels);
        return listener.onRefused(error);
      }
      // Not the search's own word: a proxy's or a hotspot's, say. The labels wait.
      onRetry();
      await new Promise((resolve) => setTimeout(resolve, 2000));
    }
  }

  private settle(labels: Label[]): void {
    for (const { key } of labels) this.shelf.remove(this.prefix + key);
    this.unsent = this.unsent.filter((label) => !labels.includes(label));
    this.failing = false;
    this.changed();
  }

  private merge(): void {
    this.regions = byId([...this.stored.values(), ...this.unsent]);
  }

  private changed(): void {
    this.version++;
    this.merge();
    this.listener.onChange();
  }
}

function byId(regions: Region[]): Map<string, Region> {
  return new Map(regions.map((region) => [region.region, region]));
}
