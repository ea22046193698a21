import { Refusal, randomId } from "../shared/http";
import { pauseAudio } from "../shared/player";
import type { Outbox } from "./outbox";
import { hasUnsavedWork, newParcel, type Parcel } from "./parcel";
import { Stopwatch } from "./stopwatch";
import type { State } from "./types";

export type SaveState = "saved" | "saving" | "offline" | "offline_unkept" | "failed";

export interface TurnListener {
  onSaveState(state: SaveState): void;
  onAccepted(next: State): void;
  /** `unsaved` is this page's draft, if the server never got it. */
  onRefused(refusal: Refusal, unsaved: unknown): void;
}

const EDIT_DELAY_MS = 400;
const LOG_DELAY_MS = 3000;
const HEARTBEAT_MS = 30_000;
const IDLE_AFTER_MS = 5 * 60_000;

/** The saving side of one screen: its clock, its log, its draft and at last its answer. */
export class Turn {
  private readonly parcel: Parcel;
  private readonly stopwatch: Stopwatch;
  private sending?: AbortController;
  private timer?: ReturnType<typeof setTimeout>;
  private due = Number.POSITIVE_INFINITY;
  private failing = false;
  private started = false;
  private focused = true;
  private lastActive = Date.now();

  /** With `recorded` false, as before consent, nothing but the answer leaves the page. */
  constructor(
    private readonly outbox: Outbox,
    state: State,
    private readonly listener: TurnListener,
    private readonly signal: AbortSignal,
    private readonly recorded: boolean,
  ) {
    this.parcel = newParcel(state, outbox.page);
    this.stopwatch = new Stopwatch(this.parcel.elapsed);
    signal.addEventListener("abort", () => this.stopSending());
  }

  get elapsed(): number {
    return this.stopwatch.seconds;
  }

  get submitted(): boolean {
    return this.parcel.final !== undefined;
  }

  /** Start the clock, once the screen can be used. */
  start(): void {
    const { signal } = this;
    this.started = true;
    this.runClock();
    if (this.parcel.base > 0) this.log("resume");
    document.addEventListener("visibilitychange", () => this.onVisibility(), { signal });
    addEventListener("pagehide", () => this.leave(), { signal });
    addEventListener("blur", () => this.setFocused(false), { signal });
    addEventListener("focus", () => this.comeBack(), { signal });
    addEventListener("beforeunload", (event) => this.warnIfAtRisk(event), { signal });
    for (const type of ["pointerdown", "keydown", "wheel"]) {
      const noteActivity = () => {
        this.lastActive = Date.now();
      };
      addEventListener(type, noteActivity, { signal, passive: true });
    }
    const heartbeat = setInterval(() => {
      if (!document.hidden && Date.now() - this.lastActive < IDLE_AFTER_MS) this.touch(0);
    }, HEARTBEAT_MS);
    signal.addEventListener("abort", () => clearInterval(heartbeat));
  }

  log(type: string, details: object = {}): void {
    if (!this.recording) return;
    const { page } = this.parcel;
    const n = this.outbox.nextEventNumber();
    this.parcel.log.push({ ...details, page, n, t: this.elapsed, type });
    this.lastActive = Date.now();
    this.touch(LOG_DELAY_MS);
  }

  save(draft: unknown): void {
    if (!this.recording) return;
    this.parcel.draft = structuredClone(draft);
    this.touch(EDIT_DELAY_MS);
    this.report();
  }

  submit(answer: unknown): void {
    if (this.submitted) return;
    this.log("submit");
    this.parcel.elapsed = this.elapsed;
    this.parcel.final = { key: randomId(), answer };
    this.runClock();
    this.outbox.keep(this.parcel);
    this.report();
    this.send();
  }

  private get recording(): boolean {
    return this.recorded && !this.submitted && !this.signal.aborted;
  }

  private runClock(): void {
    this.stopwatch.run(this.started && !document.hidden && !this.submitted);
  }

  private onVisibility(): void {
    this.runClock();
    if (document.hidden) this.leave();
    else this.comeBack();
  }

  private comeBack(): void {
    this.setFocused(true);
    // The reply tells at once whether another tab has moved on.
    this.touch(0);
  }

  private leave(): void {
    if (!this.recording) return;
    // Listening to a hidden tab would be work that the clock does not count.
    pauseAudio();
    this.setFocused(false);
    this.touch(0);
    this.send();
  }

  private setFocused(focused: boolean): void {
    if (focused !== this.focused) this.log(focused ? "focus" : "blur");
    this.focused = focused;
  }

  private warnIfAtRisk(event: BeforeUnloadEvent): void {
    const waiting = this.submitted || hasUnsavedWork(this.parcel);
    if (this.failing && waiting && !this.outbox.shelf.durable) event.preventDefault();
  }

  /** Keep the parcel on this device now, and send it within `delay`. */
  private touch(delay: number): void {
    if (!this.recording) return;
    this.parcel.revision++;
    this.parcel.elapsed = this.elapsed;
    this.outbox.keep(this.parcel);
    this.schedule(delay);
  }

  private schedule(delay: number): void {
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

  private async send(): Promise<void> {
    this.stopSending();
    this.sending = new AbortController();
    const { signal } = this.sending;
    const onRetry = () => {
      this.failing = true;
      this.report();
    };
    const outcome = await this.outbox.send(this.parcel, { signal, onRetry }).catch((e) => e);
    if (signal.aborted) return;
    this.sending = undefined;
    this.failing = false;
    if (outcome instanceof Refusal) return this.refused(outcome);
    if (outcome) {
      this.outbox.discard();
      return this.listener.onAccepted(outcome);
    }
    this.stopwatch.catchUp(this.parcel.elapsed);
    if (this.parcel.revision > this.parcel.base) this.schedule(EDIT_DELAY_MS);
    else this.outbox.discard();
    this.report();
  }

  private refused(refusal: Refusal): void {
    const wasAnswer = this.submitted;
    this.parcel.final = undefined;
    this.runClock();
    if (refusal.status === 409 || !this.recorded) this.outbox.discard();
    else if (wasAnswer) this.touch(0);
    if (wasAnswer || refusal.status === 409) this.report();
    else this.listener.onSaveState("failed");
    this.listener.onRefused(refusal, hasUnsavedWork(this.parcel) ? this.parcel.draft : undefined);
  }

  private report(): void {
    const waiting = this.submitted || hasUnsavedWork(this.parcel);
    const offline = this.outbox.shelf.durable ? "offline" : "offline_unkept";
    this.listener.onSaveState(this.failing ? offline : waiting ? "saving" : "saved");
  }
}
