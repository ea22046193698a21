import { toMillisecond } from "../../shared/time";

/** Sorted spans of audio, in seconds, that do not touch. */
export type Heard = [number, number][];

export function withSpan(heard: Heard, start: number, end: number): Heard {
  let [from, to] = [toMillisecond(start), toMillisecond(end)];
  if (to <= from) return heard;
  const apart: Heard = [];
  for (const span of heard) {
    if (span[1] < from || span[0] > to) apart.push(span);
    else [from, to] = [Math.min(from, span[0]), Math.max(to, span[1])];
  }
  apart.push([from, to]);
  return apart.sort((a, b) => a[0] - b[0]);
}

export function shareHeard(heard: Heard, duration: number): number {
  const seconds = heard.reduce((sum, [start, end]) => sum + end - start, 0);
  return Math.min(1, toMillisecond(seconds / duration));
}
