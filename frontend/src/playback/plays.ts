// How often each moment of a recording has been played. A limit holds for each moment by itself,
// so a part of a play uses up that part alone, and what is unheard can always still be heard.
import { toMillisecond } from "../shared/time";

export type Stretch = [start: number, end: number];
/** What each page load has played. A page only adds to its own, so two tallies always merge. */
export type Tally = Record<string, Stretch[]>;

const SLIVER_SECONDS = 0.01;

export class Plays {
  readonly tally: Tally = {};
  private readonly own: Stretch[] = [];

  /** With `allowed` null, plays are only counted. */
  constructor(
    readonly allowed: number | null,
    private readonly duration: number,
    private readonly page: string,
  ) {}

  /** Take in what other pages have played. */
  merge(other: Tally): void {
    for (const [page, stretches] of Object.entries(other)) {
      const isNews = secondsIn(stretches) > secondsIn(this.tally[page] ?? []);
      if (isNews && page !== this.page) this.tally[page] = stretches;
    }
  }

  /** Sound has started here. */
  start(seconds: number): void {
    const at = toMillisecond(seconds);
    this.tally[this.page] = this.own;
    if (this.own.at(-1)?.[1] !== at) this.own.push([at, at]);
  }

  /** The sound that last started has come this far. */
  reach(seconds: number): void {
    const last = this.own.at(-1);
    if (last) last[1] = Math.max(last[1], toMillisecond(seconds));
  }

  /** In lengths of the recording. */
  get used(): number {
    return toMillisecond(secondsIn(this.stretches) / this.duration);
  }

  /** In lengths of the recording. */
  get left(): number {
    if (this.allowed === null) return Number.POSITIVE_INFINITY;
    if (!this.firstOpen(0, this.duration)) return 0;
    let seconds = this.allowed * this.duration;
    for (const [start, end, count] of this.counts()) {
      seconds -= (end - start) * Math.min(count, this.allowed);
    }
    return seconds / this.duration;
  }

  get heard(): Stretch[] {
    return this.where((count) => count > 0);
  }

  get usedUp(): Stretch[] {
    return this.where((count) => count >= (this.allowed ?? Number.POSITIVE_INFINITY));
  }

  /** The first stretch of this span that may still be played. */
  firstOpen(from: number, to: number): Stretch | undefined {
    const { allowed } = this;
    if (allowed === null) return [from, to];
    const least = Math.min(SLIVER_SECONDS, (to - from) / 20);
    return this.where((count) => count < allowed)
      .map(([start, end]): Stretch => [Math.max(start, from), Math.min(end, to)])
      .find(([start, end]) => end - start > least);
  }

  private get stretches(): Stretch[] {
    return Object.values(this.tally).flat();
  }

  /** The whole recording, cut wherever the count changes. */
  private *counts(): Generator<[start: number, end: number, count: number]> {
    const edges = this.stretches.flatMap(([start, end]): Stretch[] => [
      [start, 1],
      [end, -1],
    ]);
    let [at, count] = [0, 0];
    for (const [time, step] of edges.sort((a, b) => a[0] - b[0])) {
      const end = Math.min(time, this.duration);
      if (end > at) yield [at, end, count];
      [at, count] = [end, count + step];
    }
    if (at < this.duration) yield [at, this.duration, 0];
  }

  private where(test: (count: number) => boolean): Stretch[] {
    const found: Stretch[] = [];
    for (const [start, end, count] of this.counts()) {
      if (!test(count)) continue;
      const last = found.at(-1);
      if (last?.[1] === start) last[1] = end;
      else found.push([start, end]);
    }
    return found;
  }
}

function secondsIn(stretches: Stretch[]): number {
  return stretches.reduce((sum, [start, end]) => sum + end - start, 0);
}
