// The arithmetic between seconds and pixels.
import { clamp, type Span } from "../shared/time";

export const SHORTEST_SECONDS = 0.02;
/** Any shorter, and rounding its ends to the millisecond could leave a region empty. */
export const FINEST_SECONDS = 0.002;

export type Edge = "onset" | "offset";
export type Grip = Edge | "body";

/** The last whole millisecond, so that rounding never puts an offset past the end. */
function endOf(duration: number): number {
  return Math.floor(duration * 1000 + 1e-6) / 1000;
}

/** The span between two moments in either order, kept inside the recording. */
export function spanBetween(
  a: number,
  b: number,
  duration: number,
  shortest = SHORTEST_SECONDS,
): Span {
  const end = endOf(duration);
  const onset = clamp(Math.min(a, b), 0, end - shortest);
  return { onset, offset: clamp(Math.max(a, b), onset + shortest, end) };
}

/** A span after one of its grips has moved by `shift` seconds. */
export function dragged(
  { onset, offset }: Span,
  grip: Grip,
  shift: number,
  duration: number,
  shortest = SHORTEST_SECONDS,
): Span {
  const end = endOf(duration);
  const least = Math.min(shortest, offset - onset);
  if (grip === "onset") return { onset: clamp(onset + shift, 0, offset - least), offset };
  if (grip === "offset") return { onset, offset: clamp(offset + shift, onset + least, end) };
  const allowed = clamp(shift, -onset, end - offset);
  return { onset: onset + allowed, offset: offset + allowed };
}

/** A span with one edge put at a time. Put past the other edge, it takes that one along. */
export function withEdge(
  span: Span,
  edge: Edge,
  seconds: number,
  duration: number,
  shortest = SHORTEST_SECONDS,
): Span {
  const shift = seconds - span[edge];
  const length = span.offset - span.onset;
  const passes = (edge === "onset" ? shift : -shift) > length - shortest / 2;
  if (passes) return spanBetween(span.onset + shift, span.offset + shift, duration, shortest);
  return dragged(span, edge, shift, duration, shortest);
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

const AXIS_STEPS = [
  0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 30, 60, 120, 300, 600, 1800,
  3600,
];

/** Seconds between the labels of the time axis, which need more room in a long recording. */
export function axisStep(pixelsPerSecond: number, duration: number): number {
  const hasMilliseconds = 0.005 * pixelsPerSecond >= 64;
  const least = (duration <= 60 && !hasMilliseconds ? 64 : 80) / pixelsPerSecond;
  return AXIS_STEPS.find((step) => step >= least) ?? 3600 * 2 ** Math.ceil(Math.log2(least / 3600));
}

/** Peaks that divide a span evenly. */
export interface Tile extends Span {
  peaks: number[];
}

/** The height of each of `count` columns of a view, as a share of the tiles' highest peak or `least`. */
export function columnsOf(tiles: Tile[], view: Span, count: number, least = 0): Float32Array {
  const columns = new Float32Array(count);
  const seconds = (view.offset - view.onset) / count;
  let highest = Math.max(least, 1e-4);
  for (const { onset, offset, peaks } of tiles) {
    for (const peak of peaks) highest = Math.max(highest, peak);
    const perColumn = (seconds * peaks.length) / (offset - onset);
    const at = (index: number) => peaks[clamp(index, 0, peaks.length - 1)] ?? 0;
    for (let x = 0; x < count; x++) {
      const from = ((view.onset - onset) / seconds + x) * perColumn;
      if (from + perColumn <= 0 || from >= peaks.length) continue;
      let height = columns[x] ?? 0;
      if (perColumn >= 1) {
        for (let i = Math.floor(from); i < from + perColumn; i++) height = Math.max(height, at(i));
      } else {
        // Zoomed in, a line joins the peaks.
        const middle = from + perColumn / 2 - 0.5;
        const left = Math.floor(middle);
        height = at(left) + (middle - left) * (at(left + 1) - at(left));
      }
      columns[x] = height;
    }
  }
  return columns.map((height) => height / highest);
}
