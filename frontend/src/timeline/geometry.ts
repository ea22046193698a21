// The arithmetic between seconds and pixels.
import { clamp } from "../shared/time";
import type { Span } from "../tasks/annotate/annotation";

export const SHORTEST_SECONDS = 0.02;

export type Grip = "onset" | "offset" | "body";

export function timeAt(x: number, box: { left: number; width: number }, duration: number): number {
  return ((x - box.left) / box.width) * duration;
}

/** The last whole millisecond, so that rounding never puts an offset past the end. */
function endOf(duration: number): number {
  return Math.floor(duration * 1000 + 1e-6) / 1000;
}

/** The span between two moments in either order, kept inside the recording. */
export function spanBetween(a: number, b: number, duration: number): Span {
  const end = endOf(duration);
  const onset = clamp(Math.min(a, b), 0, end - SHORTEST_SECONDS);
  return { onset, offset: clamp(Math.max(a, b), onset + SHORTEST_SECONDS, end) };
}

/** A span after one of its grips has moved by `shift` seconds. */
export function dragged(
  { onset, offset }: Span,
  grip: Grip,
  shift: number,
  duration: number,
): Span {
  const end = endOf(duration);
  if (grip === "onset")
    return { onset: clamp(onset + shift, 0, offset - SHORTEST_SECONDS), offset };
  if (grip === "offset") {
    return { onset, offset: clamp(offset + shift, onset + SHORTEST_SECONDS, end) };
  }
  const allowed = clamp(shift, -onset, end - offset);
  return { onset: onset + allowed, offset: offset + allowed };
}

export interface Bar {
  left: number;
  right: number;
  captionWidth: number;
}

export interface Placement {
  lane: number;
  caption: "inside" | "after" | "before";
}

const CAPTION_GAP = 4;
const MOST_LANES_FOR_CAPTIONS = 8;

/**
 * Lanes in which no two bars overlap, nor their captions. A caption too long for its bar stands
 * beside it, unless that would take too many lanes; it is then cut short until the person zooms.
 */
export function placeBars(bars: Bar[], width: number): Placement[] {
  const roomy = pack(bars.map((bar) => withCaption(bar, width)));
  if (roomy.every(({ lane }) => lane < MOST_LANES_FOR_CAPTIONS)) return roomy;
  return pack(bars.map((bar) => ({ ...bar, caption: "inside" })));
}

type Extent = Pick<Bar, "left" | "right"> & Pick<Placement, "caption">;

function withCaption({ left, right, captionWidth }: Bar, width: number): Extent {
  const room = captionWidth + CAPTION_GAP;
  if (captionWidth <= right - left) return { left, right, caption: "inside" };
  if (right + room <= width) return { left, right: right + room, caption: "after" };
  if (left - room >= 0) return { left: left - room, right, caption: "before" };
  return { left, right, caption: "inside" };
}

function pack(extents: Extent[]): Placement[] {
  const laneEnds: number[] = [];
  const placements: Placement[] = [];
  const fromLeft = [...extents.entries()].sort(([, a], [, b]) => a.left - b.left);
  for (const [index, { left, right, caption }] of fromLeft) {
    const free = laneEnds.findIndex((end) => end <= left);
    const lane = free < 0 ? laneEnds.length : free;
    laneEnds[lane] = right;
    placements[index] = { lane, caption };
  }
  return placements;
}

const AXIS_STEPS = [0.1, 0.2, 0.5, 1, 2, 5, 10, 30, 60, 120, 300, 600, 1800, 3600];
const LEAST_LABEL_PIXELS = 64;

/** Seconds between the labels of the time axis. */
export function axisStep(pixelsPerSecond: number): number {
  return AXIS_STEPS.find((step) => step * pixelsPerSecond >= LEAST_LABEL_PIXELS) ?? 7200;
}

/** Zoom goes to 16 times, and for long recordings on to at least 50 pixels a second. */
export function deepestZoom(duration: number, width: number): number {
  return Math.max(16, 2 ** Math.ceil(Math.log2((50 * duration) / width)));
}
