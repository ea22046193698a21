// Finer pictures of a zoomed view. At level n the server cuts a recording into 2^n equal tiles.
import { check, Refusal } from "../shared/http";
import type { Span } from "../shared/time";

/** Where a recording's picture is, and the levels that it has tiles for, coarsest first. */
export interface PictureSource {
  url: string;
  duration: number;
  levels: number[];
}

export interface DetailTile<Content> extends Span {
  level: number;
  content: Content;
}

const MOST_TILES = 12;
const TIMEOUT_MS = 15_000;
const LONGEST_WAIT_MS = 8000;

/** The level for a view, and its tiles that are in view. None where the whole picture will do. */
export function tilesInView({ duration, levels }: PictureSource, view: Span) {
  const zoom = Math.round(Math.log2(duration / (view.offset - view.onset)));
  const level = levels.filter((candidate) => candidate <= zoom).at(-1);
  if (level === undefined) return [];
  const length = duration / 2 ** level;
  // A sliver that rounding puts in view is not worth a request.
  const first = Math.floor(view.onset / length + 1e-6);
  const last = Math.ceil(view.offset / length - 1e-6) - 1;
  return [...new Set([first, last])].map((index) => {
    return { level, index, onset: index * length, offset: (index + 1) * length };
  });
}

type Wanted = ReturnType<typeof tilesInView>[0];

/** Fetches one tile at a time, and only for the latest view, so it never crowds out a save. */
export class DetailTiles<Content> {
  private readonly tiles = new Map<string, DetailTile<Content>>();
  private busy = false;
  private failures = 0;
  private onLoad = () => {};

  constructor(
    private readonly source: PictureSource,
    private readonly read: (response: Response) => Promise<Content>,
    private readonly signal: AbortSignal,
    private readonly release: (content: Content) => void = () => {},
  ) {
    signal.addEventListener("abort", () => this.keep(0));
  }

  /**
   * `ready` are the view's own tiles that are here, and `coarser` those that can stand in for the
   * rest, coarsest first. `onLoad` is called when it is worth asking again.
   */
  of(view: Span, onLoad: () => void) {
    this.onLoad = onLoad;
    const wanted = tilesInView(this.source, view);
    const missing = wanted.find((tile) => !this.tiles.has(this.urlOf(tile)));
    if (missing && !this.busy) this.fetch(missing);
    const ready = wanted.flatMap((tile) => this.used(this.urlOf(tile)) ?? []);
    const coarser = [...this.tiles.values()]
      .filter(({ level }) => level < (missing?.level ?? 0))
      .sort((a, b) => a.level - b.level);
    return { zoomed: wanted.length > 0, complete: !missing, ready, coarser };
  }

  private urlOf({ level, index }: Wanted): string {
    return `${this.source.url}/${level}/${index}`;
  }

  /** Entered anew, so that the first in the map is the one unused for longest. */
  private used(url: string): DetailTile<Content> | undefined {
    const tile = this.tiles.get(url);
    if (tile && this.tiles.delete(url)) this.tiles.set(url, tile);
    return tile;
  }

  private keep(count: number): void {
    for (const [url, { content }] of this.tiles) {
      if (this.tiles.size <= count) return;
      this.tiles.delete(url);
      this.release(content);
    }
  }

  private async fetch(tile: Wanted): Promise<void> {
    this.busy = true;
    const url = this.urlOf(tile);
    const attempt = new AbortController();
    const abort = () => attempt.abort();
    const timer = setTimeout(abort, TIMEOUT_MS);
    this.signal.addEventListener("abort", abort);
    try {
      const response = await fetch(url, { signal: attempt.signal, priority: "low" });
      await check(response);
      this.tiles.set(url, { ...tile, content: await this.read(response) });
      this.keep(this.signal.aborted ? 0 : MOST_TILES);
      this.failures = 0;
    } catch (error) {
      // Asking again would not help, so `busy` stays set and the stretched picture stays.
      if (error instanceof Refusal || this.signal.aborted) return;
      const wait = Math.min(250 * 2 ** this.failures++, LONGEST_WAIT_MS);
      await new Promise((resolve) => setTimeout(resolve, wait * (0.5 + Math.random() / 2)));
    } finally {
      clearTimeout(timer);
      this.signal.removeEventListener("abort", abort);
    }
    this.busy = false;
    this.onLoad();
  }
}
