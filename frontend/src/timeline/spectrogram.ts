// The server's picture of the whole recording, and over it the finer tiles of a zoomed view.
import { loadMedia } from "../playback/media";
import { h } from "../shared/dom";
import type { Span } from "../shared/time";
import { DetailTiles, type PictureSource } from "./detail";
import { type Picture, slide } from "./pictures";

const MOST_COLUMNS = 2560;

export async function loadSpectrogram(
  source: PictureSource,
  signal: AbortSignal,
): Promise<Picture> {
  const { bytes, type } = await loadMedia(source.url);
  const bitmap = await createImageBitmap(new Blob([bytes], { type }));
  // An <img> would leave its pixels in the browser's cache, 2 MB for every trial.
  const whole = h("canvas", { width: bitmap.width, height: bitmap.height });
  whole.getContext("2d")?.drawImage(bitmap, 0, 0);
  const element = h("div", { class: "spectrogram" }, whole);
  const isLight = isMostlyLight(bitmap);
  bitmap.close();
  const zoomedView = h("canvas", { width: 0, height: whole.height });
  const recording = { onset: 0, offset: source.duration };
  const read = async (response: Response) => createImageBitmap(await response.blob());
  const tiles = new DetailTiles(source, read, signal, (tile) => tile.close());
  return {
    element,
    isLight,
    async draw(view, width, onLoad) {
      const { zoomed, complete, ready, coarser } = tiles.of(view, onLoad);
      // Stretched to the deepest zoom, the whole picture would be wider than a page can be.
      const shown = zoomed ? zoomedView : whole;
      if (!shown.parentNode) element.replaceChildren(shown);
      if (!zoomed) {
        slide(whole, recording, view);
        return true;
      }
      zoomedView.width = Math.min(Math.round(width * devicePixelRatio), MOST_COLUMNS);
      for (const tile of [{ ...recording, content: whole }, ...coarser, ...ready]) {
        paint(zoomedView, view, tile);
      }
      return complete;
    },
  };
}

function paint(
  canvas: HTMLCanvasElement,
  view: Span,
  { onset, offset, content }: Span & { content: HTMLCanvasElement | ImageBitmap },
): void {
  const toCanvas = canvas.width / (view.offset - view.onset);
  const toContent = content.width / (offset - onset);
  // Whole pixels on the canvas, so that no seam shows between two tiles.
  const left = Math.round((Math.max(onset, view.onset) - view.onset) * toCanvas);
  const right = Math.round((Math.min(offset, view.offset) - view.onset) * toCanvas);
  const from = Math.max(0, (view.onset + left / toCanvas - onset) * toContent);
  const to = Math.min(content.width, (view.onset + right / toCanvas - onset) * toContent);
  const context = canvas.getContext("2d");
  if (!context || right <= left) return;
  context.imageSmoothingQuality = "medium";
  const { height } = canvas;
  context.drawImage(content, from, 0, to - from, height, left, 0, right - left, height);
}

function isMostlyLight(bitmap: ImageBitmap): boolean {
  const [width, height] = [16, 8];
  const context = h("canvas", { width, height }).getContext("2d", { willReadFrequently: true });
  context?.drawImage(bitmap, 0, 0, width, height);
  const pixels = context?.getImageData(0, 0, width, height).data ?? [];
  // Green is most of what makes a colour look light.
  const greens = [...pixels].filter((_, index) => index % 4 === 1);
  return greens.filter((green) => green > 150).length > greens.length / 2;
}
