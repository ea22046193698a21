import { pauseAudio } from "../playback/player";
import type { Answers } from "../sync/answers";
import { Stopwatch } from "./stopwatch";

const HEARTBEAT_MS = 30_000;
const IDLE_AFTER_MS = 5 * 60_000;

/** The time on one screen: its clock, and what is saved and logged by that clock. */
export class Turn {
  private readonly stopwatch: Stopwatch;
  private working = false;
  private focused = true;
  private lastActive = Date.now();

  /** With `recorded` false, as before consent, nothing but the answer leaves the page. */
  constructor(
    private readonly answers: Answers,
    readonly timeLimit: number | null,
    private readonly recorded: boolean,
    private readonly signal: AbortSignal,
  ) {
    this.stopwatch = new Stopwatch(answers.work?.elapsed);
  }

  get elapsed(): number {
    // The same work may have been open for longer in another tab.
    if (!this.signal.aborted) this.stopwatch.catchUp(this.answers.work?.elapsed ?? 0);
    return Math.min(this.stopwatch.seconds, this.timeLimit ?? Number.POSITIVE_INFINITY);
  }

  /** Call once the screen can be used. */
  start(): void {
    const { signal } = this;
    if (this.answers.work?.base) this.log("resume");
    document.addEventListener("visibilitychange", () => this.onVisibility(), { signal });
    addEventListener("pagehide", () => this.leave(), { signal });
    addEventListener("blur", () => this.setFocused(false), { signal });
    addEventListener("focus", () => this.comeBack(), { signal });
    for (const type of ["pointerdown", "keydown", "wheel"]) {
      const noteActivity = () => {
        this.lastActive = Date.now();
      };
      addEventListener(type, noteActivity, { signal, passive: true });
    }
    const heartbeat = setInterval(() => {
      if (!document.hidden && Date.now() - this.lastActive < IDLE_AFTER_MS) this.report();
    }, HEARTBEAT_MS);
    signal.addEventListener("abort", () => clearInterval(heartbeat));
  }

  /** The clock runs only while the person can work, and so not while an answer waits to be sent. */
  setWorking(working: boolean): void {
    this.working = working;
    this.stopwatch.run(working && !document.hidden);
  }

  log(type: string, details: object = {}): void {
    this.lastActive = Date.now();
    if (this.recording) this.answers.log(type, details, this.elapsed);
  }

  save(draft: unknown): void {
    if (this.recording) this.answers.edit(draft, this.elapsed);
  }

  report(): void {
    if (this.recording) this.answers.report(this.elapsed);
  }

  submit(answer: unknown): void {
    this.log("submit");
    if (!this.signal.aborted) this.answers.submit(answer, this.elapsed);
  }

  private get recording(): boolean {
    return this.recorded && !this.signal.aborted;
  }

  private onVisibility(): void {
    this.setWorking(this.working);
    if (document.hidden) this.leave();
    else this.comeBack();
  }

  private comeBack(): void {
    this.setFocused(true);
    this.report();
  }

  private leave(): void {
    // Listening to a hidden tab would be work that the clock does not count.
    pauseAudio();
    this.setFocused(false);
    this.report();
    this.answers.sendNow();
  }

  private setFocused(focused: boolean): void {
    if (focused !== this.focused) this.log(focused ? "focus" : "blur");
    this.focused = focused;
  }
}
