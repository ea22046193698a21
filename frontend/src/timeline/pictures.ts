// What a track can show. The server makes peaks and spectrograms from the samples that it sends.
import WaveSurfer from "wavesurfer.js";
import { loadMedia } from "../playback/media";
import { h } from "../shared/dom";
import { call } from "../shared/http";
import { type Span, toMillisecond } from "../shared/time";
import { DetailTiles, type PictureSource } from "./detail";
import { columnsOf, type Tile } from "./geometry";

export interface Picture {
  element: HTMLElement;
  /** A spectrogram on a pale ground, over which lines must be dark. */
  isLight?: boolean;
  /** `width` is in pixels. Resolves to whether nothing is missing; `onLoad` asks for it again. */
  draw(view: Span, width: number, onLoad: () => void): Promise<boolean>;
}

const PEAKS_A_TILE = 1200;
const MOST_TILES = 60;

/**
 * wavesurfer.js is given the peaks around the view and no more. Zooming by itself, it would lay out the
 * recording's whole width, which no browser can do for a week. The full height is that of the
 * tiles' highest peak, or of `highest` if that is more.
 */
export function waveform(
  tilesOf: (view: Span, onLoad: () => void) => Tile[],
  signal: AbortSignal,
  highest = 0,
): Picture {
  const element = h("div");
  const surfer = WaveSurfer.create({
    container: element,
    height: "auto",
    waveColor: "#3d5a7a",
    interact: false,
    cursorWidth: 0,
    cspNonce: document.querySelector<HTMLElement>("script[nonce]")?.nonce,
  });
  signal.addEventListener("abort", () => surfer.destroy());
  let drawn = "";
  return {
    element,
    async draw(view, width, onLoad) {
      const tiles = tilesOf(view, onLoad);
      // Up to two views are drawn at once, so that scrolling mostly just slides the picture.
      const seconds = toMillisecond(view.offset - view.onset);
      const onset = Math.floor(view.onset / seconds) * seconds;
      const span = { onset, offset: Math.min(onset + 2 * seconds, tiles.at(-1)?.offset ?? 0) };
      slide(element, span, view);
      const loaded = tiles.map(({ peaks }) => peaks.length > 0);
      const spans = tiles.map((tile) => [tile.onset, tile.offset]);
      const wanted = JSON.stringify([span, seconds, width, innerHeight, loaded, spans]);
      if (wanted !== drawn) {
        drawn = wanted;
        const count = Math.ceil((width * devicePixelRatio * (span.offset - onset)) / seconds);
        // It rejects when the track has gone meanwhile.
        await surfer.load("", [columnsOf(tiles, span, count, highest)], seconds).catch(() => {});
      }
      return !loaded.includes(false);
    },
  };
}

/** Put the picture of a span where it belongs in a view. */
export function slide(element: HTMLElement, span: Span, view: Span): void {
  const percent = 100 / (view.offset - view.onset);
  element.style.left = `${percent * (span.onset - view.onset)}%`;
  element.style.width = `${percent * (span.offset - span.onset)}%`;
}

/** The whole recording's peaks, and finer ones for a zoomed view once they have come. */
export async function loadWaveform(source: PictureSource, signal: AbortSignal): Promise<Picture> {
  const peaks: number[] = JSON.parse(new TextDecoder().decode((await loadMedia(source.url)).bytes));
  signal.throwIfAborted();
  const highest = peaks.reduce((a, b) => Math.max(a, b), 0);
  const detail = new DetailTiles<number[]>(source, (response) => response.json(), signal);
  let shown: Tile[] = [];
  const picture = waveform(() => shown, signal, highest);
  return {
    element: picture.element,
    async draw(view, width, onLoad) {
      const { zoomed, complete, ready } = detail.of(view, onLoad);
      const finer = ready.map(({ onset, offset, content }) => ({ onset, offset, peaks: content }));
      shown = zoomed && complete ? finer : [{ onset: 0, offset: source.duration, peaks }];
      return (await picture.draw(view, width, onLoad)) && complete;
    },
  };
}

/** The peaks of a recording of any length, fetched in tiles that are each as long as the view. */
export class PeakTiles {
  private readonly tiles = new Map<string, Tile>();
  private onLoad = () => {};

  constructor(
    private readonly url: string,
    private readonly duration: number,
    private readonly signal: AbortSignal,
  ) {}

  /** A tile that is still on its way has no peaks. */
  of({ onset, offset }: Span, onLoad = this.onLoad): Tile[] {
    this.onLoad = onLoad;
    const size = toMillisecond(offset - onset);
    const first = Math.floor(onset / size);
    return [first, first + 1]
      .filter((index) => index * size < Math.min(offset, this.duration) - 0.001)
      .map((index) => this.tile(index * size, Math.min((index + 1) * size, this.duration)));
  }

  private tile(onset: number, offset: number): Tile {
    const url = `${this.url}?start=${onset}&end=${offset}&count=${PEAKS_A_TILE}`;
    const known = this.tiles.get(url);
    const tile: Tile = known ?? { onset, offset, peaks: [] };
    // Entered anew, so that the first in the map is the one unused for longest.
    this.tiles.delete(url);
    this.tiles.set(url, tile);
    if (known) return tile;
    if (this.tiles.size > MOST_TILES) this.tiles.delete(this.tiles.keys().next().value as string);
    call<Pick<Tile, "peaks">>("GET", url, { signal: this.signal }).then(
      ({ peaks }) => {
        tile.peaks = peaks;
        this.onLoad();
      },
      () => {},
    );
    return tile;
  }
}
