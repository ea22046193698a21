import { toMillisecond } from "../shared/time";

/** Seconds, counted only while running. */
export class Stopwatch {
  private since?: number;

  constructor(
    private banked = 0,
    private readonly now = () => performance.now() / 1000,
  ) {}

  get seconds(): number {
    return toMillisecond(this.banked + (this.since === undefined ? 0 : this.now() - this.since));
  }

  run(running: boolean): void {
    this.banked = this.seconds;
    this.since = running ? this.now() : undefined;
  }

  catchUp(seconds: number): void {
    this.banked += Math.max(0, seconds - this.seconds);
  }
}
