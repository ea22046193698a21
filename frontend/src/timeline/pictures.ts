// What is painted: the server's peaks, fetched a tile at a time, and marks for regions.
import { call } from "../shared/http";
import type { Item, Span, Verdict } from "../tasks/search/types";

const PEAKS_A_TILE = 1200;
const MOST_TILES = 60;
const COLOUR = "#7f93ab";

export class Waveform {
  private readonly tiles = new Map<string, number[] | undefined>();

  constructor(
    private readonly api: string,
    private readonly duration: number,
    private readonly onLoad: () => void,
    private readonly signal: AbortSignal,
  ) {}

  /** Fetch what `paint` would need for this view. Its tiles are each as long as the view. */
  prefetch(view: Span): void {
    for (const tile of this.tilesOf(view)) this.peaks(tile);
  }

  /** Returns whether the picture is complete. */
  paint(canvas: HTMLCanvasElement, view: Span): boolean {
    const context = cleared(canvas);
    const { width, height } = canvas;
    const columns = new Float32Array(width);
    const scale = width / (view.offset - view.onset);
    let complete = true;
    let tallest = 1e-4;
    for (const tile of this.tilesOf(view)) {
      const peaks = this.peaks(tile);
      complete &&= peaks !== undefined;
      const step = (tile.offset - tile.onset) / PEAKS_A_TILE;
      peaks?.forEach((peak, index) => {
        tallest = Math.max(tallest, peak);
        const left = (tile.onset + index * step - view.onset) * scale;
        const right = Math.min(left + step * scale, width);
        for (let x = Math.max(0, Math.floor(left)); x < right; x++) {
          columns[x] = Math.max(columns[x] ?? 0, peak);
        }
      });
    }
    context.fillStyle = COLOUR;
    columns.forEach((peak, x) => {
      const bar = Math.max(1, (0.92 * height * peak) / tallest);
      context.fillRect(x, (height - bar) / 2, 1, bar);
    });
    return complete;
  }

  private tilesOf({ onset, offset }: Span): Span[] {
    const size = Math.round((offset - onset) * 1000) / 1000;
    const first = Math.floor(onset / size);
    return [first, first + 1]
      .map((index) => ({
        onset: index * size,
        offset: Math.min((index + 1) * size, this.duration),
      }))
      .filter((tile) => tile.onset < offset - 0.001);
  }

  private peaks({ onset, offset }: Span): number[] | undefined {
    const url = `${this.api}peaks/?start=${onset}&end=${offset}&count=${PEAKS_A_TILE}`;
    const [known, peaks] = [this.tiles.has(url), this.tiles.get(url)];
    // Entered anew, so that the first in the map is the one unused for longest.
    this.tiles.delete(url);
    this.tiles.set(url, peaks);
    if (known) return peaks;
    if (this.tiles.size > MOST_TILES) this.tiles.delete(this.tiles.keys().next().value as string);
    call<{ peaks: number[] }>("GET", url, { signal: this.signal }).then(
      (reply) => {
        if (this.tiles.has(url)) this.tiles.set(url, reply.peaks);
        this.onLoad();
      },
      () => {},
    );
  }
}

/** A line for each item, over the part of the height that `extents` gives for its verdict. */
export function paintMarks(
  canvas: HTMLCanvasElement,
  items: Item[],
  view: Span,
  extents: Partial<Record<Verdict, [top: number, bottom: number]>>,
): void {
  const context = cleared(canvas);
  const { width, height } = canvas;
  const style = getComputedStyle(canvas);
  const thickness = 3 * devicePixelRatio;
  for (const [verdict, [top, bottom]] of Object.entries(extents)) {
    const tone = style.getPropertyValue(verdict === "target" ? "--target" : "--suggested");
    context.fillStyle = `rgb(${tone})`;
    for (const { onset } of items.filter((item) => item.verdict === verdict)) {
      const x = Math.round((width * (onset - view.onset)) / (view.offset - view.onset));
      context.fillRect(
        Math.min(x, width - thickness),
        top * height,
        thickness,
        (bottom - top) * height,
      );
    }
  }
}

function cleared(canvas: HTMLCanvasElement): CanvasRenderingContext2D {
  const width = Math.round(canvas.clientWidth * devicePixelRatio);
  const height = Math.round(canvas.clientHeight * devicePixelRatio);
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  const context = canvas.getContext("2d") as CanvasRenderingContext2D;
  context.clearRect(0, 0, width, height);
  return context;
}
