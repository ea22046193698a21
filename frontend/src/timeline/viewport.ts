// Which part of a recording is in view. Nothing here touches the page.
import { clamp, type Span } from "../shared/time";

export class Viewport implements Span {
  onset = 0;
  private readonly listeners: (() => void)[] = [];
  /** False once the view was moved, until the playhead is in it again. */
  private following = true;

  /** `seconds` is the view's length, and `lengths` are those it can zoom to, longest first. */
  constructor(
    readonly duration: number,
    private readonly lengths = [duration],
    public seconds = duration,
  ) {}

  get offset(): number {
    return this.onset + this.seconds;
  }

  onChange(listener: () => void): void {
    this.listeners.push(listener);
  }

  /** Where a moment is: 0 at the view's start and 1 at its end. */
  shareOf(seconds: number): number {
    return (seconds - this.onset) / this.seconds;
  }

  contains(seconds: number): boolean {
    return Math.abs(this.shareOf(seconds) - 0.5) < 0.501;
  }

  moveTo(onset: number, seconds = this.seconds): void {
    this.following = false;
    const allowed = clamp(onset, 0, this.duration - seconds);
    if (allowed === this.onset && seconds === this.seconds) return;
    [this.onset, this.seconds] = [allowed, seconds];
    for (const listener of this.listeners) listener();
  }

  /** Centre a moment, unless it is in view. */
  keepInView(seconds: number): void {
    if (!this.contains(seconds)) this.moveTo(seconds - this.seconds / 2);
  }

  /** Turn the page with the playhead, unless the person has scrolled away since it `started`. */
  follow(position: number, started = false): void {
    const share = this.shareOf(position);
    const fits = share >= 0 && share <= 0.9;
    if (!fits && !this.following && !started) return;
    if (!fits) this.moveTo(position - 0.3 * this.seconds);
    this.following = true;
  }

  /** The length one step in, or out for -1; undefined if there is no such step. */
  zoomed(step: 1 | -1): number | undefined {
    if (step > 0) return this.lengths.find((length) => length < this.seconds);
    return this.lengths.filter((length) => length > this.seconds).at(-1);
  }

  /** Zoom about a moment, which stays where it is if it was in view. */
  zoom(step: 1 | -1, about: number): void {
    const share = this.contains(about) ? this.shareOf(about) : 0.5;
    const seconds = this.zoomed(step) ?? this.seconds;
    this.moveTo(about - share * seconds, seconds);
  }
}
