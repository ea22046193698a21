// Work that the server may not have yet. It is kept on the device, one item a save so that tabs
// never write over each other, and any tab sends all of it, oldest first.
import { retrying } from "../shared/http";
import type { DeviceStorage } from "./device-storage";

export type SaveState = "saved" | "saving" | "offline" | "offline_unkept";

export interface PendingSave<Content> {
  id: string;
  /** When it was last written, in milliseconds. */
  order: number;
  content: Content;
}

export interface Sender<Content> {
  /** The most saves that `send` takes. */
  batch: number;
  /**
   * One attempt, which settles each save that the server has answered for, and throws if it is to
   * be repeated. Another tab may be sending the same saves.
   */
  send(saves: PendingSave<Content>[], signal: AbortSignal): Promise<void>;
  /** Whether the person is waiting for this to arrive, as they are not for a log. */
  isAwaited(content: Content): boolean;
  onChange(): void;
}

export const EDIT_DELAY_MS = 400;
/** A save that has lain this long is not being sent by its own tab. */
const ABANDONED_MS = 4000;

export class SaveQueue<Content> {
  /** This page sees these through even if another tab sends them first, to learn the outcome. */
  private readonly own = new Map<string, PendingSave<Content>>();
  private readonly asidePrefix: string;
  private order = 0;
  private failing = false;
  private sending?: AbortController;
  private timer?: ReturnType<typeof setTimeout>;
  private due = Number.POSITIVE_INFINITY;
  private readonly flushes: (() => void)[] = [];

  constructor(
    private readonly prefix: string,
    private readonly storage: DeviceStorage,
    private readonly sender: Sender<Content>,
    private readonly signal: AbortSignal,
  ) {
    this.asidePrefix = `earmark:aside:${prefix}`;
    const sendAbandoned = () => {
      const isAbandoned = ({ order }: PendingSave<Content>) => Date.now() - order > ABANDONED_MS;
      if (this.pending.some(isAbandoned)) this.sendWithin(0);
    };
    const watch = setInterval(sendAbandoned, ABANDONED_MS / 2);
    const warnIfAtRisk = (event: Event) => {
      if (!storage.durable && this.isAwaited) event.preventDefault();
    };
    globalThis.addEventListener?.("beforeunload", warnIfAtRisk, { signal });
    signal.addEventListener("abort", () => {
      clearInterval(watch);
      this.stopSending();
      this.endFlushes();
    });
  }

  get state(): SaveState {
    if (this.failing) return this.storage.durable ? "offline" : "offline_unkept";
    return this.isAwaited ? "saving" : "saved";
  }

  /** The saves of every tab, open or closed, oldest first. */
  get pending(): PendingSave<Content>[] {
    const others = this.stored(this.prefix).filter(({ id }) => !this.own.has(id));
    return [...others, ...this.own.values()].sort((a, b) => a.order - b.order);
  }

  get ownPending(): Content[] {
    return [...this.own.values()].map(({ content }) => content);
  }

  /** Work that lost to other work, kept until the person has chosen between them. Oldest first. */
  get aside(): PendingSave<Content>[] {
    return this.stored(this.asidePrefix).sort((a, b) => a.order - b.order);
  }

  /** Keep this on the device now, in place of any save with that id, and send it within `delay`. */
  keep(id: string, content: Content, delay = 0): void {
    this.order = Math.max(this.order + 1, Date.now());
    this.own.set(id, { id, order: this.order, content });
    this.storage.write(this.prefix + id, JSON.stringify([this.order, content]));
    this.sendWithin(delay);
    this.sender.onChange();
  }

  /** Take what other pages have left as this page's own. Only for saves that never change. */
  adoptPending(): void {
    for (const save of this.pending) {
      this.own.set(save.id, save);
      this.order = save.order;
    }
  }

  /** The server has answered for this save. False if it has been rewritten or settled meanwhile. */
  settle({ id, order }: PendingSave<Content>): boolean {
    const wasStored = this.read(this.prefix, id)?.order === order;
    if (wasStored) this.storage.remove(this.prefix + id);
    return (this.own.get(id)?.order === order && this.own.delete(id)) || wasStored;
  }

  discard(id: string): void {
    this.own.delete(id);
    this.storage.remove(this.prefix + id);
  }

  setAside(id: string, content: Content): void {
    this.storage.write(this.asidePrefix + id, JSON.stringify([Date.now(), content]));
  }

  discardAside(id: string): void {
    this.storage.remove(this.asidePrefix + id);
  }

  /** Resolves once the server has answered for every save. */
  async flush(): Promise<void> {
    if (this.signal.aborted || !this.pending.length) return;
    this.sendWithin(0);
    await new Promise<void>((resolve) => this.flushes.push(resolve));
  }

  /** Send now, without waiting for an attempt that is under way. */
  async send(onFailure?: () => void): Promise<void> {
    this.stopSending();
    if (this.signal.aborted) return;
    this.sending = new AbortController();
    const { signal } = this.sending;
    const onRetry = () => {
      this.setFailing(true);
      onFailure?.();
    };
    await retrying(() => this.sendPending(signal), { signal, onRetry }).catch(() => {});
    if (signal.aborted) return;
    this.sending = undefined;
    if (this.own.size) this.sendWithin(this.flushes.length ? 0 : EDIT_DELAY_MS);
    else this.endFlushes();
    this.setFailing(false);
  }

  private async sendPending(signal: AbortSignal): Promise<void> {
    const { pending, sender } = this;
    while (pending.length && !signal.aborted) {
      // A refusal that the sender did not settle is a proxy's or a hotspot's, and passes.
      await sender.send(pending.splice(0, sender.batch), signal).catch((cause) => {
        throw new Error("Not sent.", { cause });
      });
    }
  }

  private sendWithin(delay: number): void {
    if (this.sending || performance.now() + delay >= this.due) return;
    clearTimeout(this.timer);
    this.due = performance.now() + delay;
    this.timer = setTimeout(() => this.send(), delay);
  }

  private stopSending(): void {
    clearTimeout(this.timer);
    this.due = Number.POSITIVE_INFINITY;
    this.sending?.abort();
    this.sending = undefined;
  }

  private endFlushes(): void {
    for (const resolve of this.flushes.splice(0)) resolve();
  }

  private setFailing(failing: boolean): void {
    this.failing = failing;
    this.sender.onChange();
  }

  private get isAwaited(): boolean {
    return this.ownPending.some(this.sender.isAwaited);
  }

  private stored(prefix: string): PendingSave<Content>[] {
    const ids = this.storage.names(prefix).map((name) => name.slice(prefix.length));
    return ids.flatMap((id) => this.read(prefix, id) ?? []);
  }

  private read(prefix: string, id: string): PendingSave<Content> | undefined {
    const item = JSON.parse(this.storage.read(prefix + id) ?? "null");
    // The first release kept a screen's work with no order.
    const [order, content] = Array.isArray(item) ? item : [0, item];
    return content ? { id, order, content } : undefined;
  }
}
